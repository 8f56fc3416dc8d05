//! The text messages on the socket of a spoken conversation. Its binary ones are sound, in both
//! directions: 16-bit little-endian samples of one channel, 24,000 a second.

use serde::{Deserialize, Serialize};

/// What the server says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum VoiceEvent {
    /// The agent listens.
    Listening,
    /// The sound that follows is a new reply.
    Reply {
        /// Names it in [`Played`].
        id: String,
    },
    /// Drop the sound that has not been played, and answer with a [`Played`] for each reply that this cuts.
    Interrupted,
    /// The conversation is over.
    Ended {
        /// Why, in a sentence.
        reason: String,
    },
}

/// How much of a reply the user heard before it was cut off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Played {
    /// The reply.
    pub id: String,
    /// The length of that part.
    pub milliseconds: u64,
}
