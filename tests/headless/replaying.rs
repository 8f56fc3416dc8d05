//! The replay bar asks for the right streams, and shows nothing that has not happened yet.

use ringside_components::fetch::Request;
use ringside_protocol::{
    Cursor, EventSummary, LiveEvent, PageQuery, RawRow, ReplayProgress, ReplayQuery,
};
use ringside_tests::{DESKTOP, Log, Rig};

use crate::paging::walk;

fn replaying(checkpoints: usize) -> Rig {
    let mut log = Log::default();
    (0..checkpoints).fold(&mut log, |log, _| log.checkpoint());
    let mut rig = Rig::open(&log, DESKTOP);
    rig.click("menu").frame();
    rig.click("replay").frame();
    rig
}

/// Answers the open stream with the picture after `rows` raw rows, and gives what it had asked for.
fn show(rig: &mut Rig, rows: u32) -> ReplayQuery {
    let Some((_, Request::Replay(_, query))) = rig.stream.clone() else {
        panic!("no replay is open")
    };
    let object = rig.page(PageQuery::default()).object_id;
    let mut page = rig.page(PageQuery::new(object, Cursor::Before(RawRow(rows))));
    page.source_range.total_rows = rows;
    let event =
        |n: u32| EventSummary { position: n.to_string(), at: None, label: format!("line {n}") };
    rig.emit(&LiveEvent::Snapshot { page });
    rig.emit(&LiveEvent::Replay(ReplayProgress {
        position: Some(rows.to_string()),
        events: (rows - 1..rows + 3).map(event).collect(),
        last: query.speed.is_none(),
        ..ReplayProgress::default()
    }));
    rig.settle();
    query
}

#[test]
fn each_control_opens_the_stream_that_it_should() {
    let query = |position: Option<&str>, fraction, speed| ReplayQuery {
        position: position.map(str::to_owned),
        fraction,
        speed,
    };
    let mut rig = replaying(30);
    assert_eq!(show(&mut rig, 3), query(None, None, Some(1.0)));
    assert_eq!(rig.checkpoints(), [1, 2, 3]);
    rig.click("events").frame();

    for (control, rows, expected) in [
        ("speed", 4, query(Some("3"), None, Some(2.0))),
        ("speed", 5, query(Some("4"), None, Some(5.0))),
        ("play", 5, query(Some("5"), None, None)),
        ("step", 6, query(Some("6"), None, None)),
        ("event:8", 8, query(Some("8"), None, None)),
        ("seek", 15, query(None, Some(0.5), None)),
        ("instant", 29, query(None, Some(1.0), None)),
    ] {
        rig.click(control).frame();
        assert_eq!(show(&mut rig, rows), expected, "{control}");
        assert_eq!(rig.checkpoints().last(), Some(&(rows as usize)));
    }

    rig.click("replayClose").settle();
    assert_eq!(rig.checkpoints().last(), Some(&30));
    assert!(matches!(rig.stream, Some((_, Request::Stream(..)))));
}

#[test]
fn paging_during_a_replay_stops_at_its_present() {
    let mut rig = replaying(3000);
    show(&mut rig, 2600);
    assert_eq!(walk(&mut rig, -600.0), (1..=2600).rev().collect::<Vec<_>>());
    assert_eq!(walk(&mut rig, 600.0), (1..=2600).collect::<Vec<_>>());
}
