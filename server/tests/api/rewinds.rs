//! Turns that were taken back, wherever in a transcript that shows.

use std::{fs::File, io::Write};

use ringside_protocol::{Created, LiveEvent, RowSpan};
use serde_json::{Value, json};

use crate::{
    command::{output, ringside},
    stream::{PATIENCE, Stream},
    support::*,
};

/// A record of Claude Code's tree, whose id is its text.
fn node(record: Value, id: &str, parent: Option<&str>) -> Value {
    let at = 1_700_000_000_000 + id.bytes().map(u64::from).sum::<u64>();
    with(record, json!({"uuid": id, "parentUuid": parent, "sessionId": "s", "timestamp": at}))
}

fn prompt(text: &str, parent: Option<&str>) -> Value {
    node(user(text), text, parent)
}

fn reply(text: &str, parent: &str) -> Value {
    node(assistant(text), text, Some(parent))
}

fn padding(id: &str, parent: &str, bytes: usize) -> Value {
    node(json!({"type": "progress", "data": "x".repeat(bytes)}), id, Some(parent))
}

/// Two turns, of which the second spans three objects.
fn two_turns() -> Vec<Value> {
    vec![
        prompt("a", None),
        reply("A", "a"),
        prompt("b", Some("A")),
        padding("1", "b", 1_200_000),
        reply("B", "1"),
        padding("2", "B", 1_200_000),
    ]
}

async fn next_spans(stream: &mut Stream) -> Vec<RowSpan> {
    let listen = async {
        loop {
            if let LiveEvent::Undone { spans } = stream.next().await.unwrap() {
                return spans;
            }
        }
    };
    tokio::time::timeout(PATIENCE, listen).await.unwrap()
}

#[tokio::test]
async fn a_branch_is_told_from_its_look_alikes() {
    let start = [prompt("a", None), reply("A", "a")];
    let rootless = |record| node(record, "orphan", None);
    for (rest, expected) in [
        (vec![padding("1", "A", 0), prompt("b", Some("1")), prompt("c", Some("A"))], &["b"][..]),
        (vec![prompt("b", Some("A")), padding("1", "A", 0), prompt("c", Some("1"))], &["b"]),
        (
            vec![
                prompt("b", Some("A")),
                prompt("c", Some("b")),
                prompt("d", Some("b")),
                prompt("e", Some("A")),
            ],
            &["b", "c", "d"],
        ),
        (vec![prompt("b", None)], &["a", "A"]),
        (vec![prompt("b", Some("A")), prompt("b", Some("A"))], &[]),
        (vec![prompt("b", Some("absent")), prompt("c", Some("absent"))], &[]),
        (vec![rootless(assistant("B")), prompt("c", None)], &[]),
    ] {
        let (client, _folder) = Client::of(lines(&[&start[..], &rest].concat())).await;
        assert_eq!(undone(&client.rows().await), expected, "{rest:?}");
    }
}

#[tokio::test]
async fn a_rewind_in_a_later_object_reaches_streams_pages_and_exports() {
    let (client, folder) = Client::of(lines(&two_turns())).await;
    let mut stream = client.stream("stream").await;
    let mut log = File::options().append(true).open(folder.path().join("log.jsonl")).unwrap();
    log.write_all(lines(&[prompt("c", Some("A"))]).as_bytes()).unwrap();
    let spans = next_spans(&mut stream).await;
    assert_eq!(spans.iter().map(|span| span.end.0 - span.start.0).collect::<Vec<_>>(), [1, 1]);
    assert_eq!(undone(&client.rows().await), ["b", "B"]);
    assert_eq!(next_spans(&mut client.stream("stream").await).await, spans);

    let export =
        output(ringside(&folder).args(["export", "log.jsonl", "--format", "jsonl"])).unwrap();
    assert_eq!(undone(&Client::of(export).await.0.rows().await), ["b", "B"]);
}

#[tokio::test]
async fn a_later_import_takes_back_rows_that_are_stored_already() {
    let mut client = Client::open(&[]).await;
    client.import(lines(&two_turns())).await;
    assert!(undone(&client.rows().await).is_empty());
    let later = [prompt("c", Some("A")), reply("C", "c"), prompt("d", Some("A"))];
    client.import(lines(&[&two_turns()[..], &later].concat())).await;
    let rows = client.rows().await;
    assert_eq!((rows.len(), undone(&rows)), (7, vec!["b", "B", "c", "C"]));
}

#[tokio::test]
async fn codex_rolls_back_the_latest_turns_that_stand() {
    let prompt = |text| {
        let content = json!([{"type": "input_text", "text": text}]);
        json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": content}})
    };
    let back = |turns| json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": turns}});
    let log = [prompt("a"), prompt("b"), prompt("c"), back(1), prompt("d"), back(2), prompt("e")];
    let rows = Client::of(lines(&log)).await.0.rows().await;
    let standing: Vec<_> = rows.into_iter().filter(|row| !row.undone).collect();
    assert_eq!(prompts(&standing), ["a", "e"]);
}

fn opencode_message(id: &str) -> (Value, Value) {
    let info = json!({"id": id, "sessionID": "s", "role": "user", "time": {"created": 1}});
    (
        info,
        json!({"id": format!("part-{id}"), "messageID": id, "sessionID": "s", "type": "text", "text": id}),
    )
}

#[tokio::test]
async fn an_opencode_export_shows_its_undo_and_a_later_one_too() {
    let messages = ["a", "b", "c"]
        .map(opencode_message)
        .map(|(info, part)| json!({"info": info, "parts": [part]}));
    let mut client = Client::open(&[]).await;
    for (first, expected) in [("c", &["c"][..]), ("b", &["b", "c"])] {
        let info = json!({"id": "s", "revert": {"messageID": first}});
        client.import(format!("{:#}", json!({"info": info, "messages": messages}))).await;
        assert_eq!(undone(&client.rows().await), expected);
    }
}

#[tokio::test]
async fn a_live_opencode_session_undoes_redoes_and_keeps_what_was_undone() {
    let mut client = Client::open(&[]).await;
    client.id = client.ask("POST", "sessions", "{}").await.json::<Created>().id.to_string();
    let event = |name: &str, properties| json!({"timestamp": 1, "type": "sse", "sessionId": "s", "data": {"type": name, "properties": properties}});
    let say = |id| {
        let (info, part) = opencode_message(id);
        vec![
            event("message.updated", json!({"info": info})),
            event("message.part.updated", json!({"part": part})),
        ]
    };
    let revert = |to: Option<&str>| {
        let revert = to.map(|id| json!({"messageID": id}));
        vec![event("session.updated", json!({"info": {"id": "s", "revert": revert}}))]
    };
    let removal = vec![event("message.removed", json!({"sessionID": "s", "messageID": "c"}))];
    for (events, expected) in [
        ([say("a"), say("b"), say("c"), revert(Some("b"))].concat(), &["b", "c"][..]),
        (revert(None), &[]),
        ([revert(Some("c")), removal, revert(None), say("d")].concat(), &["c"]),
    ] {
        let posted =
            client.ask("POST", &format!("sessions/{}/events", client.id), lines(&events)).await;
        assert!(posted.status < 300);
        assert_eq!(undone(&client.rows().await), expected);
    }
}
