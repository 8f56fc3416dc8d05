//! Creates, renames, stars, clears and deletes transcripts.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    chooser::{Alternative, Chooser},
    fetch::{Fetch, Pending},
    home::{Home, HomeItem},
    host::{Effect, Effects},
    input::Field,
    list::TranscriptList,
    request::{
        ChangeSession, ChooseArchiving, CreateWorkspace, DeleteSession, ListFolders, MarkRead,
    },
    steering::Steering,
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{
    ArchiveChoice, Folders, NewWorkspace, ReadMark, SessionChange, SessionId, last_name,
};

use crate::{AddToPhase, Phase, next_frame::NextFrame, scope::close_transcript, transcript};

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
    /// What comes before creating a workspace.
    Folders(Pending<Folders>),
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

    fn create(fetch: &mut Fetch, folder: Option<String>, replaces: Option<SessionId>) -> Self {
        let created = fetch.send(CreateWorkspace(NewWorkspace { title: String::new(), folder }));
        Self::Create { created, replaces }
    }
}

fn choice_of(folders: Vec<String>) -> Action {
    let alternative = |folder: String| Alternative {
        label: last_name(&folder).into(),
        detail: folder.clone(),
        is_current: false,
        action: Action::NewIn(folder),
    };
    let chooser =
        Chooser::new("Where should the agent work?", folders.into_iter().map(alternative));
    Action::Show(Overlay::Choose(chooser))
}

fn act(
    mut awaited: ResMut<AwaitedChanges>,
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    actions: Res<Actions>,
    steering: Res<Steering>,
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
            (Action::Clear, Overlay::Clear, id) => {
                let folder = steering.agents().iter().find_map(|agent| agent.folder.clone());
                Change::create(&mut fetch, folder, id.cloned())
            }
            (&Action::MarkRead(ref id, until), ..) => {
                Change::Plain(fetch.send(MarkRead(id.clone(), ReadMark { until })))
            }
            (&Action::KeepCopies(keep_current), ..) => {
                Change::Plain(fetch.send(ChooseArchiving(ArchiveChoice { keep_current })))
            }
            (Action::Share, _, Some(id)) => {
                effects.push(Effect::Share(id.clone()));
                *overlay = Overlay::None;
                continue;
            }
            (Action::New, ..) => Change::Folders(fetch.send(ListFolders)),
            (Action::NewIn(folder), ..) => Change::create(&mut fetch, Some(folder.clone()), None),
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
    mut next_frame: NextFrame,
    mut list: ResMut<TranscriptList>,
    mut toast: ResMut<Toast>,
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
            Change::Folders(listed) => fetch.collect(listed).map(|result| {
                match result?.folders {
                    folders if folders.len() > 1 => next_frame.act(choice_of(folders)),
                    _ => awaited.0.push(Change::create(&mut fetch, None, None)),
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
                next_frame.act(Action::RefreshList);
            }
        }
    }
}
