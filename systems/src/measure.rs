//! Measures rows outward from the anchor, until the screen and a margin are full.

use bevy::prelude::*;
use ringside_components::{
    anchor::{Anchor, Position},
    direction::Ends,
    layout::{Layout, Slot},
    motion::RowScroll,
    rewinds::UndoneRows,
    ring::Ring,
    row::{Body, Press, RowEntities},
    screen::Viewport,
    view::Preferences,
};
use ringside_typeset::{Spot, Standing};

use crate::{AddToPhase, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Layout>().add_to_phase(Phase::Measure, measure_rows);
}

fn measure_rows(
    mut layout: ResMut<Layout>,
    mut position: ResMut<Position>,
    mut typesetter: ResMut<Press>,
    mut bodies: Query<&mut Body>,
    entities: Res<RowEntities>,
    row_scroll: Res<RowScroll>,
    preferences: Res<Preferences>,
    ring: Res<Ring>,
    undone: Res<UndoneRows>,
    viewport: Res<Viewport>,
) {
    layout.slots.clear();
    layout.on_screen = 0..0;
    layout.exhausts = Ends::both(true);

    let shown =
        |index: &usize| preferences.shows(ring.rows()[*index].row.role, undone.standing(*index));
    let (origin, spot, y) = match &mut *position {
        Position::Arriving(_) => return,
        Position::Following => {
            let Some(last) = (0..entities.len()).rfind(shown) else { return };
            (last, Spot::END, viewport.height() - viewport.foot_room)
        }
        Position::At(anchor) => {
            let Some(index) = adopt(anchor, &ring, &undone, shown) else { return };
            (index, anchor.spot, anchor.y)
        }
    };

    // A screen to spare on either side covers wherever restoring the anchor can move the rows.
    let ceiling = row_scroll.step.min(0) - viewport.height();
    let floor = row_scroll.step.max(0) + 2 * viewport.height();
    let mut measure = |index: usize, spot: Spot, y: i32| {
        let entity = entities[index];
        let mut body = bodies.get_mut(entity).ok()?;
        body.measure(&mut typesetter, spot, (y - ceiling).max(0), (floor - y).max(0));
        Some(Slot { entity, index, top: y - body.y_of(spot), height: body.height() })
    };

    let Some(anchored) = measure(origin, spot, y) else { return };
    let (mut top, mut bottom) = (anchored.top, anchored.bottom());
    for index in (0..origin).rev().filter(shown) {
        let Some(slot) = (top > ceiling).then(|| measure(index, Spot::END, top)).flatten() else {
            layout.exhausts.earlier = false;
            break;
        };
        top = slot.top;
        layout.slots.push(slot);
    }
    layout.slots.reverse();
    layout.slots.push(anchored);
    for index in (origin + 1..entities.len()).filter(shown) {
        let Some(slot) = (bottom < floor).then(|| measure(index, Spot::START, bottom)).flatten()
        else {
            layout.exhausts.newer = false;
            break;
        };
        bottom = slot.bottom();
        layout.slots.push(slot);
    }
}

/// The index of the anchor's row. If that row is gone or hidden, the nearest one takes over.
fn adopt(
    anchor: &mut Anchor,
    ring: &Ring,
    undone: &UndoneRows,
    shown: impl Fn(&usize) -> bool,
) -> Option<usize> {
    let window = ring.viewed()?;
    let held = window.index_of(&anchor.key);
    if let Some(index) = held.filter(&shown) {
        return Some(index);
    }
    // The line of a fold moves to an earlier row when the window gains one that it folds too.
    let is_folded = |index: &usize| undone.standing(*index) == Standing::Undone { is_open: false };
    if let Some(head) =
        held.filter(is_folded).and_then(|index| (0..index).rfind(|it| !is_folded(it)))
    {
        let y = if anchor.spot == Spot::START { anchor.y } else { 0 };
        *anchor = Anchor { key: window.rows()[head].key.clone(), spot: Spot::START, y };
        return Some(head);
    }
    let near = held.or_else(|| window.nearest(&anchor.key.object_id, anchor.key.raw_start));
    let near = near.unwrap_or(0);
    let index = (near..window.rows().len()).chain((0..near).rev()).find(shown)?;
    let key = window.rows()[index].key.clone();
    // A tool group that a page had cut is the same row once it has its earlier calls too.
    let is_regrouped = key.holds(&anchor.key.object_id, anchor.key.raw_start);
    let (spot, y) = if is_regrouped { (anchor.spot, anchor.y) } else { (Spot::START, 0) };
    *anchor = Anchor { key, spot, y };
    Some(index)
}
