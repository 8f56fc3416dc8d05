//! Tables that are wider than the column.

use ringside_components::{
    input::PointerPhase::{Down, Move, Up},
    screen::{CssPoint, CssVector},
};
use ringside_tests::{DESKTOP, Log, Rig};

use crate::finding::find;

fn open() -> Rig {
    let cells = "| unbreakable_words_in_a_cell ".repeat(12);
    let table = format!("{cells}| [quince](https://a.example) |\n{}|", "|-".repeat(13));
    Rig::open(Log::default().reply(&table), DESKTOP)
}

fn shows_last_cell(rig: &mut Rig) -> bool {
    rig.viewer.mirror().into_controls().any(|control| control.label == "quince")
}

#[test]
fn keys_scroll_them() {
    let mut rig = open();
    for (key, expected) in [("ArrowRight", true), ("ArrowLeft", false)] {
        (0..40).for_each(|_| _ = rig.key(key).frame());
        assert_eq!(shows_last_cell(&mut rig), expected);
    }
}

#[test]
fn their_bar_can_be_dragged() {
    let mut rig = open();
    let row = &rig.state.rows[0];
    let thumb = CssPoint::new(rig.state.viewport.x + 20.0, (row.top + row.height) as f32 - 12.0);
    let end = thumb + CssVector::new(rig.state.viewport.width - 40.0, 30.0);
    rig.mouse(Down, thumb).mouse(Move, end).mouse(Up, end).settle();
    assert!(shows_last_cell(&mut rig) && rig.viewer.selected_text().is_empty());
}

#[test]
fn find_scrolls_to_its_hit() {
    let mut rig = open();
    assert!(!shows_last_cell(&mut rig));
    find(&mut rig, "quince");
    assert!(shows_last_cell(&mut rig));
}
