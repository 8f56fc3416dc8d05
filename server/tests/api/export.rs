//! `ringside import` and `ringside export`.

use std::{io::Write, process::Stdio};

use ringside_protocol::Row;
use ringside_server::Config;
use serde_json::json;

use crate::{
    chains::snapshot,
    command::{output, ringside},
    imports::{conversation, gzip, log},
    support::*,
};

fn run(home: &Folder, arguments: &[&str]) -> Result<String, String> {
    output(ringside(home).args(arguments).args(["--data", "data"]))
}

#[tokio::test]
async fn json_lines_come_back_as_the_same_rows() {
    let home = Folder::new();
    let exported = run(&home, &["export", "demo", "--format", "jsonl"]).unwrap();
    let original: Vec<Row> = Client::open(&[]).await.rows().await;
    assert_eq!(Client::open(&[&home.write("out.jsonl", &exported)]).await.rows().await, original);
    let mut client = Client::open(&[]).await;
    client.import(exported.clone()).await;
    assert_eq!(client.rows().await, original);

    let printed = run(&home, &["import", "out.jsonl"]).unwrap();
    let (id, _title) = printed.split_once('\t').unwrap();
    assert_eq!(run(&home, &["export", id, "--format", "jsonl"]).unwrap(), exported);
}

#[test]
fn an_export_has_all_of_a_long_log_and_of_a_long_line() {
    let home = Folder::new();
    let huge = "é\"".repeat(2_200_000);
    home.write("big.jsonl", log(3) + &lines(&[assistant(&huge), user("last")]));
    let exported = run(&home, &["export", "big.jsonl", "--format", "jsonl"]).unwrap();
    let rows: Vec<serde_json::Value> =
        exported.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(rows.len() == 6 && rows[4]["text"] == huge && rows[5]["text"] == "last");
    assert!(!home.path().join("data").exists());
}

#[test]
fn markdown_keeps_titles_and_output_as_text() {
    let home = Folder::new();
    let prompt = with(user("<b>Fix</b> it"), json!({"timestamp": "2026-01-01T00:00:17.5Z"}));
    let bash = call("a", "Bash", json!({"command": "ls *"}));
    home.write("log.gz", gzip(lines(&[prompt, bash, result("a", "\x1B[1m```\n# no heading")])));
    let expected = "# \\<b\\>Fix\\</b\\> it\n\n## User · 2026-01-01T00:00:17Z\n\n```\n<b>Fix</b> it\n```\n\n\
        ### Bash ls \\*\n\n```bash\nls *\n```\n\n#### Result\n\n````\n```\n# no heading\n````\n";
    assert_eq!(run(&home, &["export", "log.gz"]).unwrap(), expected);
}

#[test]
fn a_message_neither_swallows_the_next_nor_reaches_the_terminal() {
    let home = Folder::new();
    for (reply, exported) in [
        ("\x1B]0;title\x07\x1B[31mred", "red"),
        ("````rust\n```\nlet", "````rust\n```\nlet\n````"),
        ("- a\n  ~~~\n  b", "- a\n  ~~~\n  b\n  ~~~"),
        ("```\nclosed\n```\n```inline``` code", "```\nclosed\n```\n```inline``` code"),
    ] {
        home.write("log.jsonl", lines(&[assistant(reply), user("next")]));
        let markdown = run(&home, &["export", "log.jsonl"]).unwrap();
        assert!(markdown.contains(&format!("\n\n{exported}\n\n## User")), "{markdown}");
    }
}

#[test]
fn a_chain_is_exported_without_its_overlap() {
    let home = Folder::new();
    snapshot(&home, "old", "t", &["one", "again"], Some("new"));
    snapshot(&home, "new", "t", &["again", "again", "two"], Some("old"));
    let exported = run(&home, &["export", "new.json"]).unwrap();
    let said: Vec<_> =
        exported.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert_eq!(said, ["one", "again", "again", "two"]);
}

#[test]
fn one_bad_file_fails_the_command_but_not_the_others() {
    let home = Folder::new();
    home.write("two.json", json!([conversation("A"), conversation("B")]).to_string());
    assert!(
        run(&home, &["import", "gone.json", "two.json"])
            .unwrap_err()
            .contains("gone.json does not exist")
    );
    assert_eq!(home.files().iter().filter(|name| name.ends_with(".manifest")).count(), 2);
    assert!(run(&home, &["export", "two.json"]).unwrap_err().contains("several transcripts"));
    assert!(
        run(&home, &["import", "two.json", "--user", "nobody"]).unwrap_err().contains("no user")
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_killed_import_leaves_the_store_whole() {
    let home = Folder::new();
    home.write("first.jsonl", log(3));
    run(&home, &["import", "first.jsonl"]).unwrap();
    let mut command = ringside(&home);
    let command = command.args(["import", "/dev/stdin", "--data", "data"]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let rows = lines(&[user("x".repeat(100_000))]).repeat(10);
    while home.files().iter().filter(|name| name.ends_with(".rows")).count() < 3 {
        child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let client =
        Client::new(Config { data: Some(home.path().join("data")), ..Config::default() }).await;
    assert_eq!(client.sessions().await.len(), 1);
    assert_eq!(texts(&client.rows().await), ["row 0", "row 1", "row 2"]);
}
