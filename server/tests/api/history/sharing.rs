//! Shared files, and the faithful exports beside them.

use ringside_protocol::{ErrorCode, SharePreview, SharedImage};

use super::*;
use crate::{
    command::{output, ringside},
    served::Served,
};

const KEY: &str = concat!("sk-", "ant-api03-aB3dE5gH7jK9mN1pQ3sT5vX7zA9cD1fG3hJ5");
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

impl Client {
    async fn shared(&self, options: Value) -> String {
        let reply =
            self.ask("POST", &format!("sessions/{}/share", self.id), options.to_string()).await;
        assert_eq!(reply.status, 200);
        String::from_utf8(reply.body.into()).unwrap()
    }

    async fn preview(&self, options: Value) -> SharePreview {
        self.ask("POST", &format!("sessions/{}/share/preview", self.id), options.to_string())
            .await
            .json()
    }
}

#[tokio::test]
async fn no_part_of_a_secret_is_left_in_a_title_an_argument_or_an_output() {
    let (home, (start, end)) = (Folder::new(), KEY.split_at(20));
    for padding in (60..200).step_by(7) {
        let words = format!("{} {KEY} DB_PASSWORD=hunter22 /home/marianne/a", "x".repeat(padding));
        let printed = format!("{start}\u{1b}[31m{end}\u{1b}[0m is hunter22, says marianne");
        write_main(
            &home,
            &[
                &[
                    user(&*words),
                    call("c", "Bash", json!({"command": words})),
                    result("c", printed),
                ][..],
                &delegation("s"),
            ]
            .concat(),
        );
        write_subagent(&home, "s", &[assistant(&format!("Found `{KEY}`"))]);
        let client = Client::new(config(&home)).await;
        for format in ["html", "markdown"] {
            let file = client.shared(json!({"format": format})).await;
            assert!(
                file.contains("Found")
                    && file.contains("[key removed] is [password removed], says user"),
                "{file}"
            );
            for secret in ["api03", "hJ5", "hunter", "marian"] {
                assert!(!file.contains(secret), "{secret} in {file}");
            }
        }
    }
}

#[tokio::test]
async fn a_removal_can_be_taken_back_a_phrase_added_and_images_chosen() {
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}});
    let (client, _folder) = Client::of(lines(&[user(
        json!([{"type": "text", "text": format!("Use {KEY} for Project\nMedlar")}, image]),
    )]))
    .await;
    let SharePreview { removals, images, .. } =
        client.preview(json!({"phrases": ["project medlar"]})).await;
    assert!(
        removals
            .iter()
            .map(|it| (&*it.kind, &*it.text))
            .eq([("key", KEY), ("phrase", "Project\nMedlar")])
    );
    let file = client
        .shared(json!({"restored": [KEY], "phrases": ["project medlar"], "images": []}))
        .await;
    assert!(file.contains(KEY) && !file.contains("Medlar") && !file.contains("<img"));
    assert!(client.shared(json!({"images": [images[0].id]})).await.contains(PIXEL));
}

#[tokio::test]
async fn an_image_that_a_text_spells_out_is_shared_only_if_it_is_chosen() {
    let address = format!("data:image/png;base64,{PIXEL}");
    let (client, _folder) = Client::of(lines(&[
        user(format!("Like {address} here")),
        assistant(&format!("Before ![pic]({address}) after")),
        call("c", "Bash", json!({"command": "cat a.css"})),
        result("c", format!("a {{ background: url({address}) }}")),
    ]))
    .await;
    let images = client.preview(json!({})).await.images;
    assert_eq!(images.len(), 3);
    for SharedImage { object_id, row, index, .. } in &images {
        let route =
            format!("sessions/{}/image?objectId={object_id}&row={row}&index={index}", client.id);
        assert!(client.ask("GET", &route, String::new()).await.body.starts_with(b"\x89PNG"));
    }
    for (format, shown) in [("html", "src=\""), ("markdown", "](")] {
        let without = client.shared(json!({"format": format, "images": []})).await;
        assert!(!without.contains(&PIXEL[..16]), "{without}");
        assert!(without.contains("Before [image left out] after"), "{without}");
        let with = client.shared(json!({"format": format, "images": [images[1].id]})).await;
        assert_eq!(with.matches(PIXEL).count(), 1);
        assert!(with.contains(&format!("{shown}{address}")) && !with.contains("\\!"), "{with}");
    }
}

#[tokio::test]
async fn only_the_chosen_turns_and_parts_are_shared() {
    let home = Folder::new();
    let thought = json!({"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Pondered"}]}});
    write_main(
        &home,
        &[
            &[user("Alpha"), user("Bravo"), thought][..],
            &delegation("s"),
            &[assistant("Replied"), user("Charlie")],
        ]
        .concat(),
    );
    write_subagent(&home, "s", &[assistant("Seen")]);
    let client = finely_sliced(&home).await;
    for (options, expected) in [
        (json!({}), "Alpha Bravo Pondered Done Seen Replied Charlie"),
        (json!({"first": 2, "last": 2}), "Bravo Pondered Done Seen Replied"),
        (json!({"last": 1}), "Alpha"),
        (
            json!({"first": 2, "noThinking": true, "noTools": true, "noSubagents": true}),
            "Bravo Replied Charlie",
        ),
    ] {
        let file = client.shared(options).await;
        let words = "Alpha Bravo Pondered Done Seen Replied Charlie"
            .split(' ')
            .filter(|word| file.contains(word));
        assert_eq!(words.collect::<Vec<_>>().join(" "), expected);
    }
    client
        .ask("POST", &format!("sessions/{}/share", client.id), r#"{"first": 4}"#)
        .await
        .refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn transcript_text_stays_text() {
    let hostile = "</title></pre><script>x</script><i onclick=\"x\">\n\n[a](javascript:x) ![b](https://h.example/b\"onx=\"y)\n\n```\"><script>\n<script>\n```";
    let records = [
        user(hostile),
        assistant(hostile),
        call("c", hostile, json!({"path": hostile})),
        result("c", hostile),
    ];
    let (client, _folder) = Client::of(lines(&records)).await;
    let markdown = client.shared(json!({"format": "markdown"})).await;
    assert!(
        markdown.contains(r"\<script>x\</script>") && markdown.contains(r"\[a](javascript"),
        "{markdown}"
    );
    let file = client.shared(json!({})).await;
    for markup in ["<script", "<i ", "href=\"javascript", "<img", "\"onx"] {
        assert!(!file.contains(markup), "{markup} in {file}");
    }
}

#[test]
fn an_export_is_faithful_warns_of_secrets_and_takes_the_id_of_a_named_log() {
    let home = Folder::new();
    home.write("logs/a.jsonl", lines(&[user("Go"), assistant(KEY)]));
    let id = Served::start(ringside(&home).arg("logs")).sessions().remove(0).id;
    let exported = ringside(&home).args(["export", id.as_str()]).output().unwrap();
    assert!(String::from_utf8_lossy(&exported.stdout).contains(KEY));
    assert!(String::from_utf8_lossy(&exported.stderr).contains("likely secrets"));
    assert!(
        output(ringside(&home).args(["share", id.as_str()])).unwrap().contains("[key removed]")
    );
}
