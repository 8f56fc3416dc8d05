//! The composer, the queue and an agent's questions.

use ringside_components::{
    action::Action,
    fetch::{Answer, Request},
    host::Effect,
    input::Field,
    screen::Screen,
    steering::{Draft, SteerAction},
};
use ringside_protocol::{AgentState, Ask, Choice, LiveEvent, Prompt, Steer, WorkspaceStatus};
use ringside_tests::{DESKTOP, Log, PHONE, Rig};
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
    let already = rig.pending.len();
    rig.click(control).frame();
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
    let prompt =
        Prompt { id: "d1".into(), text: "Run the tests".into(), target: Some("two".into()) };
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
    let prompt = |n: u32| Prompt { id: format!("p{n}"), text: format!("Step {n}"), target: None };
    let choice = |id: &str| Choice { id: id.into(), label: format!("Allow {id}") };
    status.queue = (1..=4).map(prompt).collect();
    status.asks.push(Ask {
        id: "a".into(),
        agent: "opencode".into(),
        title: "Run this command?".into(),
        detail: "cargo test --workspace".into(),
        choices: vec![choice("once"), choice("always"), choice("never")],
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
