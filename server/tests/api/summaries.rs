//! Which logs are listed, and under what title and date.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use ringside_protocol::SessionList;
use serde_json::{Value, json};

use crate::support::*;

fn on_day(record: Value, day: u64) -> Value {
    with(record, json!({"timestamp": 1_700_000_000_000 + day * 86_400_000}))
}

async fn titles(logs: &[&[Value]]) -> Vec<String> {
    let folder = Folder::new();
    for (log, number) in logs.iter().zip(0..) {
        let log: Vec<_> = log.iter().map(|record| on_day(record.clone(), 100 - number)).collect();
        folder.write(&format!("{number}.jsonl"), lines(&log));
    }
    Client::open(&[folder.path()]).await.sessions().await.into_iter().map(|it| it.title).collect()
}

#[tokio::test]
async fn a_title_is_the_sessions_own_name_or_its_first_real_prompt() {
    let command = |name: &str| user(format!("<command-name>{name}</command-name>"));
    let summary = |leaf| json!({"type": "summary", "summary": "Summed up", "leafUuid": leaf});
    let own = with(user("Asked"), json!({"uuid": "own"}));
    let padding = json!({"type": "file-history-snapshot", "data": "x".repeat(700_000)});
    let found = titles(&[
        &[summary("own"), own.clone()],
        &[summary("foreign"), own],
        &[
            command("/clear"),
            padding.clone(),
            padding.clone(),
            user("Far in"),
            padding,
            user("Later"),
        ],
        &[command("/model"), command("/init"), assistant("Reading.")],
        &[command("/clear"), assistant("Unasked")],
    ])
    .await;
    assert_eq!(found, ["Summed up", "Asked", "Far in", "/init", "Unasked"]);
}

#[tokio::test]
async fn empty_logs_and_warm_ups_are_not_listed() {
    let warm = |record| with(record, json!({"isSidechain": true}));
    let found = titles(&[
        &[],
        &[json!({"type": "summary", "summary": "Another's", "leafUuid": "x"})],
        &[
            user("<command-name>/exit</command-name>"),
            user("<local-command-stdout>Bye</local-command-stdout>"),
        ],
        &[warm(user("Warmup")), warm(assistant("Ready."))],
        &[warm(user("Warmup")), warm(assistant("Ready.")), user("Real")],
    ])
    .await;
    assert_eq!(found, ["Real"]);
}

#[tokio::test]
async fn pages_of_the_list_follow_the_records_whatever_the_files_say() {
    let folder = Folder::new();
    for day in 0..230 {
        let untimed = json!({"type": "last-prompt", "data": "x".repeat(day as usize * 40)});
        let path = folder
            .write(&format!("{day}.jsonl"), lines(&[on_day(user(day.to_string()), day), untimed]));
        let copied_at = SystemTime::UNIX_EPOCH + Duration::from_secs(1_760_000_000 - day);
        File::open(path).unwrap().set_modified(copied_at).unwrap();
    }
    let client = Client::open(&[folder.path()]).await;
    let (mut days, mut query) = (Vec::new(), Some(String::new()));
    while let Some(asked) = query {
        let list: SessionList = client.get(&format!("sessions?{asked}")).await.json();
        days.extend(list.sessions.iter().map(|it| it.title.parse::<u64>().unwrap()));
        query = list.cursor.map(|cursor| format!("cursor={cursor}"));
    }
    assert_eq!(days, (0..230).rev().collect::<Vec<_>>());
}
