//! The list of transcripts.

use std::{
    collections::HashSet,
    fs::File,
    time::{Duration, UNIX_EPOCH},
};

use ringside_protocol::{ErrorCode, Role, SessionList};
use ringside_server::Config;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn five_thousand_logs_are_listed_from_the_ends_of_one_page_of_them() {
    let folder = Folder::new();
    for n in 0..5000 {
        let path =
            folder.write(&format!("{}/{n}.jsonl", n % 7), lines(&[user(format!("log {n}"))]));
        let file = File::options().write(true).open(path).unwrap();
        // The newest are sparse files, far too large to be read unnoticed.
        if n >= 4900 {
            file.set_len(50_000_000).unwrap();
        }
        file.set_modified(UNIX_EPOCH + Duration::from_secs(n / 2)).unwrap();
    }
    let client = Client::open(&[folder.path()]).await;
    let cost = client.server.bytes_read();
    assert!(cost <= 100 * 240_000, "{cost}");
    let mut list: SessionList = client.get("sessions").await.json();
    assert_eq!((list.sessions.len(), client.server.bytes_read()), (100, cost));

    let mut all = list.sessions;
    while let Some(cursor) = list.cursor {
        list = client.get(&format!("sessions?cursor={cursor}")).await.json();
        all.extend(list.sessions);
    }
    assert!(all.is_sorted_by(|a, b| a.updated_at >= b.updated_at));
    assert_eq!(all.iter().map(|summary| &summary.title).collect::<HashSet<_>>().len(), 5000);
    client.get("sessions?cursor=x").await.refusal(ErrorCode::BadRequest);
}

#[tokio::test]
async fn the_best_title_wins_and_follows_the_file() {
    let mut log = vec![json!({"type": "permission-mode"})];
    let (client, folder) = Client::of(lines(&log)).await;
    assert_eq!(client.sessions().await[0].title, "Untitled");
    for (record, title) in [
        (user("<command-name>/init</command-name>"), "/init"),
        (user("Fix\n  the build"), "Fix the build"),
        (user("x".repeat(300_000)), "Fix the build"),
        (json!({"type": "custom-title", "customTitle": "Mine"}), "Mine"),
        (json!({"type": "ai-title", "aiTitle": "Generated"}), "Mine"),
    ] {
        log.push(record);
        folder.write("log.jsonl", lines(&log));
        assert_eq!(client.sessions().await[0].title, title);
    }
}

#[tokio::test]
async fn new_logs_appear_and_the_filter_takes_every_word() {
    let folder = Folder::new();
    folder.write("a.jsonl", lines(&[with(user("Étude one"), json!({"cwd": r"C:\code\shop"}))]));
    let client = Client::open(&[folder.path()]).await;
    folder.write("deep/b.jsonl", lines(&[user("Étude two")]));
    folder.write("settings.json", "{}");
    for (filter, count) in [("", 2), ("éTUDE", 2), ("SHOP one", 1), ("b.jsonl", 1), ("shop two", 0)]
    {
        let list: SessionList = client.get(&format!("sessions?q={}", escape(filter))).await.json();
        assert_eq!(list.sessions.len(), count, "{filter}");
    }
}

#[tokio::test]
async fn the_demo_shows_only_when_there_is_nothing_else() {
    let folder = Folder::new();
    let config =
        Config { usual_folders: vec![folder.path().to_owned().into()], ..Config::default() };
    let rows = Client::new(config.clone()).await.rows().await;
    for role in [Role::User, Role::Assistant, Role::Thinking, Role::ToolRun] {
        assert!(rows.iter().any(|row| row.role == role));
    }
    folder.write("a.jsonl", lines(&[user("mine")]));
    let sessions = Client::new(config).await.sessions().await;
    assert_eq!(sessions.iter().map(|summary| &*summary.title).collect::<Vec<_>>(), ["mine"]);
}

#[tokio::test]
async fn a_store_that_fails_is_named_once_on_the_first_page_whatever_the_filter() {
    let (folder, data) = (Folder::new(), Folder::new());
    for n in 0..150 {
        folder.write(&format!("{n}.jsonl"), lines(&[user("file")]));
    }
    let mut client = crate::updates::serve(&data, folder.path()).await;
    client.import(lines(&[user("stored")])).await;
    let _mount = data.unmount();
    for (filter, files) in [("stored", 0), ("nothing", 0), ("file", 150), ("", 150)] {
        let mut list: SessionList = client.get(&format!("sessions?q={filter}")).await.json();
        assert!(list.sessions.len() <= 100);
        assert!(list.sessions.pop().unwrap().problem.unwrap().contains("has gone"), "{filter}");
        if let Some(cursor) = list.cursor {
            let rest = client.get(&format!("sessions?q={filter}&cursor={cursor}")).await;
            list.sessions.extend(rest.json::<SessionList>().sessions);
        }
        assert_eq!(list.sessions.len(), files);
    }
}
