//! Shows the open transcript's bookmarks on their rows, and edits them.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    bookmarks::{BookmarkAction, BookmarkDraft, Bookmarks},
    embedding::Features,
    fetch::{Fetch, Pending},
    find::Find,
    host::{Effect, Effects},
    input::Field,
    replay::Replay,
    request::{ListBookmarks, RemoveBookmark, SetBookmark},
    ring::Ring,
    row::{Body, SourceKey},
    scroll::Scroll,
    transcript::OpenTranscript,
    view::{Overlay, Toast},
};
use ringside_protocol::{BookmarksQuery, Location, NewBookmark};
use ringside_typeset::{Bookmarking, Document, Target};

use crate::{AddToPhase, InitPerTranscript, Phase, Rows, list::calls_for_refresh};

/// More of a row than the dialog has room for.
const EXCERPT_BYTES: usize = 200;

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Bookmarks>()
        .init_per_transcript::<Saving>()
        .add_to_phase(Phase::Act, (open_dialog, edit))
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Measure, mark_rows)
        .add_to_phase(Phase::Request, request);
}

/// The dialog stays until the server has confirmed, so that a failure loses no note.
#[derive(Resource, Default)]
struct Saving(Option<Pending<()>>);

fn open_dialog(
    mut effects: ResMut<Effects>,
    mut overlay: ResMut<Overlay>,
    actions: Res<Actions>,
    bookmarks: Res<Bookmarks>,
    find: Res<Find>,
    rows: Rows,
) {
    for action in actions.iter() {
        let row = match action {
            Action::Use(used, Target::Bookmark) => {
                rows.bookmarkable().find(|(_, key, _)| *key == used)
            }
            Action::Bookmark(BookmarkAction::Here) => {
                let hit = find.hits.in_view().filter(|_| find.highlights());
                let has_hit = |key: &SourceKey| {
                    hit.is_some_and(|(object, mark)| {
                        *object == key.object_id && find.hits.in_row(key).contains(mark)
                    })
                };
                rows.bookmarkable().min_by_key(|(slot, key, _)| (!has_hit(key), slot.top < 0))
            }
            _ => None,
        };
        if let Some((_, key, body)) = row {
            *overlay = Overlay::Bookmark(draft(key, body, &bookmarks));
            effects.push(Effect::Focus(Field::Note));
        }
    }
}

fn draft(key: &SourceKey, body: &Document, bookmarks: &Bookmarks) -> BookmarkDraft {
    let (saved, text) = (bookmarks.on(key), &body.row().text);
    let row = saved.map_or(key.raw_start, |bookmark| bookmark.row);
    BookmarkDraft {
        at: Location { object_id: key.object_id.clone(), row },
        excerpt: text[..text.floor_char_boundary(EXCERPT_BYTES)].into(),
        note: saved.map(|bookmark| bookmark.note.clone()).unwrap_or_default(),
        exists: saved.is_some(),
    }
}

fn edit(
    mut bookmarks: ResMut<Bookmarks>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    mut saving: ResMut<Saving>,
    actions: Res<Actions>,
    transcript: Res<OpenTranscript>,
) {
    if actions.iter().any(calls_for_refresh) {
        bookmarks.is_stale = true;
    }
    let (Overlay::Bookmark(draft), Some(id)) = (&mut *overlay, &transcript.id) else { return };
    for action in actions.iter() {
        match action {
            Action::Edit(Field::Note, text) => draft.note.clone_from(text),
            Action::Bookmark(BookmarkAction::Save) => {
                let Location { object_id, row } = draft.at.clone();
                let bookmark = NewBookmark { object_id, row, note: draft.note.clone() };
                saving.0 = Some(fetch.send(SetBookmark(id.clone(), bookmark)));
            }
            Action::Bookmark(BookmarkAction::Remove) => {
                saving.0 = Some(fetch.send(RemoveBookmark(id.clone(), draft.at.clone())));
            }
            _ => {}
        }
    }
}

fn receive(
    mut bookmarks: ResMut<Bookmarks>,
    mut fetch: ResMut<Fetch>,
    mut overlay: ResMut<Overlay>,
    mut saving: ResMut<Saving>,
    mut toast: ResMut<Toast>,
    time: Res<Time>,
) {
    if let Some(answer) = fetch.collect(&bookmarks.awaited) {
        bookmarks.take_in(answer, usize::MAX, &mut Scroll::default());
    }
    let Some(result) = fetch.collect(&saving.0) else { return };
    (saving.0, bookmarks.is_stale) = (None, true);
    match result {
        Err(error) => _ = toast.show(error.message, time.elapsed()),
        Ok(()) if matches!(*overlay, Overlay::Bookmark(_)) => *overlay = Overlay::None,
        Ok(()) => {}
    }
}

fn mark_rows(
    mut bodies: Query<(&SourceKey, &mut Body)>,
    bookmarks: Res<Bookmarks>,
    features: Res<Features>,
    replay: Res<Replay>,
    ring: Res<Ring>,
) {
    if !features.has_list || !(bookmarks.is_changed() || ring.is_changed()) {
        return;
    }
    for (key, mut body) in &mut bodies {
        let bookmarking = match bookmarks.on(key) {
            // A replay's rows are not those that are stored.
            _ if replay.is_some() => Bookmarking::Unavailable,
            Some(bookmark) => Bookmarking::Marked(bookmark.note.as_str().into()),
            None => Bookmarking::Unmarked,
        };
        if *body.bookmarking() != bookmarking {
            body.set_bookmarking(bookmarking);
        }
    }
}

fn request(
    mut bookmarks: ResMut<Bookmarks>,
    mut fetch: ResMut<Fetch>,
    features: Res<Features>,
    ring: Res<Ring>,
    transcript: Res<OpenTranscript>,
) {
    // The text comes first.
    if features.has_list
        && ring.viewed().is_some()
        && let Some(cursor) = bookmarks.due(usize::MAX)
    {
        let query = BookmarksQuery { session_id: transcript.id.clone(), q: None, cursor };
        bookmarks.wait_for(fetch.send_as(ListBookmarks(query)));
    }
}
