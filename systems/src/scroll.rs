//! Moves the chrome's lists. Each finds its own ends as it is drawn.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    direction::Direction,
    host::Wake,
    screen::Screen,
    scroll::{Scrolls, Stride},
};

use crate::{AddToPhase, Phase};

/// The share of a list's box that a page moves.
const PAGE: f32 = 0.85;
/// The CSS pixels that an arrow key moves a list.
const LINES: f32 = 48.0;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Scrolls>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::Place, advance);
}

fn act(mut scrolls: ResMut<Scrolls>, actions: Res<Actions>) {
    for action in actions.iter() {
        let Action::ScrollPanel(key, direction, stride) = *action else { continue };
        let scroll = scrolls.of(key);
        match (stride, direction) {
            (Stride::Lines, _) => scroll.offset += direction.sign() * LINES,
            (Stride::Page, _) => scroll.offset += direction.sign() * PAGE * scroll.height,
            (Stride::ToEnd, Direction::Earlier) => scrolls.rewind(key),
            (Stride::ToEnd, Direction::Newer) => scroll.item = usize::MAX,
        }
    }
}

fn advance(
    mut scrolls: ResMut<Scrolls>,
    mut wake: ResMut<Wake>,
    screen: Res<Screen>,
    time: Res<Time>,
) {
    // Only a list that moves is a change, for which the chrome is drawn again.
    let mut has_moved = false;
    for scroll in scrolls.bypass_change_detection().iter_mut() {
        let step = scroll.motion.advance(time.delta(), screen.pixel_ratio, i32::MAX);
        scroll.offset += screen.css(step);
        has_moved |= step != 0;
        if scroll.motion.is_moving() {
            wake.now();
        }
    }
    if has_moved {
        scrolls.set_changed();
    }
}
