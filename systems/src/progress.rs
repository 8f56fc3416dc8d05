//! Works out where the screen is, for the rail.

use std::sync::Arc;

use bevy::prelude::*;
use ringside_components::{
    direction::Direction,
    layout::{Layout, Progress, ScrollProgress},
    page::HeldRow,
    replay::Replay,
    ring::Ring,
    screen::Viewport,
};

use crate::{AddToPhase, Phase};

/// Enough for the fixed point below to settle within a pixel of the track.
const REFINEMENTS: usize = 6;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ScrollProgress>().add_to_phase(Phase::Place, read);
}

fn read(
    mut scroll_progress: ResMut<ScrollProgress>,
    layout: Res<Layout>,
    replay: Res<Replay>,
    ring: Res<Ring>,
    viewport: Res<Viewport>,
) {
    // The row at a share of the screen's height, and the raw position there.
    let at = |share: f32| -> Option<(&HeldRow, f32)> {
        let y = viewport.y_at(share);
        let slot = layout.nearest(y)?;
        let held = ring.rows().get(slot.index)?;
        let depth = ((y - slot.top) as f32 / slot.height.max(1) as f32).clamp(0.0, 1.0);
        Some((held, (held.key.raw_start.0 as f32).lerp(held.key.raw_end.0 as f32, depth)))
    };
    // Seeking to a share puts that share of the content at that share of the screen, so that 0
    // shows the start at the top and 1 the end at the bottom. This finds the inverse.
    let solve = |share_at: &dyn Fn(f32) -> Option<f32>| {
        (0..REFINEMENTS).try_fold(0.5, |share, _| share_at(share))
    };
    let pinned = |share: f32| match Direction::BOTH.map(|end| layout.gap(end, &viewport) > 0) {
        [_, true] if ring.reaches(Direction::Newer) => 1.0,
        [true, _] if ring.reaches(Direction::Earlier) => 0.0,
        _ => share,
    };

    scroll_progress.0 = at(0.0).and_then(|(top, _)| {
        let total = top.object.total_rows.max(1) as f32;
        let in_object = |share| {
            at(share).map(|(held, raw)| if held.object.id == top.object.id { raw } else { total })
        };
        let in_transcript = |share| {
            let (held, raw) = at(share)?;
            Some(held.object.share?.position_of(raw.into(), held.object.total_rows) as f32)
        };
        Some(Progress {
            object: Arc::clone(&top.object),

            in_object: pinned(solve(&|share| Some((in_object(share)? / total).min(1.0)))?),
            // What lies ahead of a replay has not happened yet.
            in_transcript: solve(&in_transcript).filter(|_| replay.is_none()).map(pinned),
        })
    });
}
