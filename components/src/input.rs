//! What the reader and the browser did since the last frame.

use bevy::prelude::{Deref, DerefMut, Resource};
use serde::{Deserialize, Serialize};

use crate::{
    action::Action,
    screen::{CssPoint, CssVector},
};

/// One event. Callbacks only queue these; systems handle them at the next frame.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Input {
    /// The wheel turned, or a touchpad scrolled.
    Wheel {
        /// Where the pointer was.
        at: CssPoint,
        /// Positive is right and down.
        delta: CssVector,
    },
    /// The mouse or a finger did something.
    Pointer(Pointer),
    /// A key or a control asked for something.
    #[serde(skip)]
    Act(Action),
}

/// The events since the last frame, oldest first.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Inputs(pub Vec<Input>);

/// An event of the mouse's main button, or of the first finger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pointer {
    /// What happened.
    pub phase: PointerPhase,
    /// Where.
    pub at: CssPoint,
    /// When, in milliseconds on any steady clock. Frames are too coarse to time a flick.
    pub time: f64,
    /// Whether it is a finger or pen.
    pub touch: bool,
    /// Whether Shift was held.
    pub shift: bool,
}

/// The stages of a press.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PointerPhase {
    /// It was pressed.
    Down,
    /// It moved, pressed or not.
    #[default]
    Move,
    /// It was released.
    Up,
    /// It left the canvas, or the browser took the gesture over.
    Cancel,
}

/// The text fields. They are real inputs of the host page, placed by the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    /// Filters the list of transcripts.
    Filter,
    /// Searches the transcript.
    Find,
    /// Searches all transcripts.
    Search,
    /// Names the dates that usage is added up for.
    Dates,
    /// Renames a transcript.
    Title,
    /// Writes a bookmark's note.
    Note,
    /// Writes the next prompt.
    Composer,
    /// Edits a queued prompt.
    Queued,
    /// Filters what a dialog offers.
    Choice,
}
