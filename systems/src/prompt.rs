//! Jumps from prompt to prompt.

use bevy::prelude::*;
use ringside_components::{
    anchor::Landing,
    direction::{
        Direction::{Earlier, Newer},
        Ends,
    },
    layout::Layout,
    navigation::{Intent, PromptSearch},
    rewinds::UndoneRows,
    row::SourceKey,
    screen::Viewport,
    view::Toast,
};
use ringside_protocol::Role;

use crate::{AddToPhase, Phase, navigation::Navigator};

pub(crate) fn plugin(app: &mut App) {
    app.add_to_phase(Phase::SpawnRows, search);
}

/// Goes to the neighbouring prompt, reading a bounded number of pages until one turns up.
fn search(
    mut navigator: Navigator,
    mut toast: ResMut<Toast>,
    layout: Res<Layout>,
    time: Res<Time>,
    undone: Res<UndoneRows>,
    viewport: Res<Viewport>,
    keys: Query<&SourceKey>,
) {
    let Some(PromptSearch { direction, pages_left }) = navigator.navigation.prompt_search else {
        return;
    };
    let ring = &navigator.ring;
    let rows = ring.rows();
    // If the top row is no longer held, the window has moved past it and all of it is new.
    let top = layout
        .outermost(Earlier)
        .and_then(|slot| Some((ring.index_of(keys.get(slot.entity).ok()?)?, slot.top)));
    let is_prompt = |&index: &usize| {
        let is_open = undone.opened.contains(&rows[index].key);
        rows[index].row.role == Role::User && (is_open || !undone.has(&rows[index]))
    };
    let found = match direction {
        Earlier => (0..top.map_or(rows.len(), |(at, y)| at + usize::from(y < 0))).rfind(is_prompt),
        Newer => {
            let next = top.map_or(0, |(at, y)| at + usize::from(y <= viewport.head_room));
            (next..rows.len()).find(is_prompt)
        }
    };

    if let Some(index) = found {
        navigator.go_to_row(index, Landing::TOP);
    } else if ring.beyond(direction).is_none() {
        navigator.navigation.prompt_search = None;
        match direction {
            Earlier => navigator.go_to_first_row(),
            Newer => navigator.go_to_latest(),
        }
    } else if navigator.navigation.awaited().is_some() {
        // The answer brings the next frame.
    } else if pages_left == 0 {
        let outermost = Ends { earlier: 0, newer: rows.len().saturating_sub(1) };
        navigator.go_to_row(outermost[direction], Landing::TOP);
        navigator.navigation.prompt_search = None;
        toast.show("No prompt this far. Press again to go on.", time.elapsed());
    } else {
        // A chain is never walked unasked, so each press there reads one page.
        let pages_left = if ring.is_ordered() { pages_left - 1 } else { 0 };
        navigator.navigation.want(Intent::Extend(direction));
        navigator.navigation.prompt_search = Some(PromptSearch { direction, pages_left });
    }
}
