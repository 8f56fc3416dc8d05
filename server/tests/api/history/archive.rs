//! Keeping sessions after their agent has deleted them.

use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use ringside_protocol::{ErrorCode, Expiring, Overview};

use super::*;
use crate::command::{output, ringside};

const LOG: &str = ".claude/projects/p/main.jsonl";

fn run(home: &Folder, arguments: &[&str]) -> Result<String, String> {
    output(ringside(home).args(arguments))
}

fn with_subagent() -> Folder {
    let home = Folder::new();
    write_main(&home, &[&[user("Go"), response("r", 1000, 10)][..], &delegation("s")].concat());
    write_subagent(&home, "s", &[assistant("Seen")]);
    home.write(".claude/projects/p/main/tool-results/long.txt", "Long output");
    home
}

fn clean_up(home: &Folder) {
    fs::remove_dir_all(home.path().join(".claude/projects/p")).unwrap();
}

fn packs(home: &Folder) -> usize {
    home.files().iter().filter(|name| name.contains(".zst")).count()
}

#[tokio::test]
async fn a_second_run_copies_only_what_is_new_and_a_cut_log_replaces_nothing() {
    let (home, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let turn = |_| user((0..30_000).map(|_| random.lowercase()).collect::<String>());
    let first = lines(&(0..300).map(turn).collect::<Vec<_>>());
    let whole = first.clone() + &lines(&[user("More")]);
    for (log, report) in [
        (&*first, "copied: 1 (9.02 MB)"),
        (&whole, "copied: 1 (59 B)"),
        (&whole[whole.len() - 59..], "copied: 1 (59 B)"),
    ] {
        home.write(LOG, log);
        assert!(run(&home, &["archive"]).unwrap().contains(report), "{report}");
        assert_eq!(run(&home, &["archive"]).unwrap(), "Sessions copied: 0 (0 B). Unchanged: 1.\n");
    }
    let id = Client::at_home(home.path()).await.id;
    assert!(run(&home, &["restore", &id]).unwrap_err().contains("left as it is"));
    clean_up(&home);
    assert_eq!(Client::at_home(home.path()).await.rows().await.len(), 301);
    run(&home, &["restore", &id]).unwrap();
    assert!(fs::read_to_string(home.path().join(LOG)).unwrap() == whole);
}

#[tokio::test]
async fn a_star_keeps_a_session_with_its_subagents_and_side_files() {
    let home = with_subagent();
    let client = Client::at_home(home.path()).await;
    let (page, files) = (client.page("").await, home.files());
    assert_eq!(packs(&home), 0);
    client
        .ask("PATCH", &format!("sessions/{}", client.id), r#"{"starred": true}"#)
        .await
        .json::<SessionSummary>();
    clean_up(&home);

    let [summary] = &client.sessions().await[..] else { panic!() };
    assert!(summary.archived && summary.starred);
    assert_eq!(client.page("").await.rows, page.rows);
    assert_eq!(
        (client.snippets("Seen").await.len(), client.usage("").await.total.input_tokens),
        (1, 1000)
    );
    let restored = run(&home, &["restore", &client.id]).unwrap();
    assert_eq!(restored.lines().count(), 3, "{restored}");
    assert!(files.iter().all(|file| home.files().contains(file)));
    assert!(client.sessions().await.iter().map(|it| it.archived).eq([false]));
}

#[tokio::test]
async fn a_deleted_session_leaves_nothing_and_is_not_copied_again() {
    let home = with_subagent();
    run(&home, &["archive"]).unwrap();
    let client = Client::at_home(home.path()).await;
    assert_eq!(client.ask("DELETE", &format!("sessions/{}", client.id), ()).await.status, 204);
    run(&home, &["archive"]).unwrap();
    assert_eq!(packs(&home), 0);
    clean_up(&home);
    assert!(client.sessions().await.is_empty());
    client.route("viewport").await.refusal(ErrorCode::NotFound);
}

#[tokio::test]
async fn a_log_that_its_agent_moves_is_listed_once() {
    let (home, id) = (Folder::new(), "01a2ae03-ee14-7f40-b144-18de3ebbae05");
    let log = lines(&[
        json!({"type": "session_meta", "payload": {"id": id}}),
        json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": "Hello"}}),
    ]);
    for folder in ["sessions", "archived_sessions"] {
        let path =
            home.write(&format!(".codex/{folder}/rollout-2026-03-02T12-00-00-{id}.jsonl"), &log);
        assert_eq!(Client::at_home(home.path()).await.sessions().await.len(), 1);
        run(&home, &["archive"]).unwrap();
        fs::remove_file(path).unwrap();
    }
    assert_eq!(Client::at_home(home.path()).await.titles("").await, ["Hello"]);
}

#[tokio::test]
async fn a_copy_is_listed_beside_another_agents_session_of_the_same_name() {
    let home = Folder::new();
    let own = json!({"type": "user", "sessionId": "abc", "message": {"content": "Kept"}});
    let other = json!({"role": "user", "message": {"content": [{"type": "text", "text": "Live"}]}});
    home.write(".claude/projects/p/abc.jsonl", lines(&[own]));
    home.write(".cursor/projects/p/agent-transcripts/abc/abc.jsonl", lines(&[other]));
    run(&home, &["archive"]).unwrap();
    clean_up(&home);
    let mut titles = Client::at_home(home.path()).await.titles("").await;
    titles.sort();
    assert_eq!(titles, ["Kept", "Live"]);
}

#[tokio::test]
async fn home_warns_by_the_agents_setting_until_it_is_answered() {
    let home = with_subagent();
    let age = SystemTime::now() - Duration::from_hours(25 * 24);
    File::options().write(true).open(home.path().join(LOG)).unwrap().set_modified(age).unwrap();
    let client = Client::at_home(home.path()).await;
    let expiring = async || client.get("overview").await.json::<Overview>().expiring;
    home.write(".claude/settings.json", r#"{"cleanupPeriodDays": 365}"#);
    assert_eq!(expiring().await, None);
    home.write(".claude/settings.json", "{}");
    assert_eq!(
        expiring().await,
        Some(Expiring { agent: "claude-code".into(), days: 30, sessions: 1 })
    );

    assert_eq!(client.ask("POST", "archive", r#"{"keepCurrent": true}"#).await.status, 204);
    assert_eq!(expiring().await, None);
    for _ in (0..600).take_while(|_| packs(&home) < 2) {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_eq!(packs(&home), 2);
}

#[tokio::test]
async fn a_late_side_file_is_copied_and_an_emptied_log_is_read_from_its_copy() {
    let home = with_subagent();
    run(&home, &["archive"]).unwrap();
    home.write(".claude/projects/p/main/tool-results/late.txt", "Late");
    assert!(run(&home, &["archive"]).unwrap().starts_with("Sessions copied: 1 (4 B)"));
    home.write(LOG, "");
    assert_eq!(Client::at_home(home.path()).await.titles("").await, ["Go"]);
}
