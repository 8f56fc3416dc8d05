//! Importing another version of a source, and importing what was deleted.

use std::path::Path;

use ringside_protocol::{Role, SessionList};
use ringside_server::Config;
use serde_json::{Value, json};

use crate::{
    command::{output, ringside},
    imports::gzip,
    support::*,
    workspaces::said,
};

/// A ChatGPT conversation of one branch. A message's time is the number that its text ends with.
pub fn chat(id: &str, title: &str, messages: &[&str]) -> Value {
    let node = |(index, text): (usize, &&str)| {
        let time = text.rsplit(' ').next().and_then(|it| it.parse::<i64>().ok());
        let message = json!({
            "author": {"role": if index % 2 == 0 { "user" } else { "assistant" }},
            "create_time": time.map(|time| 1_796_115_600 + time),
            "content": {"parts": [text]},
        });
        (format!("n{}", index + 1), json!({"parent": format!("n{index}"), "message": message}))
    };
    let mapping: serde_json::Map<_, _> = messages.iter().enumerate().map(node).collect();
    let current = format!("n{}", messages.len());
    json!({"conversation_id": id, "title": title, "current_node": current, "mapping": mapping})
}

/// Prompts of a Claude Code session, a second apart.
pub fn session(id: &str, rows: impl IntoIterator<Item = usize>) -> String {
    let prompt = |n| json!({"sessionId": id, "timestamp": 1_772_445_600 + n});
    lines(&Vec::from_iter(rows.into_iter().map(|n| with(user(format!("row {n}")), prompt(n)))))
}

/// The texts, with `|` for each of Ringside's notices.
pub async fn story(client: &Client) -> Vec<String> {
    let rows = client.rows().await.into_iter();
    rows.map(|row| if row.role == Role::System { "|".into() } else { row.text }).collect()
}

pub async fn serve(data: &Folder, path: &Path) -> Client {
    let (paths, data) = (vec![path.into()], Some(data.path().into()));
    Client::new(Config { paths, data, ..Config::default() }).await
}

pub async fn delete(client: &Client, id: impl std::fmt::Display) {
    assert_eq!(client.ask("DELETE", &format!("sessions/{id}"), ()).await.status, 204);
}

async fn titles(client: &Client) -> Vec<String> {
    let mut titles: Vec<_> = client.sessions().await.into_iter().map(|it| it.title).collect();
    titles.sort();
    titles
}

#[tokio::test]
async fn versions_of_a_conversation_are_one_transcript_that_loses_no_row() {
    let cases: &[(&[&[&str]], &[&str])] = &[
        // Continued, and an older export after a newer one.
        (&[&["a 1", "b 2"], &["a 1", "b 2", "c 3"]], &["a 1", "b 2", "c 3"]),
        (&[&["a 1", "b 2", "c 3"], &["a 1"]], &["a 1", "b 2", "c 3"]),
        // Edited, and the new branch continued.
        (
            &[&["a 1", "b 2"], &["a 1", "x 3"], &["a 1", "x 3", "y 4"]],
            &["a 1", "b 2", "|", "x 3", "y 4"],
        ),
        (&[&["a 1", "b 2"], &["x 3"]], &["a 1", "b 2", "|", "x 3"]),
        // Rows that are alike are still rows of their own, with a time or without.
        (&[&["go 1", "go 1"], &["go 1", "go 1", "go 1"]], &["go 1", "go 1", "go 1"]),
        (
            &[&["a", "yes"], &["b", "yes"], &["b", "yes", "yes"]],
            &["a", "yes", "|", "b", "yes", "yes"],
        ),
    ];
    for (versions, expected) in cases {
        let mut client = Client::open(&[]).await;
        for version in versions.iter().chain(*versions) {
            client.import(json!([chat("c", "Chat", version)]).to_string()).await;
            assert_eq!(client.sessions().await.len(), 1);
        }
        assert_eq!(story(&client).await, *expected);
    }
}

#[tokio::test]
async fn an_update_keeps_the_id_the_rename_and_every_address() {
    let mut client = Client::open(&[]).await;
    client.import(session("s", 0..700)).await;
    let (id, before, listed) =
        (client.id.clone(), client.backward().await, client.sessions().await);
    client.ask("PATCH", &format!("sessions/{id}"), r#"{"title":"Mine"}"#).await;

    // It grows, is cut at its end, and then at its start.
    for rows in [0..1500, 0..10, 1400..1600] {
        client.import(session("s", rows)).await;
        assert_eq!(client.id, id);
    }
    for page in before {
        assert_eq!(client.page(&format!("objectId={}", page.object_id)).await.rows, page.rows);
    }
    assert_eq!(story(&client).await, Vec::from_iter((0..1600).map(|n| format!("row {n}"))));
    assert_eq!(client.backward().await, client.forward().await);
    assert_eq!(client.search("q=row+1599").await.len(), 1);
    let [summary] = client.sessions().await.try_into().unwrap();
    assert_eq!((&*summary.title, summary.updated_at), ("Mine", listed[0].updated_at + 900_000));
    assert_eq!(client.get(&format!("sessions/{id}")).await.json::<Value>(), json!(summary));
}

#[tokio::test]
async fn the_title_is_that_of_the_newest_version() {
    let mut client = Client::open(&[]).await;
    for (title, messages, expected) in [
        ("First", &["a 1", "b 5"][..], "First"),
        ("Later", &["a 1", "b 5", "c 6"], "Later"),
        ("Older", &["a 1", "x 2"], "Later"),
    ] {
        client.import(chat("c", title, messages).to_string()).await;
        assert_eq!(titles(&client).await, [expected]);
    }
}

#[tokio::test]
async fn each_source_is_known_by_its_own_id() {
    fn codex(id: &str, rows: usize) -> String {
        let said = json!({"type": "message", "role": "user", "content": "go"});
        lines(&[json!({"type": "session_meta", "payload": {"id": id}})])
            + &lines(&vec![json!({"type": "response_item", "payload": said}); rows])
    }
    fn opencode(id: &str, rows: usize) -> String {
        let said = json!({"info": {"role": "user"}, "parts": [{"type": "text", "text": "go"}]});
        json!({"info": {"id": id}, "messages": vec![said; rows]}).to_string()
    }
    let chatgpt = |id: &str, rows| chat(id, "Chat", &vec!["go"; rows]).to_string();
    // A fork starts with a copy of its parent's messages.
    let claude_code = |id: &str, rows: usize| session("one", 0..1) + &session(id, 1..rows);
    for source in [codex, opencode, chatgpt, claude_code] {
        let mut client = Client::open(&[]).await;
        for (id, rows, listed) in [("one", 2, 1), ("two", 2, 2), ("one", 3, 2), ("two", 4, 2)] {
            client.import(source(id, rows)).await;
            assert_eq!((client.sessions().await.len(), client.rows().await.len()), (listed, rows));
        }
    }
}

#[tokio::test]
async fn a_deleted_transcript_stays_away_from_its_folder_until_it_is_asked_for() {
    let (folder, data) = (Folder::new(), Folder::new());
    let write = |messages: &[&str], padding: &str| {
        folder.write("plain.json", format!(r#"[{{"role":"user","text":"Plain"}}]{padding}"#));
        folder.write("capture.jsonl.gz", gzip(lines(&[said(1, "Capture")]) + padding));
        let chats = json!([chat("a", "Gone", messages), chat("b", "Kept", messages)]);
        folder.write("conversations.json", chats.to_string())
    };
    let export = write(&["a 1"], "");
    let client = serve(&data, folder.path()).await;
    for summary in client.sessions().await.iter().filter(|it| it.title != "Kept") {
        delete(&client, &summary.id).await;
    }
    assert_eq!(titles(&serve(&data, folder.path()).await).await, ["Kept"]);
    write(&["a 1", "b 2"], "\n");
    let client = serve(&data, folder.path()).await;
    assert_eq!(titles(&client).await, ["Kept"]);
    assert_eq!(story(&client).await, ["a 1", "b 2"]);

    // With all of them deleted, the server still starts.
    for way in ["name", "upload", "import"] {
        for summary in client.sessions().await {
            delete(&client, summary.id).await;
        }
        assert!(!data.files().iter().any(|name| name.ends_with(".rows")), "{way}");
        assert_eq!(serve(&data, folder.path()).await.sessions().await, []);
        match way {
            "name" => _ = serve(&data, &export).await,
            "upload" => {
                let upload = client.ask("POST", "imports", std::fs::read(&export).unwrap());
                upload.await.json::<SessionList>();
            }
            _ => {
                _ = output(ringside(&folder).args(["import", ".", "--data"]).arg(data.path()))
                    .unwrap();
            }
        }
        let expected: &[_] =
            if way == "import" { &["Capture", "Gone", "Kept", "Plain"] } else { &["Gone", "Kept"] };
        assert_eq!(titles(&serve(&data, folder.path()).await).await, expected);
    }
}

#[tokio::test]
async fn a_reader_who_has_it_open_gets_the_added_rows() {
    let mut client = Client::open(&[]).await;
    client.import(session("s", 0..2)).await;
    let mut stream = client.stream("stream").await;
    stream.until_text("row 1").await;
    client.import(session("s", 0..3)).await;
    stream.until_text("row 2").await;
}
