//! Creates, renames, clears and deletes stored transcripts.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Answer, Fetch, Request, Ticket},
    host::{Effect, Effects},
    input::Field,
    library::Transcript,
    view::{Overlay, Toast},
};
use ringside_protocol::SessionId;

use crate::library::Switchboard;

/// The changes that the server has yet to confirm.
#[derive(Resource, Default)]
pub(crate) struct AwaitedChanges(Vec<(Ticket, Change)>);

enum Change {
    Rename,
    Delete(SessionId),
    /// Clearing is creating a workspace and then deleting the one that it replaces.
    Create {
        replaces: Option<SessionId>,
    },
}

pub(crate) fn act(
    mut awaited: ResMut<AwaitedChanges>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    actions: Res<Actions>,
    transcript: Res<Transcript>,
) {
    for action in actions.iter() {
        let (request, change) = match (action, &mut *overlay, transcript.id.as_ref()) {
            (Action::Show(Overlay::Rename(_)), ..) => {
                effects.push(Effect::Focus(Field::Title));
                continue;
            }
            (Action::Edit(Field::Title, text), Overlay::Rename(title), _) => {
                title.clone_from(text);
                continue;
            }
            (Action::Rename, Overlay::Rename(title), Some(id)) if !title.trim().is_empty() => {
                (Request::Rename(id.clone(), title.trim().to_owned()), Change::Rename)
            }
            (Action::Delete, Overlay::Delete, Some(id)) => {
                (Request::Delete(id.clone()), Change::Delete(id.clone()))
            }
            (Action::Clear, Overlay::Clear, id) => {
                (Request::Create, Change::Create { replaces: id.cloned() })
            }
            (Action::New, ..) => (Request::Create, Change::Create { replaces: None }),
            _ => continue,
        };
        awaited.0.push((fetch.send(request), change));
        *overlay = Overlay::None;
    }
}

pub(crate) fn receive(
    mut awaited: ResMut<AwaitedChanges>,
    mut board: Switchboard,
    mut toast: ResMut<Toast>,
    time: Res<Time>,
) {
    for (ticket, change) in std::mem::take(&mut awaited.0) {
        let Some(outcome) = board.fetch.collect(ticket) else {
            awaited.0.push((ticket, change));
            continue;
        };
        match (outcome, change) {
            (Err(error), _) => {
                toast.show(error.message, time.elapsed());
            }
            (Ok(Answer::Create(id)), Change::Create { replaces }) => {
                board.open(id);
                let delete = |old: SessionId| {
                    (board.fetch.send(Request::Delete(old.clone())), Change::Delete(old))
                };
                awaited.0.extend(replaces.map(delete));
            }
            (Ok(_), Change::Delete(id)) => {
                board.library.entries.retain(|entry| entry.id != id);
                // With no transcript open, the list opens its first.
                if board.transcript.id == Some(id) {
                    board.close();
                }
            }
            (Ok(_), _) => {}
        }
        board.refresh();
    }
}
