//! Stars, titles and bookmarks.

use std::fs;

use ringside_protocol::{BookmarkList, ErrorCode, SessionSummary, limits::NOTE_CHARACTERS};
use serde_json::{Value, json};

use super::{config, session};
use crate::support::*;

impl Client {
    pub(super) async fn notes(&self, query: &str) -> Vec<String> {
        let list: BookmarkList = self.get(&format!("bookmarks?{query}")).await.json();
        list.bookmarks.into_iter().map(|bookmark| bookmark.note).collect()
    }

    async fn change(&self, change: Value) -> Reply {
        self.ask("PATCH", &format!("sessions/{}", self.id), change.to_string()).await
    }

    async fn bookmark(&self, row: u32, note: &str) -> Reply {
        let body = json!({"objectId": self.page("").await.object_id, "row": row, "note": note});
        self.ask("POST", &format!("sessions/{}/bookmarks", self.id), body.to_string()).await
    }
}

fn log() -> String {
    let records = [user("Plant a pear"), assistant("Planted")];
    session("/p", 1, &records.map(|record| with(record, json!({"sessionId": "one"}))))
}

#[tokio::test]
async fn marks_outlast_the_server_and_the_cache_and_leave_the_log_alone() {
    let home = Folder::new();
    let path = home.write(".claude/projects/p/one.jsonl", log());
    let client = Client::new(config(&home)).await;
    let changed: SessionSummary =
        client.change(json!({"title": "Orchard", "starred": true})).await.json();
    assert!(changed.starred && changed.title == "Orchard");
    for (row, note) in [(0, "first"), (1, "<b>decided</b>"), (0, "asked")] {
        assert_eq!(client.bookmark(row, note).await.status, 200);
    }
    client.digest_all().await;
    drop(client);
    fs::remove_dir_all(home.path().join("cache")).unwrap();

    let client = Client::new(config(&home)).await;
    assert_eq!(client.titles("is:starred orch").await, ["Orchard"]);
    assert_eq!(client.notes("q=planted").await, ["<b>decided</b>"]);
    let object = client.page("").await.object_id;
    client
        .ask("DELETE", &format!("sessions/{}/bookmarks?objectId={object}&row=1", client.id), ())
        .await;
    assert_eq!(client.notes(&format!("sessionId={}", client.id)).await, ["asked"]);
    client.change(json!({"starred": false})).await;
    assert_eq!(client.titles("is:starred").await, [""; 0]);
    assert_eq!(fs::read_to_string(&path).unwrap(), log());
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn marks_follow_a_log_that_is_moved() {
    let home = Folder::new();
    let path = home.write(".claude/projects/p/one.jsonl", log());
    let client = Client::new(config(&home)).await;
    client.change(json!({"starred": true})).await;
    client.bookmark(1, "kept").await;
    fs::remove_file(path).unwrap();
    home.write(".claude/projects/renamed/one.jsonl", log());
    assert_eq!(client.titles("is:starred").await, ["Plant a pear"]);
    assert_eq!(client.notes("").await, ["kept"]);
}

#[tokio::test]
async fn a_deleted_transcript_leaves_neither_marks_nor_words_behind() {
    let home = Folder::new();
    let mut client = Client::new(config(&home)).await;
    let edit = json!({"file_path": "/p/quince.rs", "content": "a"});
    client.import(session("/p", 1, &[user("A quince"), call("a", "Write", edit)])).await;
    client.bookmark(0, "About a quince").await;
    client.digest_all().await;
    client.ask("DELETE", &format!("sessions/{}", client.id), ()).await;
    assert_eq!(client.snippets("quince").await, [""; 0]);
    let files = walkdir::WalkDir::new(home.path()).into_iter().flatten();
    for (path, content) in
        files.filter_map(|it| Some((it.path().to_owned(), fs::read(it.path()).ok()?)))
    {
        assert!(!String::from_utf8_lossy(&content).contains("quince"), "{path:?}");
    }
}

#[tokio::test]
async fn a_mark_that_makes_no_sense_is_refused() {
    let home = Folder::new();
    home.write(".claude/projects/p/one.jsonl", log());
    let client = Client::new(config(&home)).await;
    client.bookmark(0, &"é".repeat(NOTE_CHARACTERS + 1)).await.refusal(ErrorCode::BadRequest);
    client.bookmark(2, "past the end").await.refusal(ErrorCode::ObjectNotFound);
    client.change(json!({})).await.refusal(ErrorCode::BadRequest);
    client.change(json!({"title": " "})).await.refusal(ErrorCode::BadRequest);
    assert_eq!(client.notes("").await, [""; 0]);
}
