//! The replay bar.

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{ReplayProgress, ReplayQuery};

use crate::scroll::ScrollKey;

/// The speeds that the replay bar steps through.
pub const SPEEDS: [u8; 3] = [1, 2, 5];

/// The replay, if one is open.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Replay(pub Option<Replaying>);

/// An open replay.
#[derive(Default)]
pub struct Replaying {
    /// Where it is.
    pub progress: ReplayProgress,
    /// Whether it plays.
    pub playing: bool,
    /// The index of its speed in [`SPEEDS`].
    pub speed: usize,
    /// The stream to open next. A new target replaces the last.
    pub wanted: Option<ReplayQuery>,
    /// Whether the open stream has yet to show its first picture.
    pub seeking: bool,
    /// Whether that picture only continues the last, so that a reader who has scrolled stays put.
    pub keeps_place: bool,
    /// Whether the event list and the inspector are shown.
    pub inspecting: bool,
}

impl Replaying {
    /// The name under which the inspector scrolls.
    pub const SCROLL: ScrollKey = ScrollKey("inspector");

    /// Takes in what the stream said.
    pub fn advance(&mut self, progress: ReplayProgress) {
        self.playing &= !progress.last || self.wanted.is_some();
        (self.progress, self.seeking) = (progress, false);
    }

    /// The index of the current event among those in hand.
    pub fn current(&self) -> Option<usize> {
        let position = self.progress.position.as_ref()?;
        self.progress.events.iter().position(|event| event.position == *position)
    }

    /// The position of the event after the current one.
    pub fn next_position(&self) -> Option<&String> {
        let mut positions = self.progress.events.iter().map(|event| &event.position);
        if let Some(current) = &self.progress.position {
            positions.find(|position| *position == current)?;
        }
        positions.next()
    }
}

/// What the replay bar can do.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplayAction {
    /// Replay the open transcript from its start.
    Open,
    /// Return to the transcript as it is now.
    Close,
    /// Play or pause.
    TogglePlay,
    /// Apply one more event, and pause.
    Step,
    /// Go to the next speed.
    CycleSpeed,
    /// Go to a share of the events. 1 applies them all in an instant.
    Seek(f32),
    /// Go to the event at this position, and pause.
    Visit(String),
    /// Show or hide the event list and the inspector.
    ToggleEvents,
}
