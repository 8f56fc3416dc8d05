//! Snapshot chains, whose objects may overlap and are known only through `prev`.

use std::ops::RangeInclusive;

use ringside_protocol::limits::{VISITED_OBJECTS, WINDOW_ROWS};
use ringside_tests::{DESKTOP, Rig};
use serde_json::json;

use crate::paging::walk;

const BOUNDARY: &str = "Earlier stored snapshot; some rows may repeat";

/// Opens snapshots, newest first, of checkpoints with these numbers. The last one names `root_prev`.
fn open(snapshots: &[RangeInclusive<usize>], root_prev: Option<&str>) -> Rig {
    let file = |(index, numbers): (usize, &RangeInclusive<usize>)| {
        let message =
            |n| json!({"id": format!("m{n}"), "role": "user", "text": format!("checkpoint {n}")});
        let next = format!("s{}", index + 1);
        let prev = if index + 1 < snapshots.len() { Some(next.as_str()) } else { root_prev };
        let messages: Vec<_> = numbers.clone().map(message).collect();
        (
            format!("s{index}.json"),
            json!({"id": "talk", "messages": messages, "prev": prev}).to_string(),
        )
    };
    let files: Vec<_> = snapshots.iter().enumerate().map(file).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    Rig::serving(&files, DESKTOP)
}

#[test]
fn repeats_are_dropped_and_the_crossing_is_marked() {
    let mut rig = open(&[3..=4, 1..=3], None);
    assert_eq!(rig.state.stats.page_requests, 1, "a chain is not walked to fill the screen");
    let before = rig.state.clone();
    rig.wheel(-50.0).settle();
    let texts: Vec<_> = rig.state.rows.iter().map(|row| row.text.as_str()).collect();
    assert_eq!(texts, ["checkpoint 1", "checkpoint 2", BOUNDARY, "checkpoint 3", "checkpoint 4"]);
    assert_eq!(rig.moved_since(&before), 0.0);
    assert!(!rig.state.controls.contains_key("archive"));
}

#[test]
fn a_page_of_nothing_new_waits_for_the_next_action() {
    let mut rig = open(&[2..=3, 2..=3, 3..=3, 1..=2], None);
    for (requests, first) in [(2, 2), (3, 2), (4, 1)] {
        rig.click("earlier").settle();
        assert_eq!((rig.state.stats.page_requests, rig.checkpoints()[0]), (requests, first));
    }
    assert_eq!(rig.state.rows.iter().filter(|row| row.text == BOUNDARY).count(), 1);
}

#[test]
fn newer_returns_through_the_visited_snapshots() {
    let snapshots: Vec<_> = (0..5).rev().map(|n| n * 500 + 1..=n * 500 + 520).collect();
    let mut rig = open(&snapshots, None);
    assert_eq!(walk(&mut rig, -680.0), (1..=2520).rev().collect::<Vec<_>>());
    assert_eq!(rig.state.stats.row_entities, WINDOW_ROWS);
    assert_eq!(walk(&mut rig, 680.0), (1..=2520).collect::<Vec<_>>());
    assert!(rig.state.follow_latest);
}

#[test]
fn a_loop_or_a_missing_link_is_refused_with_the_picture_kept() {
    for (root_prev, cause) in [("s1", "loops"), ("gone", "gone")] {
        let mut rig = open(&[3..=3, 2..=2, 1..=1], Some(root_prev));
        rig.click("earlier").settle();
        let before = rig.click("earlier").settle().clone();
        let error = rig.click("earlier").settle().error.clone().unwrap();
        assert!(error.contains(cause), "{error}");
        assert_eq!(rig.state.rows, before.rows);
    }
}

#[test]
fn the_step_after_the_last_allowed_one_is_refused() {
    let snapshots: Vec<_> = (1..=VISITED_OBJECTS + 5).rev().map(|n| n..=n).collect();
    let mut rig = open(&snapshots, None);
    for step in 1..=VISITED_OBJECTS {
        rig.wheel(-500.0).settle();
        assert_eq!(rig.state.error, None, "at step {step}");
    }
    assert!(rig.wheel(-500.0).settle().error.as_ref().unwrap().contains("256"));
    assert_eq!(rig.checkpoints()[0], 5);
}
