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
    steering::{SentCommands, SteerAction, Steering, text_from_draft},
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{Prompt, SessionId, Steer, limits::PROMPT_IMAGE_BYTES};

use crate::{AddToPhase, InitPerTranscript, Phase, navigation::Navigator};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<SentCommands>()
        .init_per_transcript::<Steering>()
        .add_to_phase(Phase::Act, (act, attach))
        .add_to_phase(Phase::ApplyPages, (receive, hold_edited));
}

/// A transcript, and the workspace that takes its commands.
type Addressee = (SessionId, SessionId);

fn addressee(transcript: &OpenTranscript) -> Option<Addressee> {
    let id = transcript.id.as_ref()?;
    Some((id.clone(), transcript.steered_through().unwrap_or(id).clone()))
}

/// A command that is on its way is not sent again, as by a double click.
fn send(
    fetch: &mut Fetch,
    sent: &mut SentCommands,
    (session, workspace): &Addressee,
    command: Steer,
) {
    if command.subject().is_none() || !sent.commands().any(|awaited| *awaited == command) {
        let pending = fetch.send(SteerWorkspace(workspace.clone(), command.clone()));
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
    let Some(session) = &addressee(&transcript) else { return };
    let mut send = |sent: &mut SentCommands, command| send(&mut fetch, sent, session, command);
    for action in actions.iter() {
        match (action, &mut *overlay) {
            (Action::Steer(SteerAction::Write(draft)), _) => steering.draft = draft.clone(),
            (Action::Steer(SteerAction::CycleTarget), _) => steering.picks += 1,
            (Action::Steer(SteerAction::StartWith(command)), _) => {
                effects.push(Effect::StartDraft(format!("/{command} ")));
                effects.push(Effect::FocusEnd(Field::Composer));
            }
            (Action::Steer(SteerAction::PageQueue), _) => steering.queue_page += 1,
            (Action::Steer(SteerAction::PageChoices), _) => steering.ask.choice_page += 1,
            (Action::Steer(SteerAction::Command(command)), _) => {
                send(&mut sent, command.clone());
            }
            (Action::Steer(SteerAction::Send), _) if steering.can_send(&sent) => {
                send(&mut sent, steering.command());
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

fn attach(
    mut steering: ResMut<Steering>,
    mut toast: ResMut<Toast>,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    for action in actions.iter() {
        match action {
            Action::Steer(SteerAction::DropImages) => steering.images.clear(),
            Action::Steer(SteerAction::Attach(image)) => {
                let bytes: usize = steering.images.iter().chain([image]).map(String::len).sum();
                let refusal = match steering.target() {
                    Some(agent) if !agent.abilities.images => {
                        format!("{} takes no images.", agent.name)
                    }
                    None => "No agent is here to take an image.".into(),
                    Some(_) if bytes > PROMPT_IMAGE_BYTES => {
                        "This prompt has no room for another image.".into()
                    }
                    Some(_) => {
                        steering.images.push(image.clone());
                        continue;
                    }
                };
                toast.show(refusal, time.elapsed());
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
            (Ok(_), _) if let Some(text) = text_from_draft(command) => {
                effects.push(Effect::Sent(session.clone(), text.clone()));
                if let (Steer::Send(prompt), true) = (command, is_open) {
                    steering.images.retain(|image| !prompt.images.contains(image));
                }
            }
            // So does an edit.
            (Err(_), Steer::Edit { id, text }) if is_open => {
                *overlay =
                    Overlay::EditQueued(Prompt { id: id.clone(), text: text.clone(), ..default() });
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
    mut held: Local<Option<(Addressee, String)>>,
    mut sent: ResMut<SentCommands>,
    steering: Res<Steering>,
    overlay: Res<Overlay>,
    transcript: Res<OpenTranscript>,
) {
    let can_hold = steering.status.as_ref().is_some_and(|status| status.can_hold);
    let edited = match &*overlay {
        Overlay::EditQueued(prompt) if can_hold => {
            addressee(&transcript).zip(Some(prompt.id.clone()))
        }
        _ => None,
    };
    if *held == edited {
        return;
    }
    if let Some((session, id)) = held.clone() {
        // Requests may overtake one another, and a release must not come before its hold or edit.
        if sent.commands().any(|command| command.subject() == Some(&id)) {
            return;
        }
        send(&mut fetch, &mut sent, &session, Steer::Release { id });
    }
    *held = edited;
    if let Some((session, id)) = held.clone() {
        send(&mut fetch, &mut sent, &session, Steer::Hold { id });
    }
}
