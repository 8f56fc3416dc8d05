//! Turns the visible rows into quads.

use bevy::prelude::*;
use ringside_components::{
    control::Controls,
    find::Find,
    gesture::PointerState,
    layout::Layout,
    review::VisitedRow,
    ring::Ring,
    row::{Body, Press, RowScene, SourceKey},
    screen::{Screen, Viewport},
    selection::Selected,
    view::Toast,
};
use ringside_typeset::Marks;

use crate::{AddToPhase, Phase};

/// CSS pixels beside the column that a row may paint in, for hover tints and overhanging glyphs.
const BLEED: f32 = 12.0;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<RowScene>().add_to_phase(Phase::Paint, paint_rows);
}

fn paint_rows(
    mut bodies: Query<(&SourceKey, &mut Body)>,
    mut typesetter: ResMut<Press>,
    mut scene: ResMut<RowScene>,
    controls: Res<Controls>,
    find: Res<Find>,
    pointer_state: Res<PointerState>,
    layout: Res<Layout>,
    ring: Res<Ring>,
    screen: Res<Screen>,
    selected: Res<Selected>,
    toast: Res<Toast>,
    viewport: Res<Viewport>,
    visited: Res<VisitedRow>,
) {
    scene.quads.clear();
    let clip = viewport.column.inflate(screen.device(BLEED), 0);
    let extent = selected.0.as_ref().and_then(|it| it.extent(|key| ring.index_of(key)));
    let hover = pointer_state.hover().filter(|&point| controls.at(point).is_none());
    let copied = toast.0.as_ref().and_then(|notice| notice.button.as_ref());

    for slot in layout.visible() {
        let Ok((key, mut body)) = bodies.get_mut(slot.entity) else { continue };
        let hits = if find.highlights() { find.hits.in_row(key) } else { &[] };
        let current_hit = find.hits.in_view().filter(|(object, _)| *object == key.object_id);
        let pointer = hover.map(|point| slot.local(&viewport, screen.device_point(point)));
        let current_hit =
            current_hit.map(|(_, mark)| mark.clone()).filter(|mark| hits.contains(mark));
        let visited = visited.0.as_ref().filter(|(object, row)| {
            key.holds(object, *row) && !find.open && !body.row().calls.is_empty()
        });
        let marks = Marks {
            selection: extent.as_ref().and_then(|extent| extent.within(slot.index)),
            hits,
            current_hit: current_hit.or(visited.map(|&(_, row)| (row, 0..0))),
            pointer: pointer.filter(|point| (0..slot.height).contains(&point.y)),
            copied: copied.filter(|(row, _)| row == key).map(|(_, target)| target),
        };
        body.paint(&mut typesetter, slot.origin(&viewport), clip, &marks, &mut scene);
    }
}
