//! Home, and the list that stays current.

use std::fs;

use ringside_components::{
    action::Action,
    home::HomeAction,
    input::{Field, Input},
    screen::{CssVector, Screen},
};
use ringside_protocol::LiveEvent;
use ringside_tests::{Backend, DESKTOP, Log, PHONE, Rig};
use serde_json::json;

use crate::finding::{displays, status};

fn log(cwd: &str, texts: &[&str]) -> String {
    let record =
        |text| json!({"type": "user", "cwd": cwd, "message": {"role": "user", "content": text}});
    texts.iter().map(|text| format!("{}\n", record(text))).collect()
}

fn home(files: &[(&str, &str)], screen: Screen) -> Rig {
    let mut rig = Rig::starting(Backend::finding(files), screen);
    rig.settle();
    rig
}

fn orchard(screen: Screen) -> Rig {
    let mut long = Log::of_turns(10, 0);
    long.tool("Bash", json!({"command": "ls"}), "a folded quince").bookkeeping(2 << 20);
    long.text += &Log::of_turns(30, 0).text;
    let many =
        log("/code/farm", &["Harvest", "quince 1", "quince 2", "quince 3", "quince 4", "quince 5"]);
    let many = many.replace(r#""cwd""#, r#""timestamp":"2020-01-01T00:00:00Z","cwd""#);
    let shop = log("/code/shop", &["Open the till"]);
    home(&[("long.jsonl", &long.text), ("many.jsonl", &many), ("shop.jsonl", &shop)], screen)
}

fn titles(rig: &mut Rig) -> Vec<String> {
    let labels = rig.labels("session:");
    labels.iter().map(|label| label.split(" · ").next().unwrap().to_owned()).collect()
}

#[test]
fn a_phrase_leads_to_its_line_and_back_to_the_same_results() {
    for screen in [DESKTOP, PHONE] {
        let mut rig = orchard(screen);
        assert!(rig.state.home && rig.state.ready && rig.state.session_id.is_none());
        rig.edit(Field::Search, "QUINC").settle();
        let hits = ["Tool: a folded quince", "You: quince 5", "You: quince 4", "You: quince 3"];
        assert_eq!(rig.labels("hit:"), hits);
        assert_eq!(rig.labels("homeStatus"), ["Found in 2 sessions, newest first"]);
        let address = rig.viewer.address().unwrap();

        rig.key_in(Field::Search, "Enter").settle();
        assert!(!rig.state.home && displays(&mut rig, "a folded quince"));
        rig.viewer.go_to_address(&address);
        rig.frame();
        assert_eq!(rig.labels("hit:"), hits, "they are there before any answer");

        for _ in 0..5 {
            rig.key_in(Field::Search, "ArrowDown");
        }
        rig.key_in(Field::Search, "Enter").settle();
        assert_eq!(status(&mut rig), "1 of 5, newest first");
    }
}

#[test]
fn enter_waits_for_the_results_of_what_was_just_typed() {
    let mut rig = orchard(DESKTOP);
    rig.edit(Field::Search, "quince").settle();
    rig.edit(Field::Search, "till").key_in(Field::Search, "Enter").settle();
    assert!(rig.shows("Open the till"));
    rig.key("Escape").settle();
    assert!(rig.state.home);
    assert_eq!(rig.labels("hit:"), ["You: Open the till"]);
}

#[test]
fn letters_that_miss_the_field_go_to_it_and_are_no_shortcuts() {
    let mut rig = orchard(DESKTOP);
    rig.click("project:/code/shop").settle();
    for key in ["t", "h", "e"] {
        rig.key(key).settle();
    }
    assert_eq!(rig.labels("hit:"), ["You: Open the till"]);
}

#[test]
fn the_first_step_from_a_result_goes_to_the_next_match() {
    let mut rig = orchard(DESKTOP);
    rig.edit(Field::Search, "project:farm quince").settle();
    rig.key_in(Field::Search, "ArrowDown").key_in(Field::Search, "Enter").settle();
    rig.key("F3").settle();
    assert_eq!(status(&mut rig), "3 of 5, newest first");
}

#[test]
fn results_take_in_a_log_that_is_written_meanwhile() {
    let mut rig = orchard(DESKTOP);
    rig.edit(Field::Search, "wombat").settle();
    fs::write(rig.backend.path("new.jsonl"), log("/p", &["A wombat"])).unwrap();
    rig.emit(&LiveEvent::List);
    rig.settle();
    rig.now += std::time::Duration::from_secs(60);
    rig.settle();
    assert_eq!(rig.labels("hit:"), ["You: A wombat"]);
}

#[test]
fn escape_returns_from_a_search_to_the_very_place() {
    let mut rig = Rig::open(&Log::of_turns(60, 0), DESKTOP);
    let before = rig.wheel(-1234.0).settle().clone();
    rig.viewer.act(HomeAction::Search.into());
    assert!(rig.settle().home);
    rig.edit(Field::Search, "checkpoint").settle();
    rig.key_in(Field::Search, "Escape").settle();
    assert_eq!(rig.state.rows, before.rows);
}

#[test]
fn picked_filters_narrow_the_list_and_are_kept_in_the_address() {
    let mut rig = orchard(PHONE);
    rig.click("pickProject").settle();
    rig.now += std::time::Duration::from_secs(1);
    rig.click("project:/code/shop").settle();
    assert_eq!(titles(&mut rig), ["Open the till"]);
    let address = rig.viewer.address().unwrap();
    rig.key("Escape").settle();
    assert_eq!(titles(&mut rig).len(), 3);
    rig.viewer.go_to_address(&address);
    rig.settle();
    assert_eq!(titles(&mut rig), ["Open the till"]);

    rig.edit(Field::Search, "till since:soon").settle();
    assert!(rig.labels("homeStatus")[0].contains("a date such as") && titles(&mut rig).is_empty());
}

#[test]
fn a_star_shows_at_once_among_results() {
    let mut rig = orchard(DESKTOP);
    rig.edit(Field::Search, "till").settle();
    let star = rig.state.controls.keys().find(|name| name.starts_with("star:")).unwrap().clone();
    rig.click(&star).settle();
    let shown = rig.viewer.mirror().into_controls().find(|it| it.name == star).unwrap();
    assert_eq!(shown.pressed, Some(true));
    rig.edit(Field::Search, "").settle();
    rig.click("starred").settle();
    assert_eq!(titles(&mut rig), ["Open the till"]);
}

#[test]
fn with_nothing_found_the_demo_opens_and_home_says_where_it_looked() {
    let mut rig = home(&[], DESKTOP);
    assert_eq!(rig.state.session_id, Some("demo".into()));
    rig.click("home").settle();
    let folder = rig.backend.path("").display().to_string();
    assert!(rig.labels("nothingFound")[0].contains(folder.trim_end_matches('/')));
    assert!(rig.state.controls.contains_key("chooseFiles"));
}

#[test]
fn a_list_that_is_scrolled_far_down_takes_changes_and_stays_where_it_is() {
    let files: Vec<_> =
        (0..260).map(|n| (format!("{n}.jsonl"), log("/p", &[&format!("Task {n}")]))).collect();
    let files: Vec<_> = files.iter().map(|(name, log)| (&**name, &**log)).collect();
    for mut rig in [home(&files, DESKTOP), Rig::serving(&files, DESKTOP)] {
        let first = rig.state.controls.keys().find(|name| name.starts_with("session:")).unwrap();
        let at = rig.in_control(first, 0.5, 0.5);
        for _ in 0..9 {
            rig.viewer.input(Input::Wheel { at, delta: CssVector::new(0.0, 1000.0) });
            rig.settle();
        }
        let (mut expected, places) = (titles(&mut rig), rig.state.controls.clone());
        let number: usize = expected[4]["Task ".len()..].parse().unwrap();
        assert!(number > 100);

        fs::write(rig.backend.path("new.jsonl"), log("/p", &["Newest"])).unwrap();
        let id =
            rig.viewer.mirror().controls.into_iter().find(|it| it.label.starts_with(&expected[4]));
        rig.backend.rename(&id.unwrap().name["session:".len()..].into(), "Renamed");
        rig.emit(&LiveEvent::List);
        rig.settle();
        expected[4] = "Renamed".into();
        assert_eq!(titles(&mut rig), expected);
        assert_eq!(rig.state.controls, places);

        rig.viewer.input(Input::Wheel { at, delta: CssVector::new(0.0, -20_000.0) });
        rig.viewer.act(Action::RefreshList);
        rig.settle();
        assert_eq!(titles(&mut rig)[0], "Newest");
    }
}
