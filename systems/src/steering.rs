//! Sends prompts and other commands to the open workspace.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::Position,
    fetch::{Answer, Fetch, Request},
    host::{Effect, Effects},
    input::Field,
    library::Transcript,
    live::Live,
    steering::{SteerAction, Steering},
    view::{Overlay, Toast},
};
use ringside_protocol::Steer;

use crate::navigation::Navigator;

pub(crate) fn act(
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut navigator: Navigator,
    mut overlay: ResMut<Overlay>,
    mut steering: ResMut<Steering>,
    actions: Res<Actions>,
    transcript: Res<Transcript>,
) {
    let Some(session) = &transcript.id else { return };
    let mut send = |steering: &mut Steering, command: Steer| {
        let ticket = fetch.send(Request::Steer(session.clone(), command.clone()));
        steering.awaited.push((ticket, command));
    };
    for action in actions.iter() {
        match (action, &mut *overlay) {
            (Action::Steer(SteerAction::Write(draft)), _) => steering.draft = draft.clone(),
            (Action::Steer(SteerAction::CycleTarget), _) => steering.picks += 1,
            (Action::Steer(SteerAction::PageQueue), _) => steering.queue_page += 1,
            (Action::Steer(SteerAction::Command(command)), _) => {
                send(&mut steering, command.clone())
            }
            (Action::Steer(SteerAction::Send), _) if steering.can_send() => {
                let prompt = steering.prompt();
                send(&mut steering, Steer::Send(prompt));
                if *navigator.position != Position::Following {
                    navigator.go_to_latest();
                }
            }
            (Action::Show(Overlay::EditQueued(_)), _) => effects.push(Effect::Focus(Field::Queued)),
            (Action::Edit(Field::Queued, text), Overlay::EditQueued(prompt)) => {
                prompt.text.clone_from(text);
            }
            (Action::Steer(SteerAction::SaveEdit), Overlay::EditQueued(prompt)) => {
                send(
                    &mut steering,
                    Steer::Edit { id: prompt.id.clone(), text: prompt.text.clone() },
                );
                *overlay = Overlay::None;
            }
            _ => {}
        }
    }
}

pub(crate) fn receive(
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut steering: ResMut<Steering>,
    mut toast: ResMut<Toast>,
    live: Res<Live>,
    time: Res<Time>,
) {
    let Steering { awaited, draft, status, .. } = &mut *steering;
    awaited.retain(|(ticket, command)| {
        match fetch.collect(*ticket) {
            None => return true,
            Some(Ok(answer)) => {
                // An open stream says the same, and may since have said something newer.
                if let (Answer::Steer(answer), None) = (answer, live.stream) {
                    *status = Some(answer);
                }
                // The draft stays until the prompt is safe. What was typed meanwhile stays for good.
                if let Steer::Send(prompt) = command
                    && let Some(rest) = draft.text.strip_prefix(&prompt.text)
                {
                    draft.text = rest.to_owned();
                    effects.push(Effect::SetDraft(draft.text.clone()));
                }
            }
            Some(Err(error)) => {
                toast.show(error.message, time.elapsed());
            }
        }
        false
    });
}
