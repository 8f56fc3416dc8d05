//! Bookmarks, on their rows and on Home.

use std::time::Duration;

use ringside_components::input::Field;
use ringside_tests::{DESKTOP, Log, Rig};

fn notes(rig: &mut Rig) -> Vec<String> {
    let labels = rig.viewer.mirror().into_controls().map(|control| control.label);
    labels.filter_map(|label| Some(label.strip_prefix("Bookmarked: ")?.to_owned())).collect()
}

#[test]
fn a_note_shows_on_its_row_without_moving_any_and_leads_back_there() {
    let mut rig = Rig::open(&Log::of_turns(60, 0), DESKTOP);
    let before = rig.wheel(-3000.0).settle().clone();
    let row = before.rows.iter().find(|row| row.top >= before.viewport.y.into()).unwrap();
    rig.key("b").settle();
    rig.edit(Field::Note, "Decided here").key_in(Field::Note, "Enter").settle();
    assert_eq!(notes(&mut rig), ["Decided here"]);
    assert_eq!(rig.state.rows, before.rows);

    rig.click("home").settle();
    rig.click("bookmarks").settle();
    assert!(rig.labels("bookmark:")[0].starts_with("Decided here"));
    rig.key("Enter").settle();
    assert!(rig.state.rows.iter().any(|shown| shown.key == row.key));

    let note = rig.target("Decided here");
    rig.click_at(note).settle();
    rig.now += Duration::from_secs(1);
    rig.click("remove").settle();
    assert_eq!(notes(&mut rig), [""; 0]);
}

#[test]
fn a_note_that_could_not_be_saved_is_still_in_its_dialog() {
    let mut rig = Rig::open(&Log::of_turns(2, 0), DESKTOP);
    rig.key("b").settle();
    rig.edit(Field::Note, "Keep me").key_in(Field::Note, "Enter").frame();
    rig.fail();
    rig.frame();
    assert_eq!(rig.labels("toast"), ["The link is down."]);
    rig.key_in(Field::Note, "Enter").settle();
    assert_eq!(notes(&mut rig), ["Keep me"]);
}
