//! The words that change with every scroll: the position, and what lies beyond the rows.
//!
//! These are painted as quads among the rows, so that scrolling needs no egui pass and no allocation.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    direction::Direction::{self, Earlier, Newer},
    layout::{Layout, ScrollProgress},
    live::Live,
    navigation::Navigation,
    ring::Ring,
    screen::Viewport,
};
use ringside_systems::AddToPhase;

use super::{
    bottom_bar::PositionRoom,
    quads::QuadPainter,
    regions::{FOOT_ROOM, Regions},
    words,
};
use crate::{
    strips::CutStrips,
    widget::{ChromeStage, TARGET},
};

pub(super) fn plugin(app: &mut App) {
    app.add_to_phase(ChromeStage::Quads, paint);
}

fn paint(
    mut painter: QuadPainter,
    edges: Edges,
    live: Res<Live>,
    progress: Res<ScrollProgress>,
    room: Res<PositionRoom>,
) {
    edges.paint(&mut painter);
    let (Some(progress), room) = (progress.0.as_ref().filter(|_| !live.is_down), room.0) else {
        return;
    };
    let in_snapshot = words::share(progress.in_object);
    match progress.in_transcript {
        Some(share) => _ = painter.compose(format_args!("{} through", words::share(share))),
        None if !progress.object.may_repeat => return,
        None if painter.compose(format_args!("{in_snapshot} through this snapshot"))
            <= room.width() => {}
        None => _ = painter.compose(format_args!("{in_snapshot} of snapshot")),
    }
    painter.write(room.center(), room, painter.palette().muted);
}

/// What lies beyond the first and the last row.
#[derive(SystemParam)]
struct Edges<'w> {
    regions: Res<'w, Regions>,
    layout: Res<'w, Layout>,
    navigation: Res<'w, Navigation>,
    ring: Res<'w, Ring>,
    viewport: Res<'w, Viewport>,
}

impl Edges<'_> {
    fn paint(&self, painter: &mut QuadPainter) {
        let Self { layout, navigation, regions, ring, viewport } = self;
        for end in Direction::BOTH.into_iter().filter(|_| !layout.visible().is_empty()) {
            let gap = painter.screen.css(layout.gap(end, viewport));
            let loading =
                navigation.awaited().is_some_and(|intent| intent.direction() == Some(end));
            painter.compose(match end {
                _ if gap == 0.0 => continue,
                _ if loading => "Loading…",
                Earlier if ring.reaches(Earlier) => "Start of the transcript",
                Earlier => "Scroll up for earlier rows",
                Newer if ring.reaches(Newer) => continue,
                Newer if ring.beyond(Newer).is_some() => "Scroll down for newer rows",
                Newer => "End of this snapshot",
            });
            let [column, mut rest] = [regions.column; 2];
            let line = match end {
                Earlier => rest.cut_top(gap).cut_bottom(TARGET - 8.0),
                Newer => rest.cut_bottom(gap).cut_top(FOOT_ROOM),
            };
            painter.write(line.center(), column, painter.palette().muted);
        }
    }
}
