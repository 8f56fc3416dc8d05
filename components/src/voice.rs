//! A spoken conversation. The host has the microphone and the speaker, and does as this says.

use bevy::prelude::{Deref, DerefMut, Resource};
use serde::Serialize;

/// The conversation, while there is one.
#[derive(Resource, Clone, Copy, Default, Deref, DerefMut)]
pub struct Voice(pub Option<Microphone>);

/// The state of the microphone in a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Microphone {
    /// The browser or the agent has yet to agree.
    Starting,
    /// The agent hears it.
    On,
    /// The agent hears silence.
    Muted,
}
