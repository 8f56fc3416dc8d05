//! Whether the browser is let in, and as whom.

use bevy::prelude::Resource;
use serde::Deserialize;

/// Whether the server lets this browser in, as the host has said.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    /// The host signs nobody in.
    #[default]
    Anonymous,
    /// As the user of this name, or with none as whoever started the server.
    SignedIn(Option<String>),
    /// Not at all. The message says what to do.
    Refused(String),
}

impl Access {
    /// Why the server does not let this browser in, if it does not.
    pub fn refusal(&self) -> Option<&str> {
        if let Self::Refused(message) = self { Some(message) } else { None }
    }
}
