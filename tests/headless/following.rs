//! Live transcripts. The pages are the real server's; each test decides what the stream says when.

use std::fs;

use ringside_components::{
    action::Action,
    fetch::Request,
    input::PointerPhase::{Down, Move},
};
use ringside_protocol::{Delta, LiveEvent, Page, PageQuery, limits::WINDOW_ROWS};
use ringside_tests::{Backend, DESKTOP, Log, Rig};
use serde_json::json;

use crate::{long_log, paging::walk};

/// A log that grows under an open viewer.
pub struct Growing {
    pub rig: Rig,
    log: Log,
    /// The last page that the stream has covered.
    tail: Page,
}

impl Growing {
    pub fn open(log: Log) -> Self {
        let rig = Rig::open(&log, DESKTOP);
        Self { tail: rig.page(PageQuery::default()), rig, log }
    }

    fn write(&mut self, grow: impl FnOnce(&mut Log) -> &mut Log) {
        fs::write(self.rig.backend.path("log.jsonl"), &grow(&mut self.log).text).unwrap();
    }

    /// Grows the log, and gives the events that say so: the last row again, and what follows it.
    fn grow(&mut self, grow: impl FnOnce(&mut Log) -> &mut Log) -> Vec<LiveEvent> {
        self.write(grow);
        let session = self.rig.state.session_id.as_ref().unwrap();
        let pages = self.rig.backend.pages_after(session, &self.tail);
        self.tail = pages.last().unwrap().clone();
        pages.into_iter().map(|page| LiveEvent::Rows { page }).collect()
    }

    pub fn stream(&mut self, grow: impl FnOnce(&mut Log) -> &mut Log) {
        for event in self.grow(grow) {
            assert!(self.rig.emit(&event));
        }
        self.rig.frame();
    }

    /// The event that appends text to the last row.
    fn delta(&mut self, text: &str) -> LiveEvent {
        let (object_id, row) = (self.tail.object_id.clone(), self.tail.rows.last_mut().unwrap());
        let (raw_start, offset) = (row.raw_start, row.text.len());
        row.text += text;
        LiveEvent::Delta(Delta { object_id, raw_start, offset, text: text.to_owned() })
    }

    fn say(&mut self, text: &str) {
        let delta = self.delta(text);
        assert!(self.rig.emit(&delta));
        self.rig.frame();
    }

    fn has_news(&mut self) -> bool {
        let mut controls = self.rig.viewer.mirror().into_controls();
        controls.any(|control| control.name == "latest" && control.label.contains("new rows"))
    }
}

#[test]
fn scrolling_up_three_pixels_ends_following_and_nothing_snaps_back() {
    let mut live = Growing::open(Log::of_turns(20, 0));
    for _ in 0..30 {
        live.say("token ");
    }
    assert!(!live.rig.wheel(-3.0).frame().follow_latest);
    let before = live.rig.state.clone();
    for _ in 0..200 {
        live.say("token ");
        assert_eq!(live.rig.moved_since(&before), 0.0);
    }
    live.stream(Log::checkpoint);
    assert_eq!(live.rig.moved_since(&before), 0.0);
    assert!(live.has_news());

    live.rig.click("latest").frame();
    assert!(live.rig.shows("checkpoint 21") && !live.has_news());
    assert_eq!(live.rig.state.stats.page_requests, before.stats.page_requests);
}

#[test]
fn a_row_that_grows_keeps_its_end_in_view_or_its_reader_still() {
    let mut live = Growing::open(Log::of_turns(20, 0));
    let end = |rig: &Rig| rig.state.rows.last().map(|row| row.top + row.height);
    let resting_end = end(&live.rig);
    live.say(&"\n\nAnother paragraph.".repeat(40));
    assert_eq!(end(&live.rig), resting_end);

    let inside = live.rig.wheel(-300.0).frame().clone();
    assert_eq!(inside.rows.len(), 1);
    let words = live.rig.viewer.address();
    for _ in 0..10 {
        live.say(&"\n\nAnd yet another paragraph.".repeat(40));
        assert_eq!(
            (live.rig.moved_since(&inside), live.rig.viewer.address()),
            (0.0, words.clone())
        );
    }
    assert!(live.rig.state.rows[0].height > 9.0 * inside.rows[0].height);
}

#[test]
fn a_delta_reshapes_one_row_and_rebuilds_nothing() {
    let mut live = Growing::open(Log::of_turns(20, 0));
    let before = live.rig.state.stats.clone();
    live.say(" more");
    let after = &live.rig.state.stats;
    assert_eq!(after.rows_shaped, before.rows_shaped + 1);
    assert_eq!((after.rebuilds, after.row_entities), (before.rebuilds, before.row_entities));
    assert_eq!(after.page_requests, before.page_requests);
}

#[test]
fn a_tool_group_that_grows_stays_one_open_row() {
    let mut log = Log::of_turns(3, 0);
    log.tool("Bash", json!({"command": "first"}), "1").tool(
        "Bash",
        json!({"command": "second"}),
        "2",
    );
    let mut live = Growing::open(log);
    let group = live.rig.viewer.mirror().rows.pop().unwrap().controls.remove(0).name;
    live.rig.viewer.activate(&group);
    let entities = live.rig.settle().stats.row_entities;

    live.stream(|log| log.tool("Bash", json!({"command": "third"}), "3"));
    assert_eq!(live.rig.key("End").settle().stats.row_entities, entities);
    assert!(live.rig.viewer.mirror().rows.pop().unwrap().text.contains("third"));
}

#[test]
fn rows_that_arrive_during_a_drag_of_the_rail_do_not_turn_it_round() {
    let mut live = Growing::open(Log::of_turns(60, 0));
    live.rig.mouse(Down, live.rig.in_control("archive", 0.5, 0.99)).frame();
    let mut last = u32::MAX;
    for step in (2..18).rev() {
        live.stream(|log| (0..30).fold(log, |log, _| log.checkpoint()));
        live.rig.mouse(Move, live.rig.in_control("archive", 0.5, step as f32 / 20.0)).settle();
        let top = live.rig.state.rows[0].key.raw_start.0;
        assert!(top < last, "the drag turned round at {step}");
        last = top;
    }
}

#[test]
fn a_long_turn_leaves_a_reader_in_history_alone_and_loses_nothing() {
    let mut log = Log::default();
    (0..40).fold(&mut log, |log, _| log.checkpoint());
    let mut live = Growing::open(log);
    let resting = live.rig.key("Home").settle().clone();
    while live.log.checkpoints < WINDOW_ROWS + 600 {
        live.stream(|log| (0..300).fold(log, |log, _| log.checkpoint().bookkeeping(500)));
        assert_eq!(live.rig.state.rows, resting.rows);
    }
    assert_eq!(walk(&mut live.rig, 680.0), (1..=live.log.checkpoints).collect::<Vec<_>>());
    live.stream(Log::checkpoint);
    assert_eq!(live.rig.checkpoints().last(), Some(&live.log.checkpoints));
}

#[test]
fn a_reader_far_back_reaches_rows_that_came_meanwhile() {
    let mut live = Growing::open(long_log());
    let resting = live.rig.click_at(live.rig.in_control("archive", 0.5, 0.7)).settle().clone();
    live.stream(|log| log.checkpoint().bookkeeping(1 << 20).checkpoint());
    assert_eq!(live.rig.state.rows, resting.rows);
    assert_eq!(walk(&mut live.rig, 680.0).last(), Some(&live.log.checkpoints));
}

#[test]
fn another_transcript_s_stream_moves_nothing() {
    let (a, b) = (Log::of_turns(9, 0), Log::of_turns(7, 0));
    let mut rig = Rig::serving(&[("a.jsonl", &a.text), ("b.jsonl", &b.text)], DESKTOP);
    let (stream_of_a, page) = (rig.stream.clone().unwrap().0, rig.page(PageQuery::default()));
    rig.click_at(rig.in_control("filter", 0.5, 3.2)).settle();
    let showing_b = rig.state.clone();
    assert_eq!(rig.checkpoints().last(), Some(&7));

    let late = serde_json::to_string(&LiveEvent::Snapshot { page }).unwrap();
    rig.viewer.deliver_event(stream_of_a, &late, "").unwrap();
    assert_eq!(rig.settle().rows, showing_b.rows);
}

#[test]
fn whatever_is_delivered_twice_shows_once() {
    let mut live = Growing::open(Log::of_turns(3, 0));
    let mut events = live.grow(|log| log.checkpoint().reply("Once"));
    events.extend([live.delta(" upon"), live.delta(" a time")]);
    for event in events.iter().flat_map(|event| [event, event]).chain(&events[1..]) {
        live.rig.emit(event);
    }
    assert_eq!(live.rig.settle().rows.last().unwrap().text, "Once upon a time");
    assert_eq!(live.rig.checkpoints().iter().filter(|&&number| number == 4).count(), 1);
}

#[test]
fn a_dropped_link_resumes_and_a_gap_asks_for_a_snapshot() {
    let cursor = |rig: &Rig| match &rig.stream {
        Some((_, Request::Stream(_, query))) => query.cursor.clone(),
        _ => panic!("no stream is open"),
    };
    let mut live = Growing::open(Log::of_turns(20, 0));
    assert_eq!(cursor(&live.rig), live.tail.stream_cursor);
    live.say(" more");
    let resting = live.rig.wheel(-900.0).settle().clone();

    for _ in 0..8 {
        live.rig.drop_stream();
        live.rig.frame();
        assert!(live.rig.stream.is_none(), "it waits before it tries again");
        live.rig.settle();
        assert!(cursor(&live.rig).unwrap().starts_with("after-"));
    }

    live.delta("this one is lost");
    live.say("so this one leaves a gap");
    live.rig.settle();
    assert_eq!(cursor(&live.rig), None);

    live.write(|log| log.checkpoint().checkpoint());
    live.rig.emit(&LiveEvent::Snapshot { page: live.rig.page(PageQuery::default()) });
    assert_eq!(live.rig.settle().rows, resting.rows);
    assert!(walk(&mut live.rig, 400.0).ends_with(&[20, 21, 22]));
}

#[test]
fn a_hidden_tab_listens_to_nothing_and_returns_to_the_tail() {
    let mut live = Growing::open(Log::of_turns(20, 0));
    live.rig.viewer.act(Action::SetHidden(true));
    live.rig.settle();
    assert!(live.rig.stream.is_none());

    live.write(|log| (0..900).fold(log, |log, _| log.checkpoint().bookkeeping(4000)));
    live.rig.viewer.act(Action::SetHidden(false));
    live.rig.settle();
    live.rig.emit(&LiveEvent::Snapshot { page: live.rig.page(PageQuery::default()) });
    assert_eq!(live.rig.settle().stats.page_requests, 1);
    assert_eq!(live.rig.checkpoints().last(), Some(&920));
}

#[test]
fn events_stop_being_queued_when_frames_stop_coming() {
    let mut live = Growing::open(Log::of_turns(3, 0));
    let delta = live.delta(&"x".repeat(100_000));
    let taken = (0..1000).take_while(|_| live.rig.emit(&delta)).count();
    assert!((1..50).contains(&taken), "{taken}");
}

#[test]
fn the_cached_tail_is_painted_before_any_answer_and_then_replaced() {
    let mut live = Growing::open(Log::of_turns(20, 0));
    let (cached, address) =
        (live.rig.viewer.tail_to_cache().unwrap(), live.rig.viewer.address().unwrap());
    let seen = live.rig.state.rows.clone();
    live.write(Log::checkpoint);

    let mut rig = Rig::starting(live.rig.backend, DESKTOP);
    rig.viewer.use_cached_tail(&cached);
    rig.viewer.go_to_address(&address);
    assert_eq!(rig.frame().rows, seen);
    rig.settle();
    assert!(rig.shows("checkpoint 21"));
}

#[test]
fn rows_missed_across_the_start_of_a_new_object_are_not_skipped() {
    for scrolled in [0.0, -300.0] {
        let mut live = Growing::open(Log::of_turns(20, 0));
        live.rig.wheel(scrolled).settle();
        live.write(|log| log.checkpoint().checkpoint().bookkeeping(1 << 20).checkpoint());
        live.rig.emit(&LiveEvent::Snapshot { page: live.rig.page(PageQuery::default()) });
        live.rig.settle();
        assert!(walk(&mut live.rig, 400.0).ends_with(&[20, 21, 22, 23]), "at {scrolled}");
    }
}

#[test]
fn the_rail_knows_how_far_a_live_object_has_grown() {
    let mut live = Growing::open(Log::of_turns(1, 0));
    for _ in 0..100 {
        live.stream(Log::checkpoint);
    }
    live.rig.key("Home").settle();
    live.rig.click_at(live.rig.in_control("archive", 0.5, 0.5)).settle();
    assert!(live.rig.checkpoints().contains(&50), "{:?}", live.rig.checkpoints());
}

#[test]
fn a_page_that_the_stream_overtook_hides_no_rows() {
    let mut live = Growing::open(long_log());
    live.rig.key("Home").settle();
    live.rig.click_at(live.rig.in_control("archive", 0.5, 0.97)).frame();
    live.rig.answer();
    live.rig.frame();
    let (ticket, request) = live.rig.pending.pop().unwrap();
    let overtaken = live.rig.backend.answer(&request);

    live.stream(|log| log.checkpoint().bookkeeping(1 << 20).checkpoint());
    live.rig.viewer.deliver(ticket, overtaken);
    live.rig.settle();
    live.stream(Log::checkpoint);
    assert!(walk(&mut live.rig, 400.0).ends_with(&[295, 296, 297, 298]));
}

#[test]
fn a_page_read_for_one_window_is_not_joined_to_another() {
    let mut log = long_log();
    log.bookkeeping(1 << 20).checkpoint();
    let mut rig = Rig::starting(Backend::serving(&[("log.jsonl", &log.text)]), DESKTOP);
    while rig.stream.is_none() {
        rig.answer();
        rig.frame();
    }
    assert!(rig.pending.iter().any(|(_, request)| matches!(request, Request::Page(..))));

    fs::write(rig.backend.path("log.jsonl"), &log.bookkeeping(1 << 20).checkpoint().text).unwrap();
    rig.emit(&LiveEvent::Snapshot { page: rig.page(PageQuery::default()) });
    rig.frame();
    rig.settle();
    assert!(walk(&mut rig, -400.0).starts_with(&[297, 296, 295]));
}
