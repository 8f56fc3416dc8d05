//! What holds for every provider. In each story the user asks for a change, and the agent thinks,
//! runs a command that fails, edits one line and replies.

use ringside_protocol::{CallStatus, Changes, Records, Role, Row, SessionSummary, Step};

use super::Story;
use crate::{
    command::{output, ringside},
    support::{Client, Folder},
};

const PROMPT: &str = "Raise the limit";
const MARCH_2: std::ops::Range<i64> = 1_772_400_000_000..1_772_500_000_000;

/// Everything that is shown of a story, in words.
pub async fn told(client: &Client) -> Vec<String> {
    let (rows, review) = (client.rows().await, client.review().await);
    let said = |role| {
        rows.iter()
            .filter(move |it| it.role == role && !it.undone)
            .map(|it| it.text.lines().next().unwrap_or_default())
    };
    let calls: Vec<_> = rows.iter().flat_map(|row| &row.calls).collect();
    let command = calls.iter().find(|call| call.argument == "cargo test");
    let Changes { files, .. } = client.route("changes").await.json();
    let summary: SessionSummary = client.get(&format!("sessions/{}", client.id)).await.json();
    let file = files.first().filter(|it| files.len() == 1 && it.path.ends_with("a.rs"));
    let parts = [
        ("prompt", said(Role::User).eq([PROMPT]) && summary.title == PROMPT),
        ("date", summary.started_at.is_some_and(|at| MARCH_2.contains(&at))),
        ("folder", summary.cwd.as_deref() == Some("/p")),
        ("model", review.model.or(summary.model).as_deref() == Some("m-1")),
        ("thinking", said(Role::Thinking).eq(["Look first."])),
        ("command", command.is_some()),
        (
            "results",
            command.is_some_and(|it| {
                it.output.as_ref().is_some_and(|it| it.preview.contains("1 red"))
            }),
        ),
        ("status", command.is_some_and(|it| it.status == CallStatus::Failed)),
        ("edit", file.is_some()),
        ("lines", file.is_some_and(|it| (it.added, it.removed) == (1, 1))),
        ("reply", said(Role::Assistant).eq(["Raised."])),
        ("usage", (review.spend.tokens(), review.spend.output_tokens) == (110, 10)),
    ];
    parts.into_iter().filter(|(_, is_there)| *is_there).map(|(part, _)| part.into()).collect()
}

impl Story {
    pub fn expected(&self) -> Vec<&str> {
        let parts =
            "prompt date folder model thinking command results status edit lines reply usage"
                .split(' ');
        let needs = |part| match part {
            "results" => self.has("command"),
            "status" => self.has("command") && self.has("results"),
            _ => true,
        };
        parts.filter(|part| self.has(part) && needs(*part)).collect()
    }
}

#[tokio::test]
async fn each_source_is_found_and_tells_the_whole_story() {
    let mut faults = Vec::new();
    for story in Story::all() {
        let (home, name) = (Folder::new(), &story.name);
        let client = story.serve(&home, &story.write(&home)).await;
        let [summary] = &client.sessions().await[..] else { panic!("{name} is not listed once") };
        let progress = &summary.progress;
        if !summary.stored && progress.as_ref().map(|it| it.step) != Some(Step::Reply) {
            faults.push(format!("{name} ends with {progress:?}"));
        }
        assert_eq!(
            summary.agent.as_deref().unwrap_or_default(),
            story.says("agent").unwrap(),
            "{name}"
        );
        assert_eq!(
            summary.resume.as_deref().map(|it| it.trim_start_matches("cd /p && ")),
            story.says("resume"),
            "{name}"
        );
        let told = told(&client).await;
        faults.extend((told != story.expected()).then(|| format!("{name} has {told:?}")));
    }
    assert_eq!(faults, [""; 0]);
}

#[tokio::test]
async fn each_source_is_searched_exported_and_shown_raw_without_its_credentials() {
    for story in Story::all() {
        let (home, name) = (Folder::new(), &story.name);
        let client = story.serve(&home, &story.write(&home)).await;
        assert_eq!(client.snippets("aised.").await.len(), 1, "{name}");
        assert_eq!(client.snippets("SECRET").await, [""; 0], "{name}");
        assert_eq!(client.listed("file:a.rs").await.len(), 1, "{name}");
        let markdown = client.server.markdown(client.id.as_str().into()).await.unwrap();
        assert!(String::from_utf8(markdown).unwrap().contains("Raised."), "{name}");

        let ringside_protocol::Outline { items, .. } = client.route("outline").await.json();
        assert!(
            !story.has("prompt")
                || !story.has("usage")
                || !story.has("costs-of-turns")
                || items.iter().any(|it| it.spend.is_some()),
            "{name}"
        );

        let page = client.page("").await;
        assert_eq!(
            page.rows.iter().any(|it| it.undone),
            story.text.contains("Taken back"),
            "{name}"
        );
        for Row { raw_start, raw_end, role, .. } in page.rows {
            let route = format!(
                "records?objectId={}&rawStart={raw_start}&rawEnd={raw_end}",
                page.object_id
            );
            let Records { text, is_original, .. } = client.route(&route).await.json();
            assert!(is_original && !text.contains("SECRET"), "{name}: {text}");
            assert!(role != Role::Thinking || text.contains("Look first."), "{name}: {text}");
        }
    }
}

#[tokio::test]
async fn a_file_that_powershell_saved_tells_the_same() {
    let utf16 = |text: &str| {
        format!("\u{FEFF}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    for story in Story::all() {
        let home = Folder::new();
        let client = story.serve(&home, &story.write_as(&home, utf16)).await;
        assert_eq!(told(&client).await, story.expected(), "{}", story.name);
    }
}

#[tokio::test]
async fn an_import_tells_the_same() {
    for story in Story::all() {
        let (home, data) = (Folder::new(), Folder::new());
        let path = story.write(&home);
        let printed =
            output(ringside(&home).arg("import").arg(&path).arg("--data").arg(data.path()));
        assert_eq!(printed.map(|it| it.lines().count()), Ok(1), "{}", story.name);
        let stored = Client::in_store(&data).await;
        assert_eq!(told(&stored).await, story.expected(), "{}", story.name);
    }
}
