//! A store that version 0.1.0 wrote, with the rows that it showed.

use std::{collections::BTreeMap, fs};

use ringside_protocol::{Review, Role};
use serde::Deserialize;
use serde_json::json;

use crate::{
    command::{output, ringside},
    imports::gzip,
    support::*,
    updates::{chat, delete, serve, story},
};

const HARVEST: &str = include_str!("fixtures/harvest.jsonl");
const HARVEST_ID: &str = "0098a15aea248b7d61b73b32";
const TRIP: [&str; 2] = [
    "Where to?",
    "Go to \u{e200}entity\u{e202}[\"city\",\"Ghent\",\"town in Flanders\"]\u{e201} by train.",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expected {
    local: BTreeMap<String, Shown>,
    reviewer: BTreeMap<String, Shown>,
    reviewer_token: String,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Shown {
    title: String,
    rows: Vec<(Role, String)>,
}

fn unpack() -> (Folder, Expected) {
    let (folder, data) = (Folder::new(), Folder::new());
    let packed = flate2::read::GzDecoder::new(&include_bytes!("fixtures/store-v1.tar.gz")[..]);
    tar::Archive::new(packed).unpack(folder.path()).unwrap();
    fs::rename(folder.path().join("data/v1"), data.path().join("v1")).unwrap();
    (data, serde_json::from_slice(&fs::read(folder.path().join("expected.json")).unwrap()).unwrap())
}

async fn shown(client: &mut Client) -> BTreeMap<String, Shown> {
    let mut all = BTreeMap::new();
    for summary in client.sessions().await {
        client.id = summary.id.to_string();
        let rows = client.rows().await.into_iter().map(|row| (row.role, row.text)).collect();
        all.insert(client.id.clone(), Shown { title: summary.title, rows });
    }
    all
}

/// The stored log, with one more prompt under this session's id.
fn continued_harvest(session: &str) -> String {
    let own = json!({"sessionId": format!("00000000-0000-4000-8000-0000000000{session}")});
    HARVEST.to_owned() + &lines(&[with(user(format!("More in {session}")), own)])
}

#[tokio::test]
async fn it_opens_whole_with_the_same_ids() {
    let (data, expected) = unpack();
    // An import also sweeps.
    data.write("harvest.jsonl", HARVEST);
    let printed = output(ringside(&data).args(["import", "harvest.jsonl", "--data", "."]));
    assert_eq!(printed.unwrap(), format!("{HARVEST_ID}\tPlan the harvest.\n"));
    let mut client = Client::in_store(&data).await;
    assert_eq!(shown(&mut client).await, expected.local);
    client.token = expected.reviewer_token;
    assert_eq!(shown(&mut client).await, expected.reviewer);
}

#[tokio::test]
async fn a_later_version_of_its_log_updates_it_and_a_fork_does_not() {
    let (data, mut expected) = unpack();
    let mut client = Client::in_store(&data).await;
    let start = HARVEST.lines().next().unwrap().to_owned() + "\n";
    client
        .import(start + &lines(&[with(user("Another way"), json!({"sessionId": "early"}))]))
        .await;
    assert_ne!(client.id, HARVEST_ID);
    delete(&client, &client.id).await;
    client.import(continued_harvest("aa")).await;
    assert_eq!(client.id, HARVEST_ID);
    client.import(continued_harvest("bb")).await;
    assert_ne!(client.id, HARVEST_ID);
    delete(&client, &client.id).await;

    expected.local.get_mut(HARVEST_ID).unwrap().rows.push((Role::User, "More in aa".into()));
    assert_eq!(shown(&mut client).await, expected.local);
}

#[tokio::test]
async fn any_version_of_its_conversation_is_that_conversation() {
    let [question, answer] = TRIP;
    for (title, messages, expected) in [
        ("Renamed there", &[question, answer, "When?"][..], &[question, answer, "When?"][..]),
        ("Trip", &[question], &[question, answer]),
        ("Trip", &[question, "Stay."], &[question, answer, "|", "Stay."]),
    ] {
        let (data, stored) = unpack();
        let mut client = Client::in_store(&data).await;
        client.token = stored.reviewer_token;
        let mut version = chat("trip", title, messages);
        for node in version["mapping"].as_object_mut().unwrap().values_mut() {
            node["message"]["create_time"] = 1_796_115_600.into();
        }
        for _ in 0..2 {
            client.import(json!([version]).to_string()).await;
            assert!(
                client.sessions().await.iter().map(|it| it.id.as_str()).eq(stored.reviewer.keys())
            );
            assert_eq!(story(&client).await, expected);
        }
    }
}

#[tokio::test]
async fn what_is_deleted_from_it_does_not_return_from_a_folder() {
    let (folder, (data, _)) = (Folder::new(), unpack());
    delete(&Client::in_store(&data).await, HARVEST_ID).await;
    for log in [HARVEST.into(), continued_harvest("aa")] {
        folder.write("harvest.jsonl.gz", gzip(log));
        let listed = serve(&data, folder.path()).await.sessions().await;
        assert!(listed.iter().all(|it| it.title != "Plan the harvest."));
    }
}

#[tokio::test]
async fn a_receipt_is_enough_to_show_that_its_transcript_was_deleted() {
    let (folder, data) = (Folder::new(), Folder::new());
    folder.write("chat.json", r#"[{"role": "user", "text": "Hello"}]"#);
    let id = serve(&data, folder.path()).await.id;
    // This is what version 0.1.0 left after a deletion.
    let owner = data.path().join("v1/owners/local");
    let receipt = owner.join("receipts").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(receipt, json!({"ringside": 1, "ids": [id]}).to_string()).unwrap();
    fs::remove_dir_all(owner.join("transcripts")).unwrap();
    assert_eq!(serve(&data, folder.path()).await.sessions().await, []);
}

#[tokio::test]
async fn its_imports_say_that_they_have_no_edits_or_usage() {
    let (data, _) = unpack();
    let mut client = Client::in_store(&data).await;
    client.id = HARVEST_ID.into();
    assert!(client.route("review").await.json::<Review>().lacks_facts);
    assert!(client.usage("").await.lacking_facts > 0);
}
