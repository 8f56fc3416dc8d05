//! Following a log that is still being written.

use std::{fs::File, io::Write};

use ringside_protocol::{CallStatus, ErrorCode, LiveEvent};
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
    assert_eq!(stream.heard, ["snapshot", "snapshot", "replaced", "snapshot"]);
}

/// A log of three objects with the same first line whatever the words, of which `early` is far from
/// the end.
fn long_log(early: &str, late: &str) -> String {
    let padding = lines(&[with(user("padded"), json!({"unshown": "x".repeat(600_000)}))]);
    lines(&[user("first"), user(early)]) + &padding.repeat(4) + &lines(&[user(late), user("last")])
}

#[tokio::test]
async fn a_replaced_log_says_so_to_its_readers_and_to_those_who_come_back() {
    let more = lines(&[user("more")]);
    for (content, is_moved_there) in [
        (long_log("old", "longer") + &more, true),
        (long_log("new", "old") + &more, true),
        (long_log("new", "old"), true),
        (long_log("old", "new") + &more, false),
        (long_log("longer", "old"), false),
        (long_log("old", "new"), false),
    ] {
        let folder = Folder::new();
        let path = folder.write("log.jsonl", long_log("old", "old"));
        let client = Client::open(&[&path]).await;
        let before = client.page("").await;
        let route = format!("stream?cursor={}", before.stream_cursor.as_ref().unwrap());
        let mut stream = client.stream(&route).await;
        stream.start_from(&before);
        match is_moved_there {
            true => std::fs::rename(folder.write("next", &content), &path).unwrap(),
            false => File::options()
                .write(true)
                .open(&path)
                .unwrap()
                .write_all(content.as_bytes())
                .unwrap(),
        }

        let after = client.page("").await;
        assert_eq!(after.object_id, before.object_id);
        for mut stream in [stream, client.stream(&route).await] {
            stream.until(|it| it.heard.contains(&"snapshot") && it.rows() == after.rows).await;
            assert_eq!(stream.heard[..2], ["replaced", "snapshot"]);
        }
    }
}

#[tokio::test]
async fn a_log_that_only_grew_while_its_reader_was_away_is_not_replaced() {
    let folder = Folder::new();
    let client = Client::open(&[&folder.write("log.jsonl", long_log("old", "old"))]).await;
    let cursor = client.page("").await.stream_cursor.unwrap();
    append(&folder, &long_log("more", "newest"));
    let mut stream = client.stream(&format!("stream?cursor={cursor}")).await;
    stream.until_text("last").await;
    assert_eq!(stream.heard, ["snapshot"]);
}

#[tokio::test]
async fn the_stream_of_a_deleted_or_emptied_log_ends_and_the_next_is_told_why() {
    let (client, folder) = Client::of(lines(&[user("one")])).await;
    let stream = client.stream("stream").await;
    let path = folder.write("log.jsonl", "");
    stream.drain().await;
    assert!(client.route("stream").await.refusal(ErrorCode::Unavailable).contains("is empty"));

    folder.write("log.jsonl", lines(&[user("back")]));
    let mut stream = client.stream("stream").await;
    stream.until_text("back").await;
    std::fs::remove_file(path).unwrap();
    stream.drain().await;
    assert!(client.route("stream").await.refusal(ErrorCode::NotFound).contains("deleted"));
}

#[tokio::test]
async fn the_stream_of_a_deleted_import_ends() {
    let mut client = Client::open(&[]).await;
    client.import(lines(&[user("one")])).await;
    let stream = client.stream("stream").await;
    assert_eq!(client.ask("DELETE", &format!("sessions/{}", client.id), ()).await.status, 204);
    stream.drain().await;
    client.route("stream").await.refusal(ErrorCode::NotFound);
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

#[tokio::test]
async fn a_burst_of_bookkeeping_is_stepped_over_without_a_snapshot() {
    let (client, folder) = Client::of(lines(&[user("one")])).await;
    let page = client.page("").await;
    let mut stream =
        client.stream(&format!("stream?cursor={}", page.stream_cursor.as_ref().unwrap())).await;
    stream.start_from(&page);
    let burst = lines(&[json!({"type": "progress", "data": "x".repeat(500_000)})]).repeat(44);
    append(&folder, &(burst + &lines(&[assistant("two")])));
    stream.until_text("two").await;
    assert_eq!(stream.texts(), ["one", "two"]);
    assert!(stream.heard.iter().all(|kind| *kind == "rows"));
}
