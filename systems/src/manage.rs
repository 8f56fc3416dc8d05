//! Creates, renames, stars, clears and deletes transcripts.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Fetch, Pending},
    home::{Home, HomeItem},
    host::{Effect, Effects, Wake},
    input::{Field, Input, Inputs},
    list::TranscriptList,
    request::{ChangeSession, ChooseArchiving, CreateWorkspace, DeleteSession},
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{ArchiveChoice, SessionChange, SessionId};

use crate::{AddToPhase, Phase, scope::close_transcript, transcript};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<AwaitedChanges>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, receive);
}

/// The changes that the server has yet to confirm. They outlast the transcript that they are about.
#[derive(Resource, Default)]
struct AwaitedChanges(Vec<Change>);

enum Change {
    /// Nothing follows from it but a fresh list.
    Plain(Pending<()>),
    Star(Pending<()>, SessionId, bool),
    Delete(Pending<()>, SessionId),
    /// Clearing is creating a workspace and then deleting the one that it replaces.
    Create {
        created: Pending<SessionId>,
        replaces: Option<SessionId>,
    },
}

impl Change {
    fn delete(fetch: &mut Fetch, id: SessionId) -> Self {
        Self::Delete(fetch.send(DeleteSession(id.clone())), id)
    }

    fn create(fetch: &mut Fetch, replaces: Option<SessionId>) -> Self {
        Self::Create { created: fetch.send(CreateWorkspace), replaces }
    }
}

fn act(
    mut awaited: ResMut<AwaitedChanges>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    actions: Res<Actions>,
    transcript: Res<OpenTranscript>,
) {
    for action in actions.iter() {
        let change = match (action, &mut *overlay, transcript.id.as_ref()) {
            (Action::Show(Overlay::Rename(_)), ..) => {
                effects.push(Effect::Focus(Field::Title));
                continue;
            }
            (Action::Edit(Field::Title, text), Overlay::Rename(title), _) => {
                title.clone_from(text);
                continue;
            }
            (Action::Rename, Overlay::Rename(title), Some(id)) if !title.trim().is_empty() => {
                let change = SessionChange { title: Some(title.trim().into()), starred: None };
                Change::Plain(fetch.send(ChangeSession(id.clone(), change)))
            }
            (Action::Star(id, starred), ..) => {
                let change = SessionChange { title: None, starred: Some(*starred) };
                Change::Star(fetch.send(ChangeSession(id.clone(), change)), id.clone(), *starred)
            }
            (Action::Delete, Overlay::Delete, Some(id)) => Change::delete(&mut fetch, id.clone()),
            (Action::Clear, Overlay::Clear, id) => Change::create(&mut fetch, id.cloned()),
            (&Action::KeepCopies(keep_current), ..) => {
                Change::Plain(fetch.send(ChooseArchiving(ArchiveChoice { keep_current })))
            }
            (Action::Share, _, Some(id)) => {
                effects.push(Effect::Share(id.clone()));
                *overlay = Overlay::None;
                continue;
            }
            (Action::New, ..) => Change::create(&mut fetch, None),
            _ => continue,
        };
        awaited.0.push(change);
        *overlay = Overlay::None;
    }
}

fn receive(
    mut awaited: ResMut<AwaitedChanges>,
    mut commands: Commands,
    mut fetch: ResMut<Fetch>,
    mut home: ResMut<Home>,
    mut inputs: ResMut<Inputs>,
    mut list: ResMut<TranscriptList>,
    mut toast: ResMut<Toast>,
    mut wake: ResMut<Wake>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    for change in std::mem::take(&mut awaited.0) {
        let result = match &change {
            Change::Plain(done) => fetch.collect(done),
            // A search is repeated only after a rest, and the star should show at once.
            Change::Star(starred, id, is_starred) => fetch.collect(starred).map(|result| {
                let shown = home.list.items.iter_mut().filter_map(HomeItem::session_mut);
                result.map(|()| {
                    shown.filter(|it| it.id == *id).for_each(|it| it.starred = *is_starred);
                })
            }),
            Change::Delete(deleted, id) => fetch.collect(deleted).map(|result| {
                result?;
                list.items.retain(|entry| entry.id != *id);
                // With no transcript open, the list picks the screen.
                if transcript.id.as_ref() == Some(id) {
                    commands.queue(close_transcript);
                }
                Ok(())
            }),
            Change::Create { created, replaces } => fetch.collect(created).map(|result| {
                commands.queue(transcript::open(result?));
                awaited.0.extend(replaces.clone().map(|old| Change::delete(&mut fetch, old)));
                Ok(())
            }),
        };
        match result {
            None => awaited.0.push(change),
            Some(result) => {
                if let Err(error) = result {
                    toast.show(error.message, time.elapsed());
                }
                inputs.push(Input::Act(Action::RefreshList));
                wake.now();
            }
        }
    }
}
