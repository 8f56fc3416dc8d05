//! Steps from one prompt, failure or edit to the next.

use bevy::prelude::*;
use ringside_components::{
    anchor::{Destination, Landing, Position},
    direction::{
        Direction::{Earlier, Newer},
        Ends,
    },
    layout::Layout,
    navigation::{Intent, Landmark, LandmarkSearch},
    page::HeldRow,
    review::VisitedRow,
    rewinds::UndoneRows,
    ring::Ring,
    row::SourceKey,
    screen::Viewport,
    view::Toast,
};
use ringside_protocol::{CallStatus, RawRow, Role, ToolCall};

use crate::{AddToPhase, InitPerTranscript, Phase, navigation::Navigator};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<VisitedRow>().add_to_phase(Phase::SpawnRows, search);
}

/// The index of a row in the window, and one of its raw rows.
type WindowPlace = (usize, RawRow);

/// Goes to the neighbouring landmark, reading a bounded number of pages until one turns up.
fn search(
    mut navigator: Navigator,
    mut toast: ResMut<Toast>,
    mut visited: ResMut<VisitedRow>,
    layout: Res<Layout>,
    time: Res<Time>,
    undone: Res<UndoneRows>,
    viewport: Res<Viewport>,
    keys: Query<&SourceKey>,
) {
    let Some(search @ LandmarkSearch { landmark, direction, pages_left }) =
        navigator.navigation.landmark_search
    else {
        return;
    };
    let (ring, rows) = (&navigator.ring, navigator.ring.rows());
    // If the rows on screen are no longer held, the window has moved past them and all of it is new.
    let on_screen = layout
        .visible()
        .iter()
        .filter_map(|slot| Some((ring.index_of(keys.get(slot.entity).ok()?)?, slot.top)));
    let from = start(search, &on_screen.collect::<Vec<_>>(), ring, &visited, viewport.head_room);
    let shown = rows
        .iter()
        .enumerate()
        .filter(|(_, held)| undone.opened.contains(&held.key) || !undone.has(held));
    let mut places =
        shown.flat_map(|(index, held)| raw_rows(landmark, held).map(move |row| (index, row)));
    let found = match direction {
        Earlier => places.rfind(|&place| from.is_none_or(|from| place < from)),
        Newer => places.find(|&place| from.is_none_or(|from| place >= from)),
    };
    drop(places);

    let noun = match landmark {
        Landmark::Prompt => "prompt",
        Landmark::Failure => "failure",
        Landmark::Edit => "edit",
    };
    if let Some((index, row)) = found {
        let object = rows[index].key.object_id.clone();
        visited.0 = Some((object.clone(), row));
        let landing = if landmark == Landmark::Prompt { Landing::TOP } else { Landing::Opened };
        navigator.arrive(Position::Arriving(Destination { object, row, landing }));
    } else if ring.beyond(direction).is_none() {
        navigator.navigation.landmark_search = None;
        match (landmark, direction) {
            (Landmark::Prompt, Earlier) => navigator.go_to_first_row(),
            (Landmark::Prompt, Newer) => navigator.go_to_latest(),
            (_, Earlier) => _ = toast.show(format!("No earlier {noun}."), time.elapsed()),
            (_, Newer) => _ = toast.show(format!("No later {noun}."), time.elapsed()),
        }
    } else if navigator.navigation.awaited().is_some() {
        // The answer brings the next frame.
    } else if pages_left == 0 {
        let outermost = Ends { earlier: 0, newer: rows.len().saturating_sub(1) };
        navigator.go_to_row(outermost[direction], Landing::TOP);
        navigator.navigation.landmark_search = None;
        toast.show(format!("No {noun} this far. Press again to go on."), time.elapsed());
    } else {
        // A chain is never walked unasked, so each press there reads one page.
        let pages_left = if ring.is_ordered() { pages_left - 1 } else { 0 };
        navigator.navigation.want(Intent::Extend(direction));
        navigator.navigation.landmark_search = Some(LandmarkSearch { pages_left, ..search });
    }
}

/// The place that divides the landmarks before the reader from those ahead. `on_screen` has the
/// index and the top of each row there.
fn start(
    LandmarkSearch { landmark, direction, .. }: LandmarkSearch,
    on_screen: &[(usize, i32)],
    ring: &Ring,
    visited: &VisitedRow,
    head_room: i32,
) -> Option<WindowPlace> {
    let (&(first, top), &(last, _)) = on_screen.first().zip(on_screen.last())?;
    let is_past = |is_past: bool| Some((first + usize::from(is_past), RawRow(0)));
    let index = visited
        .as_ref()
        .and_then(|(object, row)| Some((ring.viewed()?.nearest(object, *row)?, *row)));
    let visited = index.filter(|&(index, row)| {
        (first..=last).contains(&index) && row < ring.rows()[index].key.raw_end
    });
    match (landmark, direction, visited) {
        (Landmark::Prompt, Earlier, _) => is_past(top < 0),
        (Landmark::Prompt, Newer, _) => is_past(top <= head_room),
        (_, _, Some((index, row))) => Some((index, RawRow(row.0 + u32::from(direction == Newer)))),
        // Those on screen may be folded away, so they come first either way.
        (_, Earlier, None) => Some((last + 1, RawRow(0))),
        (_, Newer, None) => is_past(false),
    }
}

fn raw_rows(
    landmark: Landmark,
    HeldRow { key, row, .. }: &HeldRow,
) -> impl DoubleEndedIterator<Item = RawRow> {
    let is_own = matches!(
        (landmark, row.role),
        (Landmark::Prompt, Role::User) | (Landmark::Failure, Role::Error)
    );
    let is_one = move |call: &&ToolCall| match landmark {
        Landmark::Prompt => false,
        Landmark::Failure => call.status == CallStatus::Failed,
        Landmark::Edit => {
            call.status == CallStatus::Done && call.lines.is_some() && call.input.is_some()
        }
    };
    let calls = row
        .calls
        .iter()
        .filter(is_one)
        .filter_map(|call| Some(call.input.as_ref().or(call.output.as_ref())?.row));
    is_own.then_some(key.raw_start).into_iter().chain(calls)
}
