//! Renames and deletes stored transcripts.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Answer, Fetch, Request, Ticket},
    host::{Effect, Effects},
    input::Field,
    library::{Library, Transcript},
    view::{Overlay, Toast},
};
use ringside_protocol::SessionId;

/// The changes that the server has yet to confirm.
#[derive(Resource, Default)]
pub(crate) struct AwaitedChanges(Vec<(Ticket, SessionId)>);

pub(crate) fn act(
    mut awaited: ResMut<AwaitedChanges>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    actions: Res<Actions>,
    transcript: Res<Transcript>,
) {
    let Some(id) = &transcript.id else { return };
    for action in actions.iter() {
        let request = match (action, &mut *overlay) {
            (Action::Show(Overlay::Rename(_)), _) => {
                effects.push(Effect::Focus(Field::Title));
                continue;
            }
            (Action::Edit(Field::Title, text), Overlay::Rename(title)) => {
                title.clone_from(text);
                continue;
            }
            (Action::Rename, Overlay::Rename(title)) if !title.trim().is_empty() => {
                Request::Rename(id.clone(), title.trim().to_owned())
            }
            (Action::Delete, Overlay::Delete) => Request::Delete(id.clone()),
            _ => continue,
        };
        awaited.0.push((fetch.send(request), id.clone()));
        *overlay = Overlay::None;
    }
}

pub(crate) fn receive(
    mut awaited: ResMut<AwaitedChanges>,
    mut fetch: ResMut<Fetch>,
    mut library: ResMut<Library>,
    mut toast: ResMut<Toast>,
    mut transcript: ResMut<Transcript>,
    time: Res<Time>,
) {
    awaited.0.retain(|(ticket, id)| {
        let Some(outcome) = fetch.collect(*ticket) else { return true };
        let is_open = transcript.id.as_ref() == Some(id);
        match outcome {
            Ok(Answer::Session(renamed)) => {
                let listed = library.entries.iter_mut().find(|entry| entry.id == *id);
                for summary in
                    listed.into_iter().chain(transcript.summary.as_mut().filter(|_| is_open))
                {
                    summary.clone_from(&renamed);
                }
            }
            Ok(_) => {
                library.entries.retain(|entry| entry.id != *id);
                // With no transcript open, the list opens its first.
                if is_open {
                    (transcript.id, transcript.summary) = (None, None);
                }
            }
            Err(error) => {
                toast.show(error.message, time.elapsed());
            }
        }
        false
    });
}
