//! Undone rows fold under one line.

use ringside_protocol::{LiveEvent, RawRow, RowSpan};
use ringside_tests::{DESKTOP, Log, Rig};

use crate::finding::{displays, find};

/// A rig on prompts and replies in turn, and the event that undoes the second and third turn.
fn open(turns: usize) -> (Rig, LiveEvent) {
    let mut log = Log::default();
    (1..=turns).for_each(|turn| _ = log.checkpoint().reply(&format!("Reply {turn}.")));
    let rig = Rig::open(&log, DESKTOP);
    let object_id = rig.state.rows[0].key.object_id.clone();
    (
        rig,
        LiveEvent::Undone { spans: vec![RowSpan { object_id, start: RawRow(2), end: RawRow(6) }] },
    )
}

fn undone(rig: &Rig) -> usize {
    rig.state.rows.iter().filter(|row| row.undone).count()
}

#[test]
fn they_fold_open_on_a_click_and_open_for_a_hit() {
    let (mut rig, event) = open(4);
    rig.emit(&event);
    rig.settle();
    assert!(
        undone(&rig) == 1 && !displays(&mut rig, "checkpoint 2") && displays(&mut rig, "Reply 4.")
    );
    for expected in [4, 1] {
        let line = rig.target("Undone by a rewind");
        rig.click_at(line).settle();
        assert_eq!(undone(&rig), expected);
        rig.now += std::time::Duration::from_secs(1);
    }
    find(&mut rig, "reply 3");
    assert!(displays(&mut rig, "Reply 3."));
}

#[test]
fn marks_that_come_late_move_nothing_that_is_being_read() {
    for presses in [2, 8] {
        let (mut rig, event) = open(40);
        rig.key("Home").settle();
        (0..presses).for_each(|_| _ = rig.key("n").settle());
        let before =
            rig.state.rows[..3].iter().map(|row| (row.key.clone(), row.top)).collect::<Vec<_>>();
        rig.emit(&event);
        let after = rig.settle().rows[..3].iter().map(|row| (row.key.clone(), row.top));
        assert_eq!(after.collect::<Vec<_>>(), before);
        assert_eq!(undone(&rig), if presses == 2 { 2 } else { 0 });
    }
}
