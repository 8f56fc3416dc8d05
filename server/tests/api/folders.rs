//! All that a folder holds is imported or served with its links, or else named.

use std::{io, os::unix::fs::symlink, process::Stdio};

use ringside_protocol::{SessionList, SessionSummary};
use serde_json::json;

use crate::{
    command::ringside,
    imports::gzip,
    served::Served,
    support::*,
    updates::{chat, delete, serve, session},
};

const PARENT: &str = "00000000-0000-7000-8000-000000000001";

/// Whether it succeeded, the titles that it printed, and what it said besides.
fn import(home: &Folder, path: &str) -> (bool, Vec<String>, String) {
    let output = ringside(home).args(["import", path, "--data", "."]).output().unwrap();
    let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let title = |line: &str| line.split_once('\t').unwrap().1.to_owned();
    let mut titles: Vec<_> = printed.lines().map(title).collect();
    titles.sort();
    (output.status.success(), titles, said)
}

/// The list of a server on `path`, and what it said at its start.
fn list(home: &Folder, path: &str) -> (Vec<SessionSummary>, String) {
    let mut server = Served::start(ringside(home).arg(path).stderr(Stdio::piped()));
    let listed = server.sessions();
    server.process.0.kill().unwrap();
    (listed, io::read_to_string(server.process.0.stderr.take().unwrap()).unwrap())
}

fn calling_log(session: &str) -> String {
    let answer = with(result("a", "ok"), json!({"toolUseResult": {"agentId": "7"}}));
    let records = [user(format!("In {session}")), call("a", "Task", json!({})), answer];
    lines(&records.map(|record| with(record, json!({"sessionId": session}))))
}

fn subagent_log(session: &str) -> String {
    let own = json!({"isSidechain": true, "agentId": "7", "sessionId": session});
    lines(&[with(user(format!("For {session}")), own)])
}

/// Follows the link from a session's call to its subagent, and back.
async fn check_links(client: &mut Client, session: &str) {
    let parent = client.sessions().await.into_iter().find(|it| it.title == format!("In {session}"));
    let parent = parent.unwrap().id;
    client.id = parent.to_string();
    client.id = client.rows().await[1].calls[0].subagent.as_ref().unwrap().to_string();
    assert_eq!(texts(&client.rows().await), [format!("For {session}")]);
    let summary: SessionSummary = client.get(&format!("sessions/{}", client.id)).await.json();
    assert_eq!(summary.parent, Some(parent));
}

#[tokio::test]
async fn subagents_are_imported_with_their_session_and_reached_through_its_call() {
    for place in
        ["one/subagents/agent-7.jsonl", "one/subagents/workflows/w/agent-7.jsonl", "agent-7.jsonl"]
    {
        let home = Folder::new();
        home.write("logs/p/one.jsonl", calling_log("one"));
        home.write(&format!("logs/p/{place}"), subagent_log("one"));
        home.write("logs/p/one/subagents/journal.jsonl", "{\"step\":1}\n");
        home.write("logs/p/two.jsonl", calling_log("two"));
        home.write("logs/p/agent-7-again.jsonl", subagent_log("two"));
        let (succeeded, titles, _) = import(&home, "logs/p/one.jsonl");
        assert!(succeeded && titles == ["For one", "In one"], "{place} {titles:?}");
        let (succeeded, titles, _) = import(&home, "logs");
        assert!(succeeded && titles == ["For one", "For two", "In one", "In two"], "{titles:?}");

        let mut client = Client::in_store(&home).await;
        assert_eq!(client.sessions().await.len(), 2);
        check_links(&mut client, "one").await;
        check_links(&mut client, "two").await;
        // Without the call that led to it, a subagent is listed.
        delete(&client, &client.sessions().await[0].id).await;
        assert!(client.sessions().await.iter().any(|it| it.title.starts_with("For ")));
    }
}

#[tokio::test]
async fn a_log_without_an_id_is_linked_by_the_name_of_its_file() {
    let home = Folder::new();
    home.write("logs/one.jsonl", calling_log("one").replace("sessionId", "other"));
    home.write("logs/one/subagents/agent-7.jsonl", subagent_log("one"));
    assert!(import(&home, "logs").0);
    check_links(&mut Client::in_store(&home).await, "one").await;
}

#[tokio::test]
async fn a_served_log_that_had_to_be_imported_keeps_its_subagents() {
    let (folder, data) = (Folder::new(), Folder::new());
    folder.write("one.jsonl.gz", gzip(calling_log("one")));
    folder.write("one/subagents/agent-7.jsonl", subagent_log("one"));
    folder.write("two.jsonl.gz", gzip(calling_log("two")));
    folder.write("two/subagents/agent-7.jsonl.gz", gzip(subagent_log("two")));
    folder.write("gone/subagents/agent-8.jsonl", subagent_log("gone"));
    let mut client = serve(&data, folder.path()).await;
    let mut titles: Vec<_> = client.sessions().await.into_iter().map(|it| it.title).collect();
    titles.sort();
    assert_eq!(titles, ["For gone", "In one", "In two"]);
    check_links(&mut client, "one").await;
    check_links(&mut client, "two").await;
}

#[tokio::test]
async fn a_fork_is_linked_to_its_parent_whichever_is_imported_first() {
    let rollout = |meta, text| {
        let said = json!({"type": "message", "role": "user", "content": text});
        lines(&[
            json!({"type": "session_meta", "payload": meta}),
            json!({"type": "response_item", "payload": said}),
        ])
    };
    let home = Folder::new();
    home.write("fork.jsonl", rollout(json!({"id": "f", "forked_from_id": PARENT}), "Fork"));
    home.write("parent.jsonl", rollout(json!({"id": PARENT}), "Parent"));
    assert!(import(&home, "fork.jsonl").0 && import(&home, "parent.jsonl").0);
    let client = Client::in_store(&home).await;
    let mut listed = client.sessions().await;
    listed.sort_by(|a, b| a.title.cmp(&b.title));
    assert_eq!(listed[0].parent.as_ref(), Some(&listed[1].id));
    assert_eq!(
        client.get(&format!("sessions/{}", listed[0].id)).await.json::<SessionSummary>(),
        listed[0]
    );
}

#[test]
fn links_to_folders_are_followed_once_and_never_back_up() {
    let home = Folder::new();
    home.write("logs/real/a.jsonl", session("a", [1]));
    home.write("elsewhere/b.jsonl", session("b", [2]));
    home.write("private/c.jsonl", session("c", [3]));
    for (target, link) in [
        ("../elsewhere", "logs/linked"),
        ("../elsewhere", "logs/linked-again"),
        ("real", "logs/also-real"),
        ("../logs", "elsewhere/loop"),
        ("..", "logs/up"),
    ] {
        symlink(target, home.path().join(link)).unwrap();
    }
    let (listed, _) = list(&home, "logs");
    assert_eq!(listed.len(), 2);
    assert!(listed.iter().any(|it| it.id == list(&home, "elsewhere/b.jsonl").0[0].id));
    let (succeeded, titles, said) = import(&home, "logs");
    assert!(
        succeeded && titles == ["row 1", "row 2"] && said.contains("logs/up leads back up"),
        "{said}"
    );
}

#[test]
fn whatever_is_left_out_is_named_and_fails_an_import_if_it_may_be_a_transcript() {
    let export = |other| json!([chat("a", "Read", &["a 1"]), other]).to_string();
    let (empty, unknown) = (export(chat("b", "Mute", &[])), export(json!({"title": "Odd"})));
    let envelopes = json!([{"messages": [{"role": "user", "text": "a"}]}, {"messages": []}]);
    for (name, content, named, is_loss) in [
        ("user.json", r#"{"plan": "free"}"#, "user.json is in no format", false),
        ("notes.txt", "Dear diary", "passed over by name: notes.txt", false),
        ("node_modules/a.jsonl", "", "passed over by name: node_modules", false),
        ("empty.jsonl", "", "empty.jsonl is empty", false),
        ("other.jsonl", "{\"a\":1}\n", "other.jsonl is in no format", true),
        ("wide.json", "{\0}\0", "UTF-16 with no byte order mark", true),
        ("1/2/3/4/5/6/7/8/a.jsonl", "", "7/8 lies 8 folders deep", true),
        ("export.json", &empty, "conversation 2, “Mute”, holds no readable message", true),
        ("export.json", &unknown, "conversation 2, “Odd”, holds no readable message", true),
        ("set.json", &envelopes.to_string(), "conversation 2 holds no readable message", true),
        ("unmounted", "link", "unmounted cannot be read", true),
        ("moved.jsonl", "link", "moved.jsonl cannot be read", true),
    ] {
        let home = Folder::new();
        home.write("logs/good.jsonl", session("s", [1]));
        match content {
            "link" => symlink("nowhere", home.path().join("logs").join(name)).unwrap(),
            _ => _ = home.write(&format!("logs/{name}"), content),
        }
        // The second time, receipts stand in for the files.
        for _ in 0..2 {
            let (succeeded, titles, said) = import(&home, "logs");
            assert!(said.contains(named) && succeeded != is_loss, "{name}: {said}");
            assert!(titles.contains(&"row 1".into()));
            let (_, said) = list(&home, "logs");
            assert!(said.contains(named), "{name}: {said}");
        }
    }
}

#[test]
fn a_folder_that_may_not_be_read_is_named_and_listed() {
    use std::{
        fs::{self, Permissions},
        os::unix::{
            fs::{MetadataExt, PermissionsExt},
            process::CommandExt,
        },
    };
    let home = Folder::new();
    home.write("logs/good.jsonl", session("s", [1]));
    home.write("logs/locked/a.jsonl", session("a", [2]));
    let allow = |path: &str, mode| {
        fs::set_permissions(home.path().join(path), Permissions::from_mode(mode)).unwrap();
    };
    // Root may read anything, so then another user runs a copy that it can reach.
    let is_root = home.path().metadata().unwrap().uid() == 0;
    let copy = home.path().join("ringside");
    if is_root {
        let copied = std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_ringside"))
            .arg(&copy)
            .status();
        assert!(copied.unwrap().success());
        allow("", 0o777);
    }
    let command = || {
        let mut command = if is_root { std::process::Command::new(&copy) } else { ringside(&home) };
        if is_root {
            command.env_clear().env("HOME", home.path()).current_dir(home.path()).uid(65534);
        }
        command
    };
    allow("logs/locked", 0);
    let output = command().args(["import", "logs"]).output().unwrap();
    let listed = Served::start(command().arg("logs").stderr(Stdio::null())).sessions();
    allow("logs/locked", 0o700);
    let named = "locked cannot be read: Permission denied";
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(named));
    assert!(listed.iter().filter_map(|it| it.problem.as_ref()).any(|it| it.contains(named)));
}

#[tokio::test]
async fn an_upload_names_the_conversations_that_it_skipped() {
    let client = Client::open(&[]).await;
    let export = json!([chat("a", "Mute", &[]), chat("b", "Read", &["a 1"])]).to_string();
    let list: SessionList = client.ask("POST", "imports?name=export.json", export).await.json();
    let [read, skipped] = list.sessions.try_into().unwrap();
    assert!(read.title == "Read" && skipped.problem.unwrap().contains("“Mute”"));
}
