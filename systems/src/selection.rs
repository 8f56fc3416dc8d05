//! Starts, extends and copies the selection.

use std::mem::take;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    direction::{Direction, Ends},
    gesture::{Gesture, PointerState},
    host::{Effect, Effects, Wake},
    motion::RowScroll,
    page::HeldRow,
    ring::Ring,
    row::{RowEntities, SourceKey},
    screen::CssPoint,
    selection::{DEPARTED_BYTES, Extent, Granularity, Selected, Selection, SelectionEnd},
    view::{Preferences, Toast},
};
use ringside_typeset::Spot;

use crate::{AddToPhase, InitPerTranscript, Phase, Rows};

/// CSS pixels from the viewport's edges within which a drag scrolls.
const EDGE: f32 = 16.0;
/// CSS pixels a second that a drag scrolls for each pixel past that.
const EDGE_SPEED: f32 = 24.0;
const ROW_SEPARATOR: &str = "\n\n";

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Selected>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::SpawnRows, keep_departing)
        .add_to_phase(Phase::Place, follow_pointer);
}

fn end_at(point: CssPoint, granularity: Granularity, rows: &mut Rows) -> Option<SelectionEnd> {
    let (entity, point) = rows.nearest(point)?;
    let (key, body) = rows.get_mut(entity)?;
    let spot = body.spot_at(point);
    let spots = match granularity {
        Granularity::Character => spot..spot,
        Granularity::Word => body.word_at(spot),
        Granularity::Paragraph => body.paragraph_at(spot),
    };
    Some(SelectionEnd { key: key.clone(), spots })
}

pub(crate) fn begin(
    selected: &mut Selected,
    point: CssPoint,
    granularity: Granularity,
    rows: &mut Rows,
) {
    selected.0 = end_at(point, granularity, rows)
        .map(|selection_end| Selection::new(selection_end, granularity));
}

pub(crate) fn extend(selected: &mut Selected, point: CssPoint, rows: &mut Rows, ring: &Ring) {
    let Some(selection) = &mut selected.0 else { return };
    let Some(reach) = end_at(point, selection.granularity, rows) else { return };
    selection.reach = reach;
    // Whatever lay beyond the pointer is no longer selected.
    if let Some(extent) = selection.extent(|key| ring.index_of(key)) {
        selection.departed[extent.toward].clear();
    }
}

/// Keeps the selection under a pointer that rests while the rows move, and scrolls at the edges.
fn follow_pointer(
    mut row_scroll: ResMut<RowScroll>,
    mut rows: Rows,
    mut selected: ResMut<Selected>,
    mut wake: ResMut<Wake>,
    pointer_state: Res<PointerState>,
    ring: Res<Ring>,
    time: Res<Time>,
) {
    let (Gesture::Selecting, Some(point)) = (&pointer_state.gesture, pointer_state.at) else {
        return;
    };
    extend(&mut selected, point, &mut rows, &ring);

    let calm = rows.screen.css_rect(rows.viewport.column).inflate(0.0, -EDGE);
    let overshoot = point.y - point.y.min(calm.max.y).max(calm.min.y);
    if overshoot != 0.0 && selected.0.as_ref().is_some_and(|selection| !selection.is_empty()) {
        row_scroll.motion.shift(overshoot * EDGE_SPEED * time.delta_secs().min(0.1));
        wake.now();
    }
}

fn act(
    mut effects: ResMut<Effects>,
    mut selected: ResMut<Selected>,
    mut toast: ResMut<Toast>,
    actions: Res<Actions>,
    entities: Res<RowEntities>,
    preferences: Res<Preferences>,
    ring: Res<Ring>,
    rows: Rows,
    time: Res<Time>,
) {
    for action in actions.iter() {
        if *action == Action::CopySelection {
            let text = text_of(&selected, &entities, &preferences, &rows);
            effects.push(Effect::Copy(text.into()));
            toast.show("Copied", time.elapsed());
        }
        if *action == Action::SelectAll {
            selected.0 = all_of(&ring);
            if !Direction::BOTH.into_iter().all(|end| ring.reaches(end)) {
                toast.show(
                    "Selected the loaded rows, which are not the whole transcript.",
                    time.elapsed(),
                );
            }
        }
        if matches!(action, Action::CopySelection | Action::Deselect | Action::Dismiss) {
            selected.0 = None;
        }
    }
}

fn all_of(ring: &Ring) -> Option<Selection> {
    let selection_end =
        |held: &HeldRow, spot| SelectionEnd { key: held.key.clone(), spots: spot..spot };
    let start =
        Selection::new(selection_end(ring.rows().front()?, Spot::START), Granularity::Character);
    Some(Selection { reach: selection_end(ring.rows().back()?, Spot::END), ..start })
}

/// The selected text, as it is shown.
pub fn selected_text(
    selected: Res<Selected>,
    entities: Res<RowEntities>,
    preferences: Res<Preferences>,
    rows: Rows,
) -> String {
    text_of(&selected, &entities, &preferences, &rows)
}

fn text_of(
    selected: &Selected,
    entities: &RowEntities,
    preferences: &Preferences,
    rows: &Rows,
) -> String {
    let Some(selection) = &selected.0 else { return String::new() };
    let held = selected_rows(selection, entities, preferences, rows).map(|(_, text)| text());
    let (earlier, newer) = (&selection.departed.earlier, &selection.departed.newer);
    join([earlier.clone()].into_iter().chain(held).chain([newer.clone()]))
}

/// Each selected row that has an entity, with a way to get its selected text.
fn selected_rows<'a>(
    selection: &Selection,
    entities: &'a RowEntities,
    preferences: &'a Preferences,
    rows: &'a Rows,
) -> impl Iterator<Item = (&'a SourceKey, impl Fn() -> String + 'a)> + 'a {
    let has_key =
        |entity, wanted: &SourceKey| rows.get(entity).is_some_and(|(key, _)| key == wanted);
    let extent = selection.extent(|key| entities.iter().position(|&entity| has_key(entity, key)));
    // A drag that overshoots into the next row's header has still selected one row.
    let has_text = |extent: &Extent, index: usize| {
        let spots = rows.get(entities[index]).zip(extent.within(index));
        spots.is_some_and(|((_, body), spots)| !body.text_between(spots).is_empty())
    };
    let spans_rows = selection.departed != Ends::default()
        || extent.as_ref().is_some_and(|it| {
            (it.start.0..=it.end.0).filter(|&index| has_text(it, index)).nth(1).is_some()
        });
    entities.iter().enumerate().filter_map(move |(index, &entity)| {
        let extent =
            extent.as_ref().filter(|extent| (extent.start.0..=extent.end.0).contains(&index))?;
        let (key, body) = rows.get(entity)?;
        let spots =
            extent.within(index).filter(|_| preferences.shows(body.row().role, body.standing()));
        let text = move || match spots.clone().map(|spots| body.text_between(spots)) {
            Some(text) if spans_rows && !text.is_empty() => format!("{}:\n{text}", body.speaker()),
            text => text.unwrap_or_default(),
        };
        Some((key, text))
    })
}

fn join(texts: impl Iterator<Item = String>) -> String {
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(ROW_SEPARATOR)
}

/// Saves the selected text of rows that are about to lose their entities.
fn keep_departing(
    mut selected: ResMut<Selected>,
    mut toast: ResMut<Toast>,
    entities: Res<RowEntities>,
    preferences: Res<Preferences>,
    ring: Res<Ring>,
    rows: Rows,
    time: Res<Time>,
) {
    let Some(selection) = selected.0.as_mut().filter(|_| ring.is_changed()) else { return };
    let is_held = |key: &SourceKey| ring.index_of(key).is_some();
    if is_held(&selection.pivot.key) && is_held(&selection.reach.key) {
        return;
    }

    // Rows leave from the window's ends, so those that stay are one run.
    let all: Vec<_> = selected_rows(selection, &entities, &preferences, &rows).collect();
    let first = all.iter().position(|(key, _)| is_held(key)).unwrap_or(all.len());
    let last = all.iter().rposition(|(key, _)| is_held(key)).map_or(all.len(), |index| index + 1);
    let departed = &mut selection.departed;
    let (before, after) = (all[..first].iter(), all[last..].iter());
    departed.earlier =
        join([take(&mut departed.earlier)].into_iter().chain(before.map(|row| row.1())));
    departed.newer = join(after.map(|row| row.1()).chain([take(&mut departed.newer)]));

    if departed.earlier.len() + departed.newer.len() > DEPARTED_BYTES {
        toast.show("The selection grew past 8 MB and was dropped.", time.elapsed());
        return selected.0 = None;
    }
    let starts_at_pivot = all.first().is_some_and(|(key, _)| **key == selection.pivot.key);
    let (start, end) = match starts_at_pivot {
        true => (&mut selection.pivot, &mut selection.reach),
        false => (&mut selection.reach, &mut selection.pivot),
    };
    let staying = &all[first..last];
    for (selection_end, row, spot) in
        [(start, staying.first(), Spot::START), (end, staying.last(), Spot::END)]
    {
        if let Some((key, _)) = row.filter(|_| !is_held(&selection_end.key)) {
            *selection_end = SelectionEnd { key: (*key).clone(), spots: spot..spot };
        }
    }
    if staying.is_empty() {
        // All of it is text now. An empty range cannot select a row twice if it comes back.
        selection.pivot.spots = Spot::START..Spot::START;
        selection.reach = selection.pivot.clone();
    }
}
