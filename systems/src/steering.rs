//! Sends prompts and other commands to the open workspace.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::Position,
    fetch::Fetch,
    host::{Effect, Effects},
    input::Field,
    live::Live,
    request::SteerWorkspace,
    steering::{SentCommands, SteerAction, Steering},
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{Prompt, SessionId, Steer};

use crate::{AddToPhase, InitPerTranscript, Phase, navigation::Navigator};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<SentCommands>()
        .init_per_transcript::<Steering>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (receive, hold_edited));
}

/// A command that is on its way is not sent again, as by a double click.
fn send(fetch: &mut Fetch, sent: &mut SentCommands, session: &SessionId, command: Steer) {
    if command.subject().is_none() || !sent.commands().any(|awaited| *awaited == command) {
        let pending = fetch.send(SteerWorkspace(session.clone(), command.clone()));
        sent.0.push((pending, session.clone(), command));
    }
}

fn act(
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut navigator: Navigator,
    mut overlay: ResMut<Overlay>,
    mut sent: ResMut<SentCommands>,
    mut steering: ResMut<Steering>,
    actions: Res<Actions>,
    transcript: Res<OpenTranscript>,
) {
    let Some(session) = &transcript.id else { return };
    let mut send = |sent: &mut SentCommands, command| send(&mut fetch, sent, session, command);
    for action in actions.iter() {
        match (action, &mut *overlay) {
            (Action::Steer(SteerAction::Write(draft)), _) => steering.draft = draft.clone(),
            (Action::Steer(SteerAction::CycleTarget), _) => steering.picks += 1,
            (Action::Steer(SteerAction::PageQueue), _) => steering.queue_page += 1,
            (Action::Steer(SteerAction::PageChoices), _) => steering.ask.choice_page += 1,
            (Action::Steer(SteerAction::Command(command)), _) => {
                send(&mut sent, command.clone());
            }
            (Action::Steer(SteerAction::Send), _) if steering.can_send(&sent) => {
                let prompt = steering.prompt();
                send(&mut sent, Steer::Send(prompt));
                if *navigator.position != Position::Following {
                    navigator.go_to_latest();
                }
            }
            (Action::Show(Overlay::EditQueued(_)), _) => effects.push(Effect::Focus(Field::Queued)),
            (Action::Edit(Field::Queued, text), Overlay::EditQueued(prompt)) => {
                prompt.text.clone_from(text);
            }
            (Action::Steer(SteerAction::SaveEdit), Overlay::EditQueued(prompt))
                if !prompt.text.trim().is_empty() =>
            {
                send(&mut sent, Steer::Edit { id: prompt.id.clone(), text: prompt.text.clone() });
                *overlay = Overlay::None;
            }
            _ => {}
        }
    }
}

fn receive(
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    mut sent: ResMut<SentCommands>,
    mut steering: ResMut<Steering>,
    mut toast: ResMut<Toast>,
    live: Res<Live>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    if !sent.0.iter().any(|(pending, ..)| fetch.has_delivered(pending.ticket())) {
        return;
    }
    sent.0.retain(|(pending, session, command)| {
        let Some(result) = fetch.collect(pending) else { return true };
        let is_open = transcript.id.as_ref() == Some(session);
        match (&result, command) {
            // The draft stays until the prompt is safe.
            (Ok(_), Steer::Send(prompt)) => {
                effects.push(Effect::Sent(session.clone(), prompt.text.clone()));
            }
            // So does an edit.
            (Err(_), Steer::Edit { id, text }) if is_open => {
                *overlay = Overlay::EditQueued(Prompt {
                    id: id.clone(),
                    text: text.clone(),
                    target: None,
                });
            }
            // Its prompt has gone, or could go at any moment.
            (Err(_), Steer::Hold { .. }) if matches!(*overlay, Overlay::EditQueued(_)) => {
                *overlay = Overlay::None;
            }
            _ => {}
        }
        match result {
            // An open stream says the same, and may since have said something newer.
            Ok(status) if is_open && live.stream.is_none() => steering.status = Some(status),
            Ok(_) => {}
            Err(error) => {
                toast.show(error.message, time.elapsed());
            }
        }
        false
    });
}

/// Has the server hold a queued prompt back for as long as its dialog is open, however that ends.
fn hold_edited(
    mut fetch: ResMut<Fetch>,
    mut held: Local<Option<(SessionId, String)>>,
    mut sent: ResMut<SentCommands>,
    steering: Res<Steering>,
    overlay: Res<Overlay>,
    transcript: Res<OpenTranscript>,
) {
    let can_hold = steering.status.as_ref().is_some_and(|status| status.can_hold);
    let edited = match (&*overlay, &transcript.id) {
        (Overlay::EditQueued(prompt), Some(session)) if can_hold => Some((session, &prompt.id)),
        _ => None,
    };
    if held.as_ref().map(|(session, id)| (session, id)) == edited {
        return;
    }
    if let Some((session, id)) = held.clone() {
        // Requests may overtake one another, and a release must not come before its hold or edit.
        if sent.commands().any(|command| command.subject() == Some(&id)) {
            return;
        }
        send(&mut fetch, &mut sent, &session, Steer::Release { id });
    }
    *held = edited.map(|(session, id)| (session.clone(), id.clone()));
    if let Some((session, id)) = held.clone() {
        send(&mut fetch, &mut sent, &session, Steer::Hold { id });
    }
}
