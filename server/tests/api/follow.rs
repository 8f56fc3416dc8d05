//! Following a log that is still being written.

use std::{fs::File, io::Write};

use ringside_protocol::{CallStatus, LiveEvent};
use serde_json::json;

use crate::{stream::PATIENCE, support::*};

fn append(folder: &Folder, text: &str) {
    let mut file = File::options().append(true).open(folder.path().join("log.jsonl")).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

#[tokio::test]
async fn new_lines_follow_the_tail_page_without_a_snapshot() {
    let (client, folder) = Client::of(lines(&[user("one")])).await;
    let page = client.page("").await;
    let mut stream =
        client.stream(&format!("stream?cursor={}", page.stream_cursor.as_ref().unwrap())).await;
    stream.start_from(&page);

    let last = lines(&[assistant("waiting")]);
    append(&folder, &(lines(&[call("a", "Bash", json!({"command": "ls"}))]) + &last[..20]));
    stream.until_text("Bash ls").await;
    append(&folder, &last[20..]);
    stream.until_text("waiting").await;
    // The result changes the call's row too, and the padding moves on to the next object.
    let padding = with(user("padded"), json!({"unshown": "x".repeat(1_100_000)}));
    append(&folder, &lines(&[result("a", "done"), padding, user("end")]));
    stream.until_text("end").await;

    assert_eq!(stream.rows(), client.rows().await);
    assert_eq!(stream.rows()[1].calls[0].status, CallStatus::Done);
    assert!(stream.heard.iter().all(|kind| *kind == "rows"));
    assert_eq!(Some(stream.cursor), client.page("").await.stream_cursor);
}

#[tokio::test]
async fn a_stale_cursor_a_leap_or_a_shrunk_file_gets_a_snapshot() {
    let (client, folder) = Client::of(lines(&[user("one"), user("two")])).await;
    let mut stream = client.stream("stream?cursor=stale").await;
    stream.until_text("two").await;
    let padding = with(user("padded"), json!({"unshown": "x".repeat(600_000)}));
    let leap = folder.write(
        "next",
        lines(&[user("one"), user("two")]) + &lines(&[padding]).repeat(9) + &lines(&[user("far")]),
    );
    std::fs::rename(leap, folder.path().join("log.jsonl")).unwrap();
    stream.until_text("far").await;
    folder.write("log.jsonl", lines(&[user("again")]));
    stream.until_text("again").await;
    assert_eq!(stream.heard, ["snapshot"; 3]);
}

#[tokio::test]
async fn a_quiet_stream_beats_tells_of_new_logs_and_ends_with_the_server() {
    let folder = Folder::new();
    folder.write("log.jsonl", lines(&[user("one")]));
    let client = Client::open(&[folder.path()]).await;
    assert!(client.sessions().await[0].active);
    let mut stream = client.stream("stream").await;
    folder.write("new.jsonl", lines(&[user("two")]));
    for expected in [LiveEvent::List, LiveEvent::Heartbeat] {
        let listen = async { while stream.next().await.unwrap() != expected {} };
        tokio::time::timeout(PATIENCE, listen).await.unwrap();
    }
    client.server.shut_down().await.unwrap();
    assert_eq!(stream.drain().await.heard, ["snapshot"]);
}
