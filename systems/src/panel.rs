//! Scrolls the chrome's panels, which unlike the transcript are held whole.

use bevy::prelude::*;
use ringside_components::{
    host::Wake,
    list::TranscriptList,
    motion::{Motion, Motions},
    replay::Replay,
    screen::Screen,
    steering::Steering,
};

use crate::{AddToPhase, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.add_to_phase(Phase::Place, scroll);
}

fn scroll(
    list: ResMut<TranscriptList>,
    mut motions: ResMut<Motions>,
    mut replay: ResMut<Replay>,
    mut steering: ResMut<Steering>,
    mut wake: ResMut<Wake>,
    access: Res<ringside_components::access::Access>,
    screen: Res<Screen>,
    time: Res<Time>,
) {
    let mut scrolled = |offset: f32, most: f32, motion: &mut Motion| {
        let wanted =
            offset + screen.css(motion.advance(time.delta(), screen.pixel_ratio, i32::MAX));
        let offset = wanted.min(most).max(0.0);
        if offset != wanted {
            motion.stop();
        }
        if motion.is_moving() {
            wake.now();
        }
        offset
    };
    let scroll = scrolled(list.scroll, list.scroll + list.overhang(&access), &mut motions.list);
    list.map_unchanged(|list| &mut list.scroll).set_if_neq(scroll);
    if let Some(replay) = &mut replay.0 {
        replay.scroll = scrolled(replay.scroll, replay.most_scroll, &mut motions.inspector);
    }
    // Its ends are found as it is drawn.
    let step = motions.ask.advance(time.delta(), screen.pixel_ratio, i32::MAX);
    if step != 0 {
        steering.ask.offset += screen.css(step);
    }
    if motions.ask.is_moving() {
        wake.now();
    }
}
