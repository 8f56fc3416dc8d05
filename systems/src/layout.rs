//! Notes which rows are on screen, and bounds how many keep their shaped text.

use bevy::prelude::*;
use ringside_components::{
    layout::Layout,
    row::{Body, RowEntities, Shaped},
    screen::Viewport,
};

use crate::{AddToPhase, Phase};

/// Rows on either side of the measured ones that stay shaped, for a reader who turns back.
const KEPT_SHAPED: usize = 96;

pub(crate) fn plugin(app: &mut App) {
    app.add_to_phase(Phase::Place, place_rows).add_to_phase(Phase::Finish, release_far_rows);
}

fn place_rows(mut layout: ResMut<Layout>, viewport: Res<Viewport>) {
    let start = layout.slots.partition_point(|slot| slot.bottom() <= 0);
    let end = layout.slots.partition_point(|slot| slot.top < viewport.height());
    layout.on_screen = start..end.max(start);
}

fn release_far_rows(
    mut commands: Commands,
    mut shaped: Query<&mut Body, With<Shaped>>,
    entities: Res<RowEntities>,
    layout: Res<Layout>,
) {
    for slot in layout.slots.iter().filter(|slot| !shaped.contains(slot.entity)) {
        commands.entity(slot.entity).insert(Shaped);
    }

    // Waiting for a surplus keeps the sweep out of most frames.
    let (Some(first), Some(last)) = (layout.slots.first(), layout.slots.last()) else { return };
    if shaped.iter().len() < layout.slots.len() + 3 * KEPT_SHAPED {
        return;
    }
    let kept = first.index.saturating_sub(KEPT_SHAPED)..=last.index + KEPT_SHAPED;
    for (_, &entity) in entities.iter().enumerate().filter(|(index, _)| !kept.contains(index)) {
        if let Ok(mut body) = shaped.get_mut(entity) {
            body.release();
            commands.entity(entity).remove::<Shaped>();
        }
    }
}
