//! The checks that the fuzz targets make, on fixtures and on what fuzzing has found.

#[path = "../../agents/tests/agents/events.rs"]
mod conversations;

use std::{env, fs, panic, path::Path, thread};

use fastrand::Rng;
use ringside_server::invariants::{check_answers, check_events, check_file};
use serde_json::json;

use crate::{support::*, workspaces::busy_run};

const FIXTURE_BYTES: usize = 16 << 10;

/// `fuzz/run` sets `RINGSIDE_CORPUS`, to start from what the tests read.
fn offer_as_seed(target: &str, input: &[u8]) {
    if let Some(corpus) = env::var_os("RINGSIDE_CORPUS") {
        let name = format!("fixture-{}", input.len());
        fs::write(Path::new(&corpus).join(target).join(name), input).unwrap();
    }
}

/// Checks `input` with a few of its strings swapped for others, or cut. `RINGSIDE_MUTANTS` asks for more.
fn check_mutants(input: &[u8], check: fn(&[u8]) -> usize) {
    let odd: [&[u8]; 8] = [b"", b" ", b"\n", b"\0", b"\xFF", br"\ud83d", br"\u001b[1m", br"\n"];
    let parts: Vec<_> = input.split(|&byte| byte == b'"').collect();
    for seed in 0..env::var("RINGSIDE_MUTANTS").map_or(2, |seeds| seeds.parse().unwrap()) {
        let (mut rng, mut mutant) = (Rng::with_seed(seed), parts.clone());
        for _ in 0..rng.usize(1..8) {
            let (at, other) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
            mutant[at] = match rng.u8(..8) {
                0 => odd[rng.usize(..odd.len())],
                1 => &parts[at][..rng.usize(..=parts[at].len())],
                // Every second part is a string, and the others are the punctuation between.
                _ => parts.get(other - other % 2 + at % 2).unwrap_or(&parts[at]),
            };
        }
        let mutant = mutant.join(&b'"');
        assert!(panic::catch_unwind(|| check(&mutant)).is_ok(), "{}", mutant.escape_ascii());
    }
}

/// Every small file that a test serves comes through here, so that each format is checked.
pub fn check_fixture(file: &[u8]) {
    if file.len() <= FIXTURE_BYTES {
        offer_as_seed("files", file);
        offer_as_seed("answers", &[b"role:user the\n", file].concat());
        // The check blocks, which the thread of an async test must not.
        thread::scope(|scope| {
            scope.spawn(|| check_file(file));
            scope.spawn(|| check_mutants(file, check_file));
        });
    }
}

#[test]
fn the_demo_reads_the_same_in_every_way() {
    assert!(check_file(include_bytes!("../../../assets/demo/rate-limiter.jsonl")) > 20);
    assert!(check_events(include_bytes!("../../../assets/demo/two-agents.jsonl")) > 5);
}

#[test]
fn a_record_that_follows_damage_on_its_line_counts_for_later_slices_too() {
    let log = r#"{"type":"user","message":{"role":"user","content":"Go."}}
{"type":"queue-operation","operation":"popA{"type":"queue-operation","operation":"enqueue","content":"Hurry."}
{"type":"queue-operation","operation":"remove","content":null}
"#;
    // The size of the slices follows from that of the file.
    for padding in (0..241).step_by(40) {
        assert_eq!(check_file((log.to_owned() + &"\n".repeat(padding)).as_bytes()), 3);
    }
}

#[test]
fn any_query_about_the_demo_is_answered_or_refused() {
    let demo = include_str!("../../../assets/demo/rate-limiter.jsonl");
    for query in ["bucket", r#"file:"a ""b" since:1x (["#] {
        let input = format!("{query}\n{demo}");
        assert!(check_answers(input.as_bytes()) > 8, "{query}");
        check_mutants(input.as_bytes(), check_answers);
    }
}

#[test]
fn every_protocol_shows_the_same_live_followed_and_recovered() {
    use conversations::*;
    for events in [opencode(), realtime(false), realtime(true), acp(), plain()] {
        let capture = lines(json!(events).as_array().unwrap());
        offer_as_seed("events", capture.as_bytes());
        assert!(check_events(capture.as_bytes()) > 3);
        check_mutants(capture.as_bytes(), check_events);
    }
    for seed in 0..10 {
        assert!(check_events(lines(&busy_run(seed, 60, 0)).as_bytes()) > 3, "seed {seed}");
    }
}
