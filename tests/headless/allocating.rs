//! Scrolling over rows that are shaped takes nothing from the heap.

use ringside_components::input::PointerPhase::Move;
use ringside_tests::{DESKTOP, FRAME, Log, PHONE, Rig};

const STEP: f32 = 37.0;
const FRAMES: usize = 40;

/// The allocations of each whole frame, chrome and meshes included, as the wheel turns up and back.
fn there_and_back(rig: &mut Rig) -> Vec<u64> {
    let steps = [[-STEP; FRAMES], [STEP; FRAMES]];
    let frame = |&step: &f32| {
        let before = rig.state.clone();
        rig.now += FRAME;
        let heap = allocation_counter::measure(|| {
            rig.wheel(step);
            rig.viewer.frame(rig.now);
        });
        rig.state = rig.viewer.state();
        assert_eq!(rig.moved_since(&before), f64::from(-step));
        heap.count_total
    };
    steps.as_flattened().iter().map(frame).collect()
}

#[test]
fn a_frame_that_only_scrolls_over_shaped_rows_allocates_nothing() {
    let mut log = Log::of_turns(30, 0);
    log.reply("- a [link](https://example.com)\n\n```rust\nfn f() {}\n```\n\n|a|b|\n|-|-|\n|1|2|");
    (0..6).fold(&mut log, |log, _| log.checkpoint());
    for screen in [DESKTOP, PHONE] {
        let mut rig = Rig::open(&log, screen);
        rig.mouse(Move, rig.in_column(0.5, 0.5)).wheel(-100.0).settle();
        let shaping: u64 = there_and_back(&mut rig).iter().sum();
        assert!(shaping > 0, "the counter should see new rows being shaped");
        assert_eq!(there_and_back(&mut rig), [0; 2 * FRAMES]);
    }
}
