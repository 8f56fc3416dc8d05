//! The route that returns to what is on screen.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    anchor::Position,
    home::HomeVisit,
    navigation::{Intent, Navigation},
    route::{Route, TopLine},
    screen::Screen,
    transcript::OpenTranscript,
};

/// All that says where the reader is.
#[derive(SystemParam)]
pub struct Whereabouts<'w> {
    navigation: Res<'w, Navigation>,
    position: Res<'w, Position>,
    screen: Res<'w, Screen>,
    transcript: Res<'w, OpenTranscript>,
    visit: Res<'w, HomeVisit>,
}

impl Whereabouts<'_> {
    /// Whether Home's list is on screen.
    pub fn is_on_home(&self) -> bool {
        self.visit.shows_list()
    }

    /// Whether the screen of usage is.
    pub fn is_on_usage(&self) -> bool {
        *self.visit == HomeVisit::Usage
    }

    /// The route to the place in the open transcript, unless the viewer is between places.
    pub fn in_transcript(&self) -> Option<Route> {
        // Until a jump has landed, the address that caused it is more right than the position.
        let failed = self.navigation.failure.as_ref().map(|failure| &failure.intent);
        if let Some(Intent::Visit { .. }) = self.navigation.awaited().or(failed) {
            return None;
        }
        let line = match &*self.position {
            Position::Arriving(_) => return None,
            Position::Following => None,
            Position::At(anchor) => Some(TopLine {
                object: anchor.key.object_id.clone(),
                row: anchor.key.raw_start,
                spot: anchor.spot,
                y: (self.screen.css(anchor.y) * 10.0).round() / 10.0,
            }),
        };
        Some(Route::Transcript(self.transcript.id.clone()?, line))
    }
}
