//! What users of a release rely on: the manual's examples, and the ids in their saved addresses.

use std::{fs, process::Command};

use sha2::{Digest, Sha256};

use crate::{
    command::{output, ringside},
    served::Served,
    support::*,
};

/// The fenced blocks of a language in a page of the manual.
fn examples(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("../docs/{page}.md")).unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(Into::into)
        .collect()
}

#[cfg(unix)]
#[test]
fn the_scripts_that_call_the_routes_work() {
    let home = Folder::new();
    let server = Served::start(&mut ringside(&home));
    let (_, token) = server.url.query_pairs().next().unwrap();
    let run = |page| {
        let script =
            examples(page, "sh").concat().replace("127.0.0.1:7464", server.url.authority());
        let mut bash = Command::new("bash");
        output(bash.args(["-ec", &script]).env("TOKEN", &*token).env("no_proxy", "*")).unwrap()
    };
    run("live");
    assert!(run("protocol").contains(r#""title":"Nightly run""#));
    let workspace = format!("sessions/{}", server.sessions()[0].id);
    assert_eq!(texts(&server.rows(&workspace)), ["Hello", "Hi"]);
}

#[tokio::test]
async fn the_events_and_the_stored_rows_that_it_shows_are_read() {
    let client = Client::open(&[]).await.with_workspace().await;
    let route = format!("sessions/{}/events", client.id);
    assert_eq!(client.ask("POST", &route, examples("agents", "json").concat()).await.status, 204);
    assert_eq!(texts(&client.rows().await), ["Hello", "Let me look.", "bash ls"]);

    let (client, _folder) = Client::of(examples("store", "json").concat()).await;
    assert_eq!(texts(&client.rows().await), ["List the files", "Bash ls"]);
}

#[test]
fn its_commands_are_understood() {
    let home = Folder::new();
    let scripts =
        ["formats", "hosting", "install"].map(|page| examples(page, "sh").concat()).concat();
    let commands: Vec<_> =
        scripts.lines().filter_map(|line| line.strip_prefix("ringside ")).collect();
    assert!(commands.len() >= 7, "{commands:?}");
    for command in commands {
        // An unknown argument is refused before the help is given, and nothing is run.
        let words = command.split(['#', '>']).next().unwrap().split_whitespace();
        output(ringside(&home).args(words).arg("--help")).unwrap();
    }
}

#[tokio::test]
async fn a_log_and_its_objects_keep_the_ids_that_the_first_release_gave_them() {
    let (client, folder) = Client::of("{\"role\":\"user\",\"content\":\"hello\"}\n").await;
    let path = dunce::canonicalize(folder.path().join("log.jsonl")).unwrap();
    let id = hex::encode(&Sha256::digest(path.as_os_str().as_encoded_bytes())[..8]);
    assert_eq!(client.id, id);
    assert_eq!(client.page("").await.object_id.as_str(), format!("{id}.b5344e-0"));
}
