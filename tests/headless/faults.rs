//! Failures and late answers keep the picture.

use std::fs;

use ringside_components::{
    access::Access,
    action::Action,
    fetch::{Answer, Request},
    host::Effect,
    live::Update,
};
use ringside_protocol::{ApiError, ErrorCode, LiveEvent, PageQuery};
use ringside_tests::{DESKTOP, Log, Rig};
use ringside_viewer::wire;
use serde_json::json;

use crate::{long_log, paging::walk};

#[test]
fn an_error_keeps_the_picture_and_waits_for_retry() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    let before = rig.state.clone();
    rig.key("[").frame();
    rig.fail();
    rig.settle();
    assert_eq!(rig.state.error.as_deref(), Some("The link is down."));
    assert_eq!(rig.state.rows, before.rows);
    assert_eq!(rig.state.controls["latest"], before.controls["latest"]);

    walk(&mut rig, -2000.0);
    assert_eq!(rig.state.stats.page_requests, 2, "nothing is retried unasked");
    let edge = rig.checkpoints()[0];
    rig.click("retry").settle();
    assert!(rig.state.error.is_none() && rig.checkpoints()[0] < edge);
}

#[test]
fn a_page_that_fails_after_the_reader_has_asked_for_another_place_is_no_error() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    rig.key("[").frame();
    rig.key("Home").frame();
    rig.fail();
    assert_eq!(rig.frame().error, None);
    rig.settle();
    assert_eq!(rig.checkpoints()[0], 1);
}

#[test]
fn an_answer_from_before_latest_changes_nothing() {
    let mut rig = Rig::open(&long_log(), DESKTOP);
    let tail = rig.state.clone();
    rig.wheel(-100.0).frame();
    rig.key("[").frame();
    rig.click("latest").frame();
    rig.settle();
    assert_eq!(rig.state.rows, tail.rows);
    assert_eq!(rig.state.stats.resident_rows, tail.stats.resident_rows);
}

#[test]
fn an_answer_from_before_a_switch_changes_nothing() {
    let other = Log::default().prompt("Another subject").text.clone();
    let mut rig = Rig::serving(&[("a.jsonl", &long_log().text), ("b.jsonl", &other)], DESKTOP);
    let mut entries = rig.viewer.mirror().into_controls();
    let entry = entries.find(|control| control.label.starts_with("Another subject")).unwrap();
    rig.key("[").frame();
    rig.click(&entry.name).frame();
    rig.answer();
    assert!(rig.frame().rows.is_empty());
    assert_eq!(rig.settle().rows[0].text, "Another subject");
    assert_eq!(rig.state.stats.row_entities, 1);
}

#[test]
fn a_half_written_last_line_is_no_error() {
    let mut log = Log::of_turns(3, 0);
    log.text += r#"{"type":"assistant","message":{"content":[{"type":"text","text":"Half a sen"#;
    let rig = Rig::open(&log, DESKTOP);
    assert_eq!(rig.state.rows, {
        let mut whole = Rig::open(&Log::of_turns(3, 0), DESKTOP).state.rows;
        whole
            .iter_mut()
            .for_each(|row| row.key.object_id = rig.state.rows[0].key.object_id.clone());
        whole
    });
    assert_eq!(rig.state.error, None);
}

#[test]
fn a_log_that_shrinks_or_is_replaced_stays_usable() {
    let shrunk = Log::of_turns(5, 22_000);
    let replaced = Log::default().prompt("A fresh start").clone();
    for (log, last) in [(shrunk, "checkpoint 5"), (replaced, "A fresh start")] {
        let mut rig = Rig::open(&long_log(), DESKTOP);
        fs::write(rig.backend.path("log.jsonl"), &log.text).unwrap();
        rig.key("[").settle();
        assert!(rig.shows(last) && rig.state.error.is_none());
    }
}

#[test]
fn a_bad_file_names_itself_and_its_cause_and_the_others_open() {
    let good = Log::default().prompt("Fine").text.clone();
    let mut rig = Rig::serving(&[("junk.jsonl", "\0\x01\x02"), ("good.jsonl", &good)], DESKTOP);
    assert!(rig.shows("Fine"));
    let mut entries = rig.viewer.mirror().into_controls();
    let junk = entries.find(|control| control.label.contains("junk")).unwrap();
    let error = rig.click(&junk.name).settle().error.clone().unwrap();
    assert!(error.contains("junk.jsonl") && error.contains("binary"), "{error}");
}

#[test]
fn an_address_that_names_nothing_leaves_the_viewer_usable() {
    let mut rig = Rig::open(&Log::of_turns(9, 0), DESKTOP);
    let (session, object) =
        (rig.state.session_id.clone().unwrap(), rig.state.rows[0].key.object_id.clone());
    for rest in [
        "object=gone&row=3".to_owned(),
        "row=minus".to_owned(),
        format!("object={object}&row=4294967295&section=4294967295&offset=4294967295&y=-1e30"),
        format!("object={object}&row=2&y=NaN"),
    ] {
        rig.viewer.go_to_address(&format!("#session={session}&{rest}"));
        rig.settle();
        assert!(!rig.state.rows.is_empty() && rig.state.error.is_none(), "{rest}");
    }
    rig.viewer.act(Action::Open("../../nowhere".into()));
    assert!(rig.settle().error.is_some());
}

#[test]
fn a_page_with_unsound_keys_is_refused() {
    let decode = |version: u32, keys: &[[u32; 2]]| {
        let row = |[start, end]: &[u32; 2]| json!({"rawStart": start, "rawEnd": end, "role": "from_the_future", "text": ""});
        let page = json!({
            "version": version, "objectId": "o", "rows": keys.iter().map(row).collect::<Vec<_>>(),
            "sourceRange": {"start": 1, "end": 5, "totalRows": 5},
            "mayRepeat": false, "historyComplete": false, "incomplete": true,
        });
        let request = Request::Page("s".into(), Default::default());
        wire::decode(&request, 200, page.to_string().as_bytes()).is_ok()
    };
    assert!(decode(1, &[[1, 2], [3, 5]]));
    assert!(!decode(2, &[[1, 2]]));
    for keys in [&[[0, 2]][..], &[[4, 6]], &[[2, 2]], &[[1, 3], [2, 4]], &[[3, 4], [1, 2]]] {
        assert!(!decode(1, keys), "{keys:?}");
    }
}

#[test]
fn failures_at_both_ends_do_not_take_turns_for_ever() {
    let mut log = Log::default();
    for _ in 0..150 {
        log.reply(&"A line.\n\n".repeat(4));
        for _ in 0..12 {
            log.tool("Bash", json!({"command": "true"}), "");
        }
    }
    let mut rig = Rig::open(&log, DESKTOP);
    rig.click_at(rig.in_control("archive", 0.5, 0.4)).settle();
    let requests = rig.state.stats.page_requests;
    rig.wheel(-50.0).frame();
    rig.wheel(50.0);
    for _ in 0..20 {
        rig.fail();
        rig.frame();
    }
    assert_eq!(rig.state.stats.page_requests, requests + 2);
}

/// Replaces the open log, and says so as its stream would.
fn replace_log(rig: &mut Rig, text: &str) {
    fs::write(rig.backend.path("log.jsonl"), text).unwrap();
    rig.emit(&LiveEvent::Replaced);
    rig.emit(&LiveEvent::Snapshot { page: rig.page(PageQuery::default()) });
    rig.settle();
}

#[test]
fn a_replaced_log_is_read_again_at_the_readers_place_and_everywhere_else() {
    let edited = long_log().text.replace("checkpoint", "Checkpoint");
    let edited = edited.replacen("Checkpoint", "checkpoint", 1);
    let mut rig = Rig::open(&long_log(), DESKTOP);
    rig.key("[").settle();
    let before = rig.state.clone();
    replace_log(&mut rig, &edited);
    assert!(rig.shows("Checkpoint") && !rig.shows("checkpoint"));
    assert_eq!((rig.moved_since(&before), rig.state.follow_latest), (0.0, false));
    rig.click("latest").settle();
    assert!(rig.shows("Checkpoint") && !rig.shows("checkpoint"));
}

#[test]
fn a_reader_past_the_end_of_a_replaced_log_is_left_with_its_rows() {
    let mut rig = Rig::open(&Log::of_turns(30, 0), DESKTOP);
    rig.wheel(-900.0).settle();
    replace_log(&mut rig, &Log::of_turns(2, 0).text);
    assert_eq!((rig.checkpoints().last(), &rig.state.error), (Some(&2), &None));
}

#[test]
fn a_deleted_log_says_so_until_it_is_back_and_is_not_cached() {
    let mut rig = Rig::open(&Log::of_turns(3, 0), DESKTOP);
    let rows = rig.state.rows.clone();
    let tell = |rig: &mut Rig, update| {
        let (ticket, _) = rig.stream.as_ref().unwrap();
        rig.viewer.deliver(*ticket, Ok(Answer::Update(update, String::new())));
        rig.settle();
    };
    tell(&mut rig, Update::Refused(ApiError::new(ErrorCode::NotFound, "No.")));
    assert!(rig.state.error.as_ref().unwrap().contains("deleted"));
    assert_eq!((&rig.state.rows, rig.viewer.tail_to_cache()), (&rows, None));
    tell(&mut rig, Update::Opened);
    assert_eq!(rig.state.error, None);
}

#[test]
fn a_browser_that_is_turned_away_keeps_nothing_and_asks_for_nothing() {
    let mut rig = Rig::open(&Log::of_turns(3, 0), DESKTOP);
    let address = rig.viewer.address().unwrap();
    rig.viewer.act(Action::SetAccess(Access::Refused("Open the address.".into())));
    rig.viewer.go_to_address(&address);
    rig.viewer.act(Action::RefreshList);
    rig.frame();
    assert!(rig.pending.is_empty() && rig.stream.is_none());
    assert_eq!(rig.state.error.as_deref(), Some("Open the address."));
    assert_eq!((rig.state.stats.resident_rows, rig.viewer.tail_to_cache()), (0, None));
    assert!(!rig.state.controls.keys().any(|name| name.starts_with("session:")));
    rig.click("retry").frame();
    assert_eq!(rig.viewer.take_effects(), [Effect::SignIn]);
}
