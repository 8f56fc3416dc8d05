//! Files as crashes, editors and mistakes leave them.

use fastrand::Rng;
use ringside_protocol::{ErrorCode, Role};
use ringside_server::{Config, Server};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn logs_saved_in_other_ways_read_the_same() {
    let clean = lines(&[user("one"), assistant("two"), user("three")]);
    for (name, log) in [
        ("byte order mark", format!("\u{FEFF}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("blank lines", format!("\n\n{}", clean.replace('\n', " \n\t\n"))),
        ("no last newline", clean.trim_end().into()),
        ("zeros", clean.replace('\n', "\n\0\0\0\0")),
        ("glued", clean.replacen('\n', "", 1)),
    ] {
        let (client, _folder) = Client::of(log).await;
        assert_eq!(texts(&client.rows().await), ["one", "two", "three"], "{name}");
    }
}

#[tokio::test]
async fn damage_is_one_neutral_row_and_hides_nothing() {
    let (one, two) = (lines(&[user("one")]), lines(&[user("two")]));
    for (log, damaged) in [
        (format!("{}{one}{two}", &one[20..]), 0),
        (format!("{one}{}\n{two}", &one[..40]), 1),
        (format!("{one}{}{two}", &one[..24]), 1),
        (format!("{one}[1, 2]\n{two}"), 1),
        (format!("{one}{}\n{two}", "[".repeat(100_000)), 1),
        (format!("{one}{}\n{two}", "{\"a\":".repeat(10_000)), 1),
        (format!("{one}{two}{}", lines(&[user(7)])), 2),
    ] {
        let (client, _folder) = Client::of(log).await;
        let mut rows = client.rows().await;
        assert_eq!(rows.remove(damaged).role, Role::System);
        assert_eq!(texts(&rows), ["one", "two"]);
    }
}

#[tokio::test]
async fn bad_characters_cost_only_themselves() {
    let line =
        |text: &[u8]| [br#"{"type":"user","message":{"content":""#, text, b"\"}}\n"].concat();
    let log = [line(b"caf\xE9"), line(br"cut \ud83d"), line(br"\ude00\ud83d\ude00 \\ud83d")];
    let (client, _folder) = Client::of(log.concat()).await;
    assert_eq!(texts(&client.rows().await), ["caf\u{FFFD}", "cut \u{FFFD}", "\u{FFFD}😀 \\ud83d"]);
}

#[tokio::test]
async fn a_log_of_one_long_line_is_recognised() {
    for length in [200_000, 9_000_000] {
        let (client, _folder) = Client::of(lines(&[user("x".repeat(length))])).await;
        assert_eq!(client.rows().await[0].role, Role::User);
    }
}

#[tokio::test]
async fn each_bad_file_is_named_with_its_cause_and_the_others_open() {
    let folder = Folder::new();
    let utf16: Vec<_> = "\u{FEFF}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bad = [
        (folder.path().join("missing.jsonl"), "does not exist"),
        (folder.write("empty.jsonl", " \n"), "is empty"),
        (folder.write("binary.jsonl", b"\x7FELF\0\0\x01"), "is a binary file"),
        (folder.write("wide.jsonl", &utf16[2..]), "is encoded as UTF-32, or as UTF-16"),
        (folder.write("nan.json", "{\n\"a\": NaN}"), "is not valid JSON: expected value at line 2"),
        (
            folder.write("pasted.json", "```json\n{\n}\n```"),
            "has other text before the JSON on line 2",
        ),
        (folder.write("notes.txt", "Dear diary"), "is in no format that Ringside knows"),
        (folder.write("other.jsonl", "{\"a\":1}\n"), "is in no format that Ringside knows"),
    ];
    let mut paths: Vec<_> = bad.iter().map(|(path, _)| path.clone()).collect();
    let refusal = Server::open(Config { paths: paths.clone(), ..Config::default() }).await;
    let refusal = refusal.err().unwrap().message;
    paths.push(folder.write("good.jsonl", lines(&[user("fine")])));
    let client = Client::new(Config { paths, ..Config::default() }).await;
    assert_eq!(texts(&client.rows().await), ["fine"]);
    assert_eq!(client.server.problems().join("\n"), refusal);

    let sessions = client.sessions().await;
    for (path, cause) in bad {
        let name = path.file_name().unwrap().to_str().unwrap();
        let summary = sessions.iter().find(|summary| summary.title == name).unwrap();
        let problem = summary.problem.as_deref().unwrap();
        assert!(
            problem.contains(&format!("{name} {cause}")) && refusal.contains(problem),
            "{problem}"
        );
        let reply = client.get(&format!("sessions/{}/viewport", summary.id)).await;
        assert_eq!(reply.refusal(ErrorCode::Unavailable), problem);
    }
}

#[tokio::test]
async fn no_mutation_of_a_log_fails_a_request() {
    let edit = call("a", "Edit", json!({"old_string": "é\n😀", "new_string": "b"}));
    let output = user("<bash-stdout>\x1B[1mé</bash-stdout>");
    let original = lines(&[edit, result("a", json!([{"type": "image"}])), output]).into_bytes();
    let mut rng = Rng::with_seed(0);
    let mut log = lines(&[user("first")]).into_bytes();
    for _ in 0..2000 {
        let mut mutant = original.clone();
        for _ in 0..rng.u8(1..5) {
            let at = rng.usize(..mutant.len() - 8);
            mutant
                .splice(at..at + rng.usize(..8), rng.choice(*b"\"\\{}[]<>\n\0\xFFu1").into_iter());
        }
        log.extend(mutant);
    }
    let (client, _folder) = Client::of(log).await;
    assert!(client.rows().await.len() > 2000);
    assert!(!client.search("q=%C3%A9").await.is_empty());
}
