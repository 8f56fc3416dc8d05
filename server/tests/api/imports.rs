//! Importing, and what can be done with a stored transcript.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use ringside_protocol::{ErrorCode, Location, Piece, SessionList, SessionSummary};
use ringside_server::Config;
use serde_json::{Value, json};

use crate::support::*;

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

pub fn conversation(title: &str) -> Value {
    let message =
        json!({"author": {"role": "user"}, "content": {"parts": [format!("About {title}")]}});
    json!({"title": title, "current_node": "a", "mapping": {"a": {"message": message}}})
}

pub fn log(rows: usize) -> String {
    lines(&(0..rows).map(|n| user(format!("row {n}"))).collect::<Vec<_>>())
}

async fn titles(client: &Client) -> Vec<String> {
    let stored = client.sessions().await.into_iter().filter(|summary| summary.stored);
    let mut titles: Vec<_> = stored.map(|summary| summary.title).collect();
    titles.sort();
    titles
}

#[tokio::test]
async fn a_compressed_log_reads_like_the_plain_one_and_is_kept_once() {
    let text = log(1200) + "{\"type\":\"user\",\"half";
    let (in_place, _folder) = Client::of(&text).await;
    let mut client = Client::open(&[]).await;
    let (start, end) = text.split_at(5000);
    for packed in [gzip(&text), zstd(&text), [gzip(start), gzip(end)].concat(), text.clone().into()]
    {
        client.import(packed).await;
        assert_eq!(client.sessions().await.len(), 1);
    }
    assert_eq!(texts(&client.rows().await), texts(&in_place.rows().await));
    assert_eq!(client.backward().await, client.forward().await);
    assert_eq!(client.search("q=row+7").await.len(), 111);
    let Location { object_id, row } = client.route("locate?fraction=1").await.json();
    assert_eq!(
        texts(&client.page(&format!("objectId={object_id}&atRow={row}")).await.rows),
        ["row 1199"]
    );
    for key in ["3", "01", "-1", "../0"] {
        let reply = client.route(&format!("viewport?objectId={}.{key}", client.id)).await;
        reply.refusal(ErrorCode::ObjectNotFound);
    }
}

#[tokio::test]
async fn a_stored_row_may_be_larger_than_an_object() {
    let huge = "0123456789\n".repeat(900_000);
    let mut client = Client::open(&[]).await;
    client.import(lines(&[user("before"), assistant(&huge), user("after")])).await;
    let pages = client.backward().await;
    assert_eq!((&*pages[0].rows[0].text, texts(&pages[1].rows)), ("before", vec!["after"]));
    assert_eq!(pages[0].rows[1].total_bytes, Some(huge.len() as u64));
    let route = format!("text?objectId={}&row=1&offset=9899999", pages[0].object_id);
    let piece: Piece = client.route(&route).await.json();
    assert_eq!(piece.text, huge[piece.start as usize..]);
}

#[tokio::test]
async fn named_exports_are_imported_once_and_come_first() {
    let (folder, data) = (Folder::new(), Folder::new());
    folder
        .write("conversations-000.json", json!([conversation("A"), conversation("B")]).to_string());
    folder.write(
        "conversations-001.json",
        format!("{:#}", json!([conversation("C"), conversation("A")])),
    );
    folder.write("user.json", "{\n\"plan\": \"free\"\n}");
    let open = |path: &std::path::Path| {
        Client::new(Config {
            paths: vec![path.into()],
            data: Some(data.path().into()),
            ..Config::default()
        })
    };
    for _ in 0..2 {
        let client = open(folder.path()).await;
        assert_eq!(titles(&client).await, ["A", "B", "C"]);
        assert_eq!((client.sessions().await.len(), client.server.problems()), (3, &[][..]));
    }
    let old = json!([{"role": "user", "text": "Old", "at": 1}]).to_string();
    let client = open(&folder.write("old.gz", gzip(old))).await;
    assert_eq!(texts(&client.rows().await), ["Old"]);

    // A deleted import comes back when its file is named again.
    assert_eq!(client.ask("DELETE", &format!("sessions/{}", client.id), ()).await.status, 204);
    assert_eq!(texts(&open(&folder.path().join("old.gz")).await.rows().await), ["Old"]);
}

#[tokio::test]
async fn a_truncated_import_says_where_it_stopped_and_lists_no_part() {
    let data = Folder::new();
    let client = Client::new(Config { data: Some(data.path().into()), ..Config::default() }).await;
    let messages = json!((0..2000).map(|n| json!({"role": "user", "text": n})).collect::<Vec<_>>());
    for whole in [gzip(log(5000)), zstd(log(9000)), format!("{messages:#}").into()] {
        let reply =
            client.ask("POST", "imports?name=cut.bin", whole[..whole.len() * 3 / 4].to_vec()).await;
        let message = reply.refusal(ErrorCode::BadRequest);
        assert!(message.starts_with("cut.bin stopped at line "), "{message}");
        assert!(message.ends_with("it is cut short. Nothing was imported."), "{message}");
        assert_eq!(data.files(), ["store"]);
    }
    let two = json!([conversation("A"), conversation("B")]).to_string();
    let reply = client.ask("POST", "imports", two[..two.len() - 9].to_owned()).await;
    assert!(reply.refusal(ErrorCode::BadRequest).ends_with("were imported: 1."));
    assert_eq!(titles(&client).await, ["A"]);
}

#[tokio::test]
async fn input_past_a_limit_or_of_no_known_format_is_refused() {
    let client = Client::open(&[]).await;
    let deep = format!(r#"[{{"role":"user","content":{}}}]"#, "[".repeat(200));
    let long = format!(r#"{}{{"role":"user","text":"{}"}}"#, log(1), "x".repeat(33 << 20));
    for (body, code, cause) in [
        (zstd(log(1).repeat(1 << 19)), ErrorCode::TooLarge, "times its size"),
        (gzip(vec![0; 1 << 20]).repeat(1000), ErrorCode::TooLarge, "times its size"),
        (deep.into(), ErrorCode::TooLarge, "nests more than 128 deep"),
        (long.into(), ErrorCode::TooLarge, "line 2: a record is larger than 32 MiB"),
        (r#"[{"a": 1}]"#.into(), ErrorCode::BadRequest, "is in no format that Ringside knows"),
        (
            r#"[{"role": "user", "text": "a"}, "secret"]"#.into(),
            ErrorCode::BadRequest,
            "an object was expected",
        ),
        (gzip("Dear diary"), ErrorCode::BadRequest, "no format that Ringside knows"),
        (b"PK\x03\x04".into(), ErrorCode::BadRequest, "invalid Zip archive"),
        (Vec::new(), ErrorCode::BadRequest, "is empty"),
    ] {
        let message = client.ask("POST", "imports", body).await.refusal(code);
        assert!(message.contains(cause) && !message.contains("secret"), "{message}");
    }
    assert!(titles(&client).await.is_empty());
}

#[tokio::test]
async fn stored_transcripts_are_renamed_and_deleted_and_files_are_never_deleted() {
    let (folder, data) = (Folder::new(), Folder::new());
    let file = folder.write("log.jsonl", log(1));
    let config =
        Config { paths: vec![file.clone()], data: Some(data.path().into()), ..Config::default() };
    let (mut client, other_server) = (Client::new(config.clone()).await, Client::new(config).await);
    let rename = |title: &str| json!({"title": title}).to_string();
    client
        .ask("DELETE", &format!("sessions/{}", client.id), ())
        .await
        .refusal(ErrorCode::BadRequest);
    assert_eq!((std::fs::read_to_string(file).unwrap(), data.files()), (log(1), vec![]));

    client.import(log(1200)).await;
    let path = format!("sessions/{}", client.id);
    for title in ["First", "Second"] {
        let summary: SessionSummary = client.ask("PATCH", &path, rename(title)).await.json();
        assert_eq!(other_server.get(&path).await.json::<SessionSummary>(), summary);
        assert_eq!(titles(&other_server).await, [title]);
    }
    assert_eq!(client.get("sessions?q=second").await.json::<SessionList>().sessions.len(), 1);
    for bad in [" ", &"x".repeat(161)] {
        client.ask("PATCH", &path, rename(bad)).await.refusal(ErrorCode::BadRequest);
    }
    assert_eq!(client.ask("DELETE", &path, ()).await.status, 204);
    other_server.get(&format!("{path}/viewport")).await.refusal(ErrorCode::NotFound);
    assert!(data.files().iter().all(|name| name == "store" || name.ends_with(".id")));
}
