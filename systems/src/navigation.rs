//! Turns the reader's actions into movement, or into a request where the place is not held.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    action::{Action, Actions},
    anchor::{Destination, Landing, Position},
    direction::Direction::{self, Earlier, Newer},
    layout::Layout,
    motion::RowScroll,
    navigation::{Intent, LandmarkSearch, Navigation},
    replay::Replay,
    ring::Ring,
    route::{Jumps, Route, TopLine},
    screen::{Screen, Viewport},
};
use ringside_protocol::{ObjectId, RawRow};

use crate::{AddToPhase, InitPerTranscript, Phase};

/// CSS pixels that an arrow key scrolls.
const KEY_STEP: f32 = 48.0;
/// The share of the screen that Page Up and Page Down scroll. The rest helps keep one's place.
const SCREEN_STEP: f32 = 0.875;
/// Raw rows read above a place, so that one page fills the screen and there is room to scroll up.
pub(crate) const LEAD_IN: u32 = 64;
/// Pages that one key press may read in search of a landmark.
const LANDMARK_SEARCH_PAGES: u32 = 24;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Jumps>().init_per_transcript::<Navigation>().add_to_phase(Phase::Act, act);
}

/// All that a jump touches.
#[derive(SystemParam)]
pub(crate) struct Navigator<'w> {
    pub(crate) navigation: ResMut<'w, Navigation>,
    pub(crate) position: ResMut<'w, Position>,
    pub(crate) ring: ResMut<'w, Ring>,
    pub(crate) row_scroll: ResMut<'w, RowScroll>,
    pub(crate) replay: ResMut<'w, Replay>,
}

impl Navigator<'_> {
    /// Goes to a place, at once if it is held.
    pub(crate) fn go(&mut self, destination: Destination) {
        if self.ring.viewed().is_some_and(|rows| rows.covers(&destination.object, destination.row))
        {
            self.arrive(Position::Arriving(destination));
        } else {
            self.navigation.want(Intent::Visit { destination, lead_in: LEAD_IN });
        }
    }

    /// Takes a held position, and abandons whatever else was under way.
    pub(crate) fn arrive(&mut self, position: Position) {
        self.navigation.start_epoch();
        self.row_scroll.motion.stop();
        *self.position = position;
    }

    /// Forgets all rows and asks for the tail.
    pub(crate) fn start_over(&mut self) {
        *self.ring = Ring::default();
        self.replay.0 = None;
        self.arrive(Position::Following);
        self.navigation.want(Intent::Tail);
    }

    pub(crate) fn go_to_row(&mut self, index: usize, landing: Landing) {
        if let Some(held) = self.ring.rows().get(index) {
            self.arrive(Position::in_row(&held.key, landing));
        }
    }

    pub(crate) fn go_to_first_row(&mut self) {
        self.go_to_row(0, Landing::Nearby);
    }

    pub(crate) fn go_to_latest(&mut self) {
        // A reader who is already there wants to see whether the source has grown.
        if *self.position != Position::Following && self.ring.swap_to_latest() {
            self.arrive(Position::Following);
        } else if self.replay.is_none() && self.navigation.awaited() != Some(&Intent::Tail) {
            self.navigation.start_epoch();
            self.navigation.want(Intent::Tail);
        }
    }

    fn go_to_start(&mut self) {
        if self.ring.is_ordered() && !self.ring.reaches(Earlier) {
            if self.navigation.awaited() != Some(&Intent::Share(0.0)) {
                self.navigation.want(Intent::Share(0.0));
            }
        } else {
            // A chain is known only a step at a time, so its start is as far as has been read.
            self.go_to_first_row();
        }
    }

    fn seek_object(&mut self, object: &ObjectId, total_rows: u32, share: f32, of_screen: f32) {
        let newest = self.ring.latest().map(|rows| &rows.frontier(Newer).object.id);
        if share >= 1.0 && newest == Some(object) {
            return self.go_to_latest();
        }
        let raw = share * total_rows as f32;
        let row = (raw as u32).min(total_rows.saturating_sub(1));
        let landing = Landing::Share { of_row: raw - row as f32, of_screen };
        self.go(Destination { object: object.clone(), row: RawRow(row), landing });
    }

    /// Goes to the nearest boundary between objects that is off screen, reading a page if need be.
    fn turn(&mut self, direction: Direction, layout: &Layout) {
        let rows = self.ring.rows();
        let starts_object = |&index: &usize| rows[index].object.id != rows[index - 1].object.id;
        let held = layout.outermost(direction).filter(|slot| slot.index < rows.len());
        let boundary = held.and_then(|slot| match direction {
            Earlier => (1..=slot.index).rfind(starts_object),
            Newer => (slot.index + 1..rows.len()).find(starts_object),
        });
        match (boundary, self.ring.beyond(direction), direction) {
            (Some(index), _, _) => self.go_to_row(index, turned(direction)),
            (None, Some(_), _) => self.navigation.want(Intent::Turn(direction)),
            (None, None, Earlier) => self.go_to_first_row(),
            (None, None, Newer) => self.go_to_latest(),
        }
    }

    fn restore(&mut self, route: &Route) {
        let Some(TopLine { object, row, spot, y }) = route.line().cloned() else {
            return self.go_to_latest();
        };
        self.navigation.start_epoch();
        self.go(Destination { object, row, landing: Landing::Line { spot, y } });
    }
}

/// Where the row after a boundary lands, so that a little of what was being read stays in view.
pub(crate) fn turned(direction: Direction) -> Landing {
    Landing::top_at(0.5 - 0.25 * direction.sign())
}

fn act(
    mut jumps: ResMut<Jumps>,
    mut navigator: Navigator,
    actions: Res<Actions>,
    layout: Res<Layout>,
    screen: Res<Screen>,
    viewport: Res<Viewport>,
) {
    let scroll = |navigator: &mut Navigator, distance: f32| {
        let motion = &mut navigator.row_scroll.motion;
        if screen.reduced_motion { motion.shift(distance) } else { motion.glide(distance) }
    };
    for action in actions.iter() {
        if matches!(action, Action::Start | Action::Latest | Action::MarkPlace) {
            jumps.0 += 1;
        }
        match action {
            Action::ScrollLines(direction) => scroll(&mut navigator, direction.sign() * KEY_STEP),
            Action::ScrollScreen(direction) => {
                let distance = screen.css(viewport.y_at(SCREEN_STEP));
                scroll(&mut navigator, direction.sign() * distance);
            }
            Action::Turn(direction) => navigator.turn(*direction, &layout),
            &Action::Step(landmark, direction) => {
                navigator.navigation.landmark_search =
                    Some(LandmarkSearch { landmark, direction, pages_left: LANDMARK_SEARCH_PAGES });
            }
            Action::Start | Action::SeekTranscript(..=0.0) => navigator.go_to_start(),
            Action::SeekTranscript(1.0..) if *navigator.position == Position::Following => {}
            Action::Latest | Action::SeekTranscript(1.0..) => navigator.go_to_latest(),
            Action::SeekTranscript(share) => {
                navigator.navigation.want(Intent::Share(f64::from(*share)));
            }
            Action::SeekObject { object, total_rows, share, of_screen } => {
                navigator.seek_object(object, *total_rows, *share, *of_screen);
            }
            Action::Retry => {
                if let Some(failure) = navigator.navigation.failure.take() {
                    navigator.navigation.want(failure.intent);
                }
            }
            Action::Restore(route) => navigator.restore(route),
            Action::Open(_) => navigator.go_to_latest(),
            _ => {}
        }
    }
}
