//! `ringside list` and `ringside search`.

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use ringside_protocol::{HistoryHit, SessionSummary};
use serde::de::DeserializeOwned;

use super::session;
use crate::{
    command::{output, ringside},
    support::*,
};

fn home() -> Folder {
    let home = Folder::new();
    let shop = [user("Plant a pear"), assistant("A pear\x1B]0;x\x07 grows"), user("Thanks")];
    home.write(".claude/projects/a/a.jsonl", session("/code/my shop", 2, &shop));
    home.write(".claude/projects/b/b.jsonl", session("/code/farm", 1, &[user("No pears here")]));
    home
}

fn json_lines<T: DeserializeOwned>(command: &mut Command) -> Vec<T> {
    let printed = output(command.arg("--json")).unwrap();
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn list_prints_a_table_or_a_summary_a_line() {
    let home = home();
    let table = output(ringside(&home).env("TZ", "UTC").arg("list")).unwrap();
    let cells = |line: &str| {
        line.split("  ")
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .skip(1)
            .collect::<Vec<_>>()
            .join("|")
    };
    assert_eq!(
        table.lines().map(cells).collect::<Vec<_>>(),
        [
            "WHEN|AGENT|PROJECT|BRANCH|PROMPTS|TITLE",
            "2026-03-02 12:00|claude-code|my shop|main|2|Plant a pear",
            "2026-03-01 12:00|claude-code|farm|main|1|No pears here",
        ]
    );
    let listed: Vec<SessionSummary> =
        json_lines(ringside(&home).args(["list", "pear", "project:my shop"]));
    assert!(matches!(&listed[..], [it] if it.cwd.as_deref() == Some("/code/my shop")));
}

#[test]
fn search_prints_hits_as_text_and_tells_by_its_status_whether_there_are_any() {
    let home = home();
    let table = output(ringside(&home).args(["search", "pear"])).unwrap();
    assert!(
        table.contains("user       No pears here") && !table.contains(['\x1B', '\x07']),
        "{table}"
    );
    let hits: Vec<HistoryHit> =
        json_lines(ringside(&home).args(["search", "-n", "2", "pear", "role:user"]));
    assert!(hits.iter().map(|hit| &hit.snippet).eq(["Plant a pear", "No pears here"]));
    for (arguments, status) in [(&["medlar"][..], 1), (&["--regex", "("], 2)] {
        let ended = ringside(&home).args(["search", "--json"]).args(arguments).output().unwrap();
        assert_eq!((ended.status.code(), ended.stdout.len()), (Some(status), 0));
    }
}

fn many_sessions() -> Folder {
    let home = Folder::new();
    for number in 0..150 {
        let said: Vec<_> = (0..40).map(|row| user(format!("word{number}x{row}y"))).collect();
        home.write(&format!(".claude/projects/p/{number}.jsonl"), session("/p", 1, &said));
    }
    home
}

#[test]
fn a_command_that_is_killed_while_it_fills_the_cache_spoils_no_search() {
    let (home, mut random) = (many_sessions(), fastrand::Rng::with_seed(13));
    for _ in 0..8 {
        let mut listing = ringside(&home).arg("list").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(random.u64(..150)));
        listing.kill().unwrap();
        listing.wait().unwrap();
        let hits: Vec<HistoryHit> = json_lines(ringside(&home).args(["search", "x17y"]));
        assert_eq!(hits.len(), 150);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_under_the_cache_costs_no_answer() {
    let home = many_sessions();
    let limited = |arguments: &[&str]| {
        let mut shell = Command::new("sh");
        shell.env_clear().env("HOME", home.path());
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$0" "$@""#]);
        shell.arg(env!("CARGO_BIN_EXE_ringside")).args(arguments);
        shell
    };
    let listed: Vec<SessionSummary> = json_lines(&mut limited(&["list"]));
    assert!(listed.len() == 150 && listed.iter().all(|it| it.prompts == Some(40)));
    assert_eq!(json_lines::<HistoryHit>(&mut limited(&["search", "x17y"])).len(), 150);
}
