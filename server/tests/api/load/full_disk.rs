//! A real disk that fills up: a small one, which only the server can see. The store's own tests do
//! the same with a backend that says it is full, wherever this cannot run.

use std::{
    fs,
    io::{self, Write},
    iter,
    process::Command,
};

use ringside_protocol::{ErrorCode, SessionList};

use crate::{command::output, served::Served, support::*, workspaces::said};

/// Runs its arguments with 3 MiB of memory mounted at `disk`. That takes no privilege.
fn on_small_disk(disk: &Folder) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c"]);
    command.arg(r#"mount -t tmpfs -o size=3m tmpfs "$0" && exec "$@""#).arg(disk.path());
    command
}

#[tokio::test]
async fn a_full_disk_refuses_writes_keeps_reading_and_loses_nothing() {
    let disk = Folder::new();
    if !on_small_disk(&disk).arg("true").output().is_ok_and(|it| it.status.success()) {
        let notice = "NOT RUN: the test of a real full disk needs `unshare` and user namespaces.";
        assert!(!std::env::var("CI").is_ok_and(|value| value == "true"), "{notice}");
        // Written directly, because the test harness hides what `eprintln!` prints.
        return writeln!(io::stderr(), "\n{notice}").unwrap();
    }
    let arguments = [env!("CARGO_BIN_EXE_ringside"), "--demo", "--data"];
    let server = Served::start(on_small_disk(&disk).args(arguments).arg(disk.path()));
    let inside = server.proc(&format!("root{}", disk.path().display()));
    let files = || walkdir::WalkDir::new(&inside).into_iter().count();
    let is_full = |reply: Reply| reply.refusal(ErrorCode::Unavailable).contains("No space left");
    let workspace = server.create_workspace();
    let post =
        |text: &str| server.ask("POST", &format!("{workspace}/events"), &lines(&[said(1, text)]));

    // An endless log fills the disk, and gives the room back.
    let (before, line) = (files(), lines(&[user("x".repeat(100_000))]));
    assert!(is_full(server.send("POST", "imports", iter::repeat(&line))));
    assert!(files() <= before + 1, "only the folder for segments may be left");

    let ballast = inside.join("ballast");
    fs::write(&ballast, vec![1; 2900 << 10]).unwrap();
    let attempts = (0..60).map(|n| format!("{n} {}", "x".repeat(n % 7 * 3000)));
    let mut acknowledged = Vec::new();
    for text in attempts {
        match post(&text) {
            Reply { status: 204, .. } => acknowledged.push(text),
            refusal => assert!(is_full(refusal)),
        }
    }
    assert!((5..55).contains(&acknowledged.len()), "{}", acknowledged.len());
    fs::write(inside.join("crumbs"), vec![1; 1 << 20]).unwrap_err();
    assert!(is_full(server.ask("POST", "sessions", "{}")));
    assert!(is_full(server.ask("PATCH", &workspace, r#"{"title":"Lost"}"#)));
    assert!(is_full(server.ask("POST", &format!("{workspace}/steer"), r#"{"command":"pause"}"#)));
    assert!(texts(&server.rows(&workspace)) == acknowledged);

    fs::remove_file(ballast).unwrap();
    assert_eq!(post("with room").status, 204);
    acknowledged.push("with room".into());
    assert_eq!(server.ask("POST", "imports", &line).json::<SessionList>().sessions.len(), 1);

    let copy = Folder::new();
    output(Command::new("cp").arg("-R").arg(inside.join("v1")).arg(copy.path())).unwrap();
    let mut restarted = Client::in_store(&copy).await;
    assert_eq!(restarted.sessions().await.len(), 2);
    restarted.id = workspace.replace("sessions/", "");
    assert!(texts(&restarted.rows().await) == acknowledged);
}
