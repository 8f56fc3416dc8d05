//! The composer, the queue and an agent's questions.

use std::time::Duration;

use ringside_components::{
    action::Action,
    fetch::{Answer, Request},
    host::Effect,
    input::{Field, Input, PointerPhase},
    keymap::KeyPress,
    screen::{CssVector, Screen},
    steering::{Draft, SteerAction},
};
use ringside_protocol::{
    AgentState, Ask, BodyKind, Choice, LiveEvent, Prompt, Steer, WorkspaceStatus,
};
use ringside_tests::{DESKTOP, Log, PHONE, Rig, screen};
use serde_json::json;

/// A new workspace, whose stream says that it has these agents, the first of them in `state`.
fn workspace(screen: Screen, state: AgentState, agents: &[&str]) -> (Rig, WorkspaceStatus) {
    let mut rig = Rig::open(&Log::of_turns(1, 0), screen);
    rig.viewer.act(Action::New);
    rig.settle();
    let agents: Vec<_> = agents.iter().map(|name| json!({"name": name, "state": "idle"})).collect();
    let mut status: WorkspaceStatus = serde_json::from_value(json!({"agents": agents})).unwrap();
    status.agents.iter_mut().take(1).for_each(|agent| agent.state = state);
    rig.emit(&LiveEvent::Status(status.clone()));
    rig.settle();
    (rig, status)
}

fn write(rig: &mut Rig, id: &str, text: &str) {
    rig.viewer.act(Action::Steer(SteerAction::Write(Draft { id: id.into(), text: text.into() })));
    rig.frame();
}

/// Clicks a control, and gives the command that this sends.
fn sent_by(rig: &mut Rig, control: &str) -> Option<Steer> {
    sent_after(rig, |rig| rig.click(control))
}

fn sent_after(rig: &mut Rig, gesture: impl FnOnce(&mut Rig) -> &mut Rig) -> Option<Steer> {
    let already = rig.pending.len();
    gesture(rig).frame();
    rig.pending[already..].iter().find_map(|(_, request)| match request {
        Request::Steer(_, command) => Some(command.clone()),
        _ => None,
    })
}

#[test]
fn a_draft_stays_until_it_is_acknowledged_and_is_sent_again_under_its_id() {
    let (mut rig, status) = workspace(DESKTOP, AgentState::Idle, &["one", "two"]);
    assert_eq!(sent_by(&mut rig, "send"), None);
    write(&mut rig, "d1", "Run the tests");
    rig.click("target").frame();
    let prompt = Prompt {
        id: "d1".into(),
        text: "Run the tests".into(),
        target: Some("two".into()),
        images: vec![],
    };
    assert_eq!(sent_by(&mut rig, "send"), Some(Steer::Send(prompt.clone())));
    assert_eq!(sent_by(&mut rig, "send"), None, "it is on its way already");

    rig.fail();
    rig.frame();
    assert_eq!(rig.viewer.take_effects(), []);
    assert_eq!(sent_by(&mut rig, "send"), Some(Steer::Send(prompt)));

    // The acknowledgement counts even after a switch.
    let ((ticket, _), session) =
        (rig.pending.pop().unwrap(), rig.state.session_id.clone().unwrap());
    rig.viewer.act(Action::Open("another".into()));
    rig.frame();
    rig.viewer.deliver(ticket, Ok(Answer::Steer(status)));
    rig.frame();
    assert_eq!(rig.viewer.take_effects(), [Effect::Sent(session, "Run the tests".into())]);
}

#[test]
fn every_command_is_in_reach_on_a_phone_and_the_composer_never_moves() {
    let (mut rig, mut status) = workspace(PHONE, AgentState::Working, &["opencode"]);
    let fixed = |rig: &Rig| ["composer", "send", "stop"].map(|name| rig.state.controls[name]);
    let before = fixed(&rig);
    let prompt = |n: u32| Prompt {
        id: format!("p{n}"),
        text: format!("Step {n}"),
        target: None,
        images: vec![],
    };
    let choice =
        |id: &str| Choice { id: id.into(), label: format!("Allow {id}"), ..Choice::default() };
    status.queue = (1..=4).map(prompt).collect();
    status.asks.push(Ask {
        id: "a".into(),
        agent: "opencode".into(),
        title: "Run this command?".into(),
        detail: "cargo test --workspace".into(),
        choices: vec![choice("once"), choice("always"), choice("never")],
        ..Ask::default()
    });
    rig.emit(&LiveEvent::Status(status));
    rig.settle();
    assert_eq!(fixed(&rig), before);

    let answer = Steer::Answer { id: "a".into(), choice: "always".into() };
    assert_eq!(sent_by(&mut rig, "answer:always"), Some(answer));
    assert_eq!(sent_by(&mut rig, "stop"), Some(Steer::Stop));
    assert_eq!(sent_by(&mut rig, "queuePause"), Some(Steer::Pause));
    assert_eq!(sent_by(&mut rig, "queuePromote2"), Some(Steer::Promote { id: "p2".into() }));
    rig.click("queueMore").frame();
    assert_eq!(sent_by(&mut rig, "queueRemove4"), Some(Steer::Remove { id: "p4".into() }));
    rig.click("queueEdit4").frame();
    rig.edit(Field::Queued, "Step four").frame();
    let edit = Steer::Edit { id: "p4".into(), text: "Step four".into() };
    assert_eq!(sent_by(&mut rig, "confirm"), Some(edit.clone()));

    rig.fail();
    rig.frame();
    assert_eq!(sent_by(&mut rig, "confirm"), Some(edit), "a failed edit is offered again");
}

#[test]
fn a_workspace_without_an_agent_says_how_to_attach_one() {
    let (mut rig, _) = workspace(DESKTOP, AgentState::Idle, &[]);
    write(&mut rig, "d1", "Anyone there?");
    assert_eq!(sent_by(&mut rig, "send"), None);
    assert!(rig.viewer.mirror().controls.iter().any(|control| control.label.contains("--agent")));
}

#[test]
fn clear_asks_first_and_then_replaces_the_workspace() {
    let (mut rig, _) = workspace(DESKTOP, AgentState::Idle, &[]);
    let old = rig.state.session_id.clone().unwrap();
    for (answer, is_replaced) in [("cancel", false), ("confirm", true)] {
        for control in ["menu", "clear", answer] {
            rig.click(control).settle();
        }
        assert_eq!(rig.state.session_id.as_ref() != Some(&old), is_replaced);
        assert_eq!(rig.backend.answer(&Request::Session(old.clone())).is_err(), is_replaced);
    }
    assert!(rig.state.controls.contains_key("composer"));
}

fn permission(id: &str, detail: &str) -> Ask {
    let choice =
        |id: &str, label: &str| Choice { id: id.into(), label: label.into(), ..Choice::default() };
    let grants =
        Some("“Always allow” also allows every later bash request that matches:\nrm *".into());
    let choices = vec![
        choice("once", "Allow once"),
        Choice { grants, ..choice("always", "Always allow") },
        Choice { declines: true, ..choice("reject", "Reject") },
    ];
    let (id, agent, title, detail) =
        (id.into(), "opencode".into(), "Allow bash?".into(), detail.into());
    Ask { id, agent, title, detail, choices, ..Ask::default() }
}

fn prompts(count: u32) -> Vec<Prompt> {
    (1..=count)
        .map(|n| Prompt {
            id: format!("p{n}"),
            text: format!("Step {n}"),
            target: None,
            images: vec![],
        })
        .collect()
}

/// Answers every command, and has the stream say this.
fn announce(rig: &mut Rig, status: &WorkspaceStatus) {
    for (ticket, _) in rig.pending.extract_if(.., |(_, it)| matches!(it, Request::Steer(..))) {
        rig.viewer.deliver(ticket, Ok(Answer::Steer(status.clone())));
    }
    rig.emit(&LiveEvent::Status(status.clone()));
    rig.frame();
}

fn answer(id: &str, choice: &str) -> Option<Steer> {
    Some(Steer::Answer { id: id.into(), choice: choice.into() })
}

#[test]
fn a_double_click_answers_one_question_and_removes_one_prompt() {
    let (mut rig, mut status) = workspace(DESKTOP, AgentState::Working, &["opencode"]);
    status.asks = ["a", "b", "c"].map(|id| permission(id, "ls")).into();
    status.queue = prompts(3);
    announce(&mut rig, &status);
    assert_eq!(sent_by(&mut rig, "answer:once"), answer("a", "once"));
    assert_eq!(sent_by(&mut rig, "answer:once"), None, "the answer is on its way");
    status.asks.remove(0);
    announce(&mut rig, &status);
    assert_eq!(sent_by(&mut rig, "answer:once"), None);
    rig.now += Duration::from_secs(1);
    assert_eq!(sent_by(&mut rig, "answer:once"), answer("b", "once"));

    // A second tap lands a little way off.
    status.asks.remove(0);
    announce(&mut rig, &status);
    let beside = rig.in_control("answer:once", 0.6, 0.6);
    let tapped = sent_after(&mut rig, |rig| {
        rig.finger(PointerPhase::Down, beside).finger(PointerPhase::Up, beside)
    });
    assert_eq!(tapped, None);

    let spot = rig.in_control("queueRemove2", 0.5, 0.5);
    assert_eq!(sent_by(&mut rig, "queueRemove2"), Some(Steer::Remove { id: "p2".into() }));
    status.removed = Some(status.queue.remove(1));
    announce(&mut rig, &status);
    assert_eq!(sent_after(&mut rig, |rig| rig.click_at(spot)), None);
    assert_eq!(sent_by(&mut rig, "queueUndo"), Some(Steer::Restore { id: "p2".into() }));
}

#[test]
fn a_key_that_repeats_does_not_answer_the_next_question() {
    let (mut rig, mut status) = workspace(DESKTOP, AgentState::Working, &["opencode"]);
    status.asks = ["a", "b"].map(|id| permission(id, "ls")).into();
    announce(&mut rig, &status);
    let focused = rig.viewer.mirror().into_controls().find(|it| it.label == "Allow once").unwrap();
    for expected in [answer("a", "once"), None] {
        rig.viewer.activate(&focused.name);
        assert_eq!(sent_after(&mut rig, |rig| rig), expected);
        status.asks.retain(|ask| ask.id != "a");
        announce(&mut rig, &status);
    }
}

#[test]
fn a_long_request_is_allowed_only_once_it_has_been_read_on_any_screen() {
    let lines: Vec<_> = (1..=60).map(|n| format!("+line {n} of the file")).collect();
    let long = Ask {
        kind: BodyKind::Diff,
        ..permission("a", &format!("/boat/crew.txt\n@@ -0,0 +1,60 @@\n{}", lines.join("\n")))
    };
    for (width, height) in [(1280.0, 800.0), (390.0, 720.0), (844.0, 390.0)] {
        let (mut rig, mut status) =
            workspace(screen(width, height, 1.0), AgentState::Working, &["opencode"]);
        (status.asks, status.queue) = (vec![long.clone(), permission("b", "ls")], prompts(5));
        status.more_asks = 1;
        announce(&mut rig, &status);
        let card = rig.viewer.mirror().into_controls().find(|it| it.name == "ask").unwrap().bounds;
        let composer = rig.state.controls["composer"];
        assert!(card.y >= 0.0 && card.y + card.height <= composer.y, "{card:?} at {width}");
        for name in ["answer:once", "answer:always", "answer:reject"] {
            let button = rig.state.controls[name];
            assert!(button.height >= 44.0 && button.y + button.height <= card.y + card.height);
        }
        assert!(rig.viewer.mirror().controls.iter().any(|it| it.label.ends_with("2 more waiting")));
        assert_eq!(sent_by(&mut rig, "answer:once"), None);
        assert_eq!(sent_by(&mut rig, "answer:reject"), answer("a", "reject"));

        rig.click("askOn").frame();
        assert_eq!(sent_by(&mut rig, "answer:once"), None);
        let at = rig.in_control("askOn", -2.0, 2.0);
        rig.viewer.input(Input::Wheel { at, delta: CssVector::new(0.0, 5000.0) });
        rig.frame();
        if height == 390.0 {
            rig.assert_picture("request-on-a-low-screen");
        }
        assert_eq!(sent_by(&mut rig, "answer:always"), answer("a", "always"));
    }
}

#[test]
fn a_queued_prompt_is_held_for_as_long_as_its_dialog_is_open() {
    let (mut rig, mut status) = workspace(DESKTOP, AgentState::Working, &["opencode"]);
    (status.queue, status.can_hold) = (prompts(1), true);
    announce(&mut rig, &status);
    assert_eq!(sent_by(&mut rig, "queueEdit1"), Some(Steer::Hold { id: "p1".into() }));
    assert_eq!(sent_by(&mut rig, "cancel"), None, "a release must not overtake its hold");
    announce(&mut rig, &status);
    let released = |(_, it): &(_, Request)| matches!(it, Request::Steer(_, Steer::Release { .. }));
    assert!(rig.pending.iter().any(released));
}

#[test]
fn a_call_without_a_result_does_not_look_finished() {
    let call = |id: &str| json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "rm x"}}]}});
    for (log, words) in [
        (format!("{}\n", call("a")), "no result"),
        (format!("{}\n{}\n", call("a"), call("b")), "2 without a result"),
    ] {
        let dump = Rig::serving(&[("log.jsonl", &log)], DESKTOP).dump();
        assert!(dump.contains(words), "{dump}");
    }
}

#[test]
fn an_edit_survives_a_stray_click_and_stray_keys() {
    let (mut rig, mut status) = workspace(DESKTOP, AgentState::Working, &["opencode"]);
    (status.queue, status.can_hold) = (prompts(1), true);
    announce(&mut rig, &status);
    rig.click("queueEdit1").frame();
    announce(&mut rig, &status);
    rig.viewer.take_effects();

    let outside = rig.in_column(0.0, 0.0);
    assert_eq!(sent_after(&mut rig, |rig| rig.click_at(outside)), None);
    assert_eq!(rig.viewer.take_effects(), [Effect::Focus(Field::Queued)]);
    assert!(!rig.viewer.key(&KeyPress { key: "t".into(), ..KeyPress::default() }));
    assert_eq!(
        sent_after(&mut rig, |rig| rig.key("Escape")),
        Some(Steer::Release { id: "p1".into() })
    );
}

#[test]
fn a_question_with_pages_of_choices_can_be_refused_on_each() {
    let (mut rig, mut status) =
        workspace(screen(844.0, 390.0, 1.0), AgentState::Working, &["opencode"]);
    let mut ask = permission("a", "");
    let option =
        |n| Choice { id: format!("o{n}"), label: "A long option. ".repeat(5), ..Choice::default() };
    ask.choices.splice(..2, (0..6).map(option));
    status.asks = vec![ask];
    announce(&mut rig, &status);
    assert!(
        rig.state.controls.contains_key("askMore") && !rig.state.controls.contains_key("answer:o5")
    );
    assert_eq!(sent_by(&mut rig, "answer:reject"), answer("a", "reject"));
}

#[test]
fn the_list_is_read_again_once_a_lost_link_is_back() {
    let (mut rig, status) = workspace(DESKTOP, AgentState::Idle, &["opencode"]);
    rig.drop_stream();
    rig.settle();
    announce(&mut rig, &status);
    rig.frame();
    assert!(rig.pending.iter().any(|(_, request)| matches!(request, Request::Sessions(_))));
}
