//! A bucket that fails now and then, and what else goes wrong around a write.

use std::{
    fs::File,
    time::{Duration, SystemTime},
};

use axum::http::StatusCode;
use ringside_protocol::{ErrorCode, SessionList};

use super::bucket::{Bucket, Fault};
use crate::{
    command::{output, ringside},
    imports::log,
    served::Served,
    support::*,
    updates::session,
    workspaces::said,
};

#[test]
fn an_import_outlasts_a_failure_of_each_of_its_requests() {
    for (status, lands) in [
        (StatusCode::INTERNAL_SERVER_ERROR, false),
        (StatusCode::SERVICE_UNAVAILABLE, false),
        (StatusCode::INTERNAL_SERVER_ERROR, true),
        (StatusCode::CONFLICT, false),
    ] {
        let (bucket, home) = (Bucket::start(), Folder::new());
        let run = |arguments: &[&str]| {
            bucket.contents().fault = Some(Fault::new(status, lands));
            output(bucket.ringside(&home).args(arguments)).unwrap()
        };
        let [first, second] = [600, 1200].map(|rows| {
            home.write("log.jsonl", session("s", 0..rows));
            run(&["import", "log.jsonl"])
        });
        assert_eq!(first, second);
        let exported = run(&["export", &first[..24], "--format", "jsonl"]);
        assert_eq!(exported.lines().count(), 1201, "{status} {lands}");
        assert_eq!(bucket.contents().keys_ending(".rows"), 4, "{status} {lands}");
        assert!(run(&["user", "add", "new"]).starts_with("new."));
    }
}

#[test]
fn a_write_that_is_retried_is_stored_once_and_a_page_is_not_retried() {
    let (bucket, home) = (Bucket::start(), Folder::new());
    let server = Served::start(&mut bucket.ringside(&home));
    let import = server.ask("POST", "imports", &log(1)).json::<SessionList>().sessions.remove(0).id;
    let workspace = server.create_workspace();
    server.rows(&workspace);
    for (status, lands) in [(StatusCode::BAD_GATEWAY, true), (StatusCode::CONFLICT, false)] {
        bucket.contents().fault = Some(Fault { spares_reads: true, ..Fault::new(status, lands) });
        let events = lines(&[said(1, status.as_str())]);
        assert_eq!(server.ask("POST", &format!("{workspace}/events"), &events).status, 204);
    }
    assert_eq!(texts(&server.rows(&workspace)), ["502", "409"]);

    bucket.contents().fault = Some(Fault::new(StatusCode::SERVICE_UNAVAILABLE, false));
    let page = || server.ask("GET", &format!("sessions/{import}/viewport"), "");
    // The manifest fails, and then the segment.
    page().refusal(ErrorCode::Unavailable);
    page().refusal(ErrorCode::Unavailable);
    assert_eq!(page().status, 200);
}

#[test]
fn a_failure_that_does_not_stop_an_import_is_logged() {
    let home = Folder::new();
    home.write("log.jsonl", log(1));
    home.write("data/v1/store", r#"{"ringside":1}"#);
    home.write("data/v1/owners/local/transcripts/a.manifest", "damaged");
    home.write("data/v1/owners/local/transcripts/a.title", "damaged");
    let output = ringside(&home).args(["import", "log.jsonl", "--data", "data"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && said.lines().count() == 1, "{said}");
    assert!(said.starts_with("ringside: The list leaves out v1/owners/local/transcripts/a.title."));
}

#[test]
fn temporary_files_that_a_kill_left_are_swept_and_one_in_use_is_not() {
    let home = Folder::new();
    home.write("log.jsonl", log(1));
    let import = || output(ringside(&home).args(["import", "log.jsonl", "--data", "."])).unwrap();
    let id = import()[..24].to_owned();
    let in_use = home.write("v1/users/new.user#1", "");
    let leave = || {
        let path = home.write("v1/owners/user-other/transcripts/a.title#1", "");
        let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
        File::options().write(true).open(&path).unwrap().set_modified(yesterday).unwrap();
        path
    };
    let left = leave();
    import();
    assert!(!left.exists());

    leave();
    let server = Served::start(ringside(&home).args(["--data", "."]));
    let is_swept = |_| {
        std::thread::sleep(Duration::from_millis(20));
        !left.exists()
    };
    assert!((0..1000).any(is_swept) && in_use.exists());

    // One among a transcript's segments goes with it, whatever its age.
    let batch = home.path().join("v1/owners/local/segments").read_dir().unwrap().next().unwrap();
    let among_segments = batch.unwrap().path().join("0000000001.rows#1");
    File::create(&among_segments).unwrap();
    assert_eq!(server.ask("DELETE", &format!("sessions/{id}"), "").status, 204);
    assert!(!among_segments.exists());
}
