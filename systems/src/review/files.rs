//! Reads the list of changed files, and the edits to the one that is open.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::Fetch,
    request::{ListChanges, ReadDiff},
    review::{ChangedFiles, FileView, OpenFile, ReviewAction, ReviewPlace, ReviewTab, Sums},
    route::Jumps,
    scroll::{ScrollKey, Scrolls},
    transcript::OpenTranscript,
};
use ringside_protocol::{ChangesQuery, DiffQuery};

use crate::{AddToPhase, InitPerTranscript, Phase};

const SCROLL: ScrollKey = ReviewTab::Changes.scroll();

pub(super) fn plugin(app: &mut App) {
    app.init_per_transcript::<ChangedFiles>()
        .init_per_transcript::<OpenFile>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (notice_edits, receive))
        .add_to_phase(Phase::Request, request);
}

fn act(mut file: ResMut<OpenFile>, mut jumps: ResMut<Jumps>, actions: Res<Actions>) {
    for action in actions.iter() {
        match action {
            Action::Review(ReviewAction::OpenFile(path)) => {
                // So the browser's Back closes it.
                jumps.0 += u32::from(file.is_none());
                file.0 = Some(FileView { path: path.clone(), ..FileView::default() });
            }
            Action::Review(ReviewAction::SetNet(is_net)) if let Some(file) = &mut file.0 => {
                file.is_net = *is_net;
                file.lines.restart();
            }
            // These are about the rows.
            Action::Review(_)
            | Action::Step(..)
            | Action::Turn(_)
            | Action::Find(_)
            | Action::Open(_)
            | Action::Restore(_)
                if file.is_some() =>
            {
                file.0 = None;
            }
            _ => {}
        }
    }
}

/// Reads both again once the session's sums show that its edits have changed.
fn notice_edits(
    mut file: ResMut<OpenFile>,
    mut files: ResMut<ChangedFiles>,
    mut last: Local<Option<[u64; 3]>>,
    sums: Res<Sums>,
) {
    let now = sums
        .review
        .as_ref()
        .filter(|it| it.is_complete())
        .map(|it| [it.files, it.added, it.removed]);
    if std::mem::replace(&mut *last, now).is_some_and(|before| Some(before) != now) {
        files.is_stale = true;
        file.iter_mut().for_each(|file| file.lines.is_stale = true);
    }
}

/// A line of a diff is less than half as high as any item of a list.
fn needed_lines(scrolls: &Scrolls) -> usize {
    let first = scrolls.get(FileView::SCROLL).map_or(0, |scroll| scroll.item);
    first.saturating_add(4 * (scrolls.needed(FileView::SCROLL) - first))
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut file: ResMut<OpenFile>,
    mut files: ResMut<ChangedFiles>,
    mut scrolls: ResMut<Scrolls>,
) {
    if let Some(answer) = fetch.collect(&files.awaited) {
        files.take_in(answer, scrolls.needed(SCROLL), scrolls.of(SCROLL));
    }
    if let Some(answer) =
        fetch.collect(file.0.as_ref().and_then(|file| file.lines.awaited.as_ref()))
        && let Some(file) = &mut file.0
    {
        file.lines.take_in(answer, needed_lines(&scrolls), scrolls.of(FileView::SCROLL));
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut file: ResMut<OpenFile>,
    mut files: ResMut<ChangedFiles>,
    place: Res<ReviewPlace>,
    scrolls: Res<Scrolls>,
    tab: Res<ReviewTab>,
    transcript: Res<OpenTranscript>,
) {
    let Some(id) = transcript.id.as_ref().filter(|_| *place != ReviewPlace::Hidden) else {
        if file.is_some() {
            file.0 = None;
        }
        return;
    };
    if *tab == ReviewTab::Changes
        && let Some(cursor) = files.due(scrolls.needed(SCROLL))
    {
        files.wait_for(fetch.send_as(ListChanges(id.clone(), ChangesQuery { cursor })));
    }
    if let Some(cursor) = file.0.as_ref().and_then(|file| file.lines.due(needed_lines(&scrolls)))
        && let Some(FileView { path, is_net, lines }) = &mut file.0
    {
        lines.wait_for(
            fetch.send_as(ReadDiff(
                id.clone(),
                DiffQuery { path: path.clone(), net: *is_net, cursor },
            )),
        );
    }
}
