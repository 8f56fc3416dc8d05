//! Selection and copying.

use ringside_components::{
    action::Action,
    host::Effect,
    input::{
        Input, Pointer,
        PointerPhase::{Down, Move, Up},
    },
    screen::{CssPoint, CssVector, Screen},
};
use ringside_protocol::limits::WINDOW_ROWS;
use ringside_tests::{DESKTOP, Log, PHONE, Rig};

/// A rig on one reply, and a point in the first word of its last line.
fn one_reply(screen: Screen) -> (Rig, CssPoint) {
    let rig =
        Rig::open(Log::default().reply("Ripe pears.\n\nOrchards need *water* daily."), screen);
    let row = &rig.state.rows[0];
    let at = CssPoint::new(rig.state.viewport.x + 30.0, (row.top + row.height) as f32 - 20.0);
    (rig, at)
}

#[test]
fn clicks_select_nothing_then_a_word_then_a_paragraph() {
    let (mut rig, at) = one_reply(DESKTOP);
    for expected in ["", "Orchards", "Orchards need water daily."] {
        rig.click_at(at).frame();
        assert_eq!(rig.viewer.selected_text(), expected);
    }
    rig.key("Escape").frame();
    assert_eq!(rig.viewer.selected_text(), "");
}

#[test]
fn a_long_press_selects_a_word_grows_by_words_and_offers_copy() {
    let (mut rig, at) = one_reply(PHONE);
    rig.finger(Down, at).settle();
    assert_eq!(rig.viewer.selected_text(), "Orchards");
    let further = at + CssVector::new(55.0, 0.0);
    rig.finger(Move, further).finger(Up, further).settle();

    let copy = rig.in_control("copy", 0.5, 0.5);
    rig.finger(Down, copy).finger(Up, copy).frame();
    assert_eq!(rig.viewer.take_effects(), [Effect::Copy("Orchards need".into())]);
}

#[test]
fn a_drag_copies_every_row_even_those_that_left_the_window() {
    for rows in [200, WINDOW_ROWS + 700] {
        let mut log = Log::default();
        for _ in 0..rows {
            log.checkpoint();
        }
        let mut rig = Rig::open(&log, DESKTOP);
        let (below, above) = (rig.in_column(1.02, 0.99), rig.in_column(0.0, -0.9));
        rig.mouse(Down, below).mouse(Move, above);
        while rig.checkpoints()[0] > 1 {
            rig.answer();
            rig.wheel(-1500.0).frame();
        }
        rig.wheel(-500.0).frame();
        rig.mouse(Up, above).settle();

        let expected: Vec<_> =
            (1..=rows).map(|number| format!("You:\ncheckpoint {number}")).collect();
        assert_eq!(rig.viewer.selected_text(), expected.join("\n\n"));
        rig.key("End").settle();
        assert_eq!(rig.viewer.selected_text(), expected.join("\n\n"));
    }
}

#[test]
fn only_web_and_mail_links_open() {
    let text =
        "[web](https://example.com/a) [mail](mailto:a@example.com) [script](javascript:alert(1))";
    let mut rig = Rig::open(Log::default().reply(text), DESKTOP);
    let links = rig.viewer.mirror().into_controls().filter(|control| control.role == "link");
    for link in links.collect::<Vec<_>>() {
        rig.click_at(CssPoint::new(link.bounds.x + 4.0, link.bounds.y + 8.0)).frame();
    }
    let opened = ["https://example.com/a", "mailto:a@example.com"];
    assert_eq!(rig.viewer.take_effects(), opened.map(|url| Effect::OpenLink(url.into())));
}

#[test]
fn a_copy_of_several_rows_names_their_speakers() {
    let mut rig = Rig::open(Log::default().prompt("*Which?*").reply("1. Pears\n2. Plums"), DESKTOP);
    rig.viewer.act(Action::SelectAll);
    rig.frame();
    assert_eq!(rig.viewer.selected_text(), "You:\n*Which?*\n\nAssistant:\n1. Pears\n2. Plums");
}

#[test]
fn a_shift_click_after_a_far_jump_drops_the_old_selection() {
    let mut rig = Rig::open(&crate::long_log(), DESKTOP);
    let (from, to) = (rig.in_column(0.1, 0.3), rig.in_column(0.5, 0.8));
    rig.mouse(Down, from).mouse(Move, to).mouse(Up, to).settle();
    assert!(!rig.viewer.selected_text().is_empty());
    rig.key("Home").settle();
    let at = rig.in_column(0.99, 0.04);
    for phase in [Down, Up] {
        rig.viewer.input(Input::Pointer(Pointer {
            phase,
            at,
            time: 1e6,
            touch: false,
            shift: true,
        }));
    }
    rig.settle();
    assert_eq!(rig.viewer.selected_text(), "");
}
