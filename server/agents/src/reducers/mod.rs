//! From events to changes: one dialect for each protocol.

pub mod acp;
pub mod opencode;
mod plain;
pub mod realtime;

use std::borrow::Cow;

pub use plain::Plain;
use ringside_model::json::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Change, Envelope, change::Changes, recent::Recent};

/// Conversations whose state is kept. One that is forgotten goes on from its next whole message.
const CONVERSATIONS: usize = 32;

/// Reads one conversation in one protocol. Its state must not grow with the conversation.
pub trait Dialect: Default {
    /// The `type` of its envelopes.
    const KIND: &str;
    /// The `source` of envelopes that have none.
    const SOURCE: &str = Self::KIND;

    /// Says what `event` changes. An unknown event changes nothing.
    fn reduce(&mut self, event: Json, changes: &mut Changes);

    /// Strips verbose fields that `reduce` never reads.
    fn compact(_event: &mut Value) {}

    /// What the protocol calls this event.
    fn event_name(event: Json<'_>) -> Option<Cow<'_, str>> {
        event.get("type").some_text()
    }
}

macro_rules! dialects {
    ($($module:ident::$dialect:ident),* $(,)?) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        enum Conversation {
            $($dialect($module::$dialect),)*
        }

        impl Conversation {
            fn starter(kind: &str) -> Option<fn() -> Self> {
                match kind {
                    $($module::$dialect::KIND => Some(|| Self::$dialect(Default::default())),)*
                    _ => None,
                }
            }

            fn reduce(&mut self, event: Json, changes: &mut Changes) {
                match self {
                    $(Self::$dialect(state) => state.reduce(event, changes),)*
                }
            }
        }

        pub fn usual_source(kind: &str) -> &str {
            match kind {
                $($module::$dialect::KIND => $module::$dialect::SOURCE,)*
                _ => kind,
            }
        }

        pub fn compact(kind: &str, event: &mut Value) {
            match kind {
                $($module::$dialect::KIND => $module::$dialect::compact(event),)*
                _ => {}
            }
        }

        pub fn event_name<'a>(kind: &str, event: Json<'a>) -> Option<Cow<'a, str>> {
            match kind {
                $($module::$dialect::KIND => $module::$dialect::event_name(event),)*
                _ => event.get("type").some_text(),
            }
        }
    };
}

dialects! {
    acp::Acp,
    opencode::OpenCode,
    plain::Plain,
    realtime::Realtime,
}

/// Turns the events of one workspace, from all of its sources, into changes to rows.
///
/// Its size is bounded, and a copy made through serde goes on exactly as the original would.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reducer {
    conversations: Recent<Conversation, CONVERSATIONS>,
    unnamed: u64,
}

impl Reducer {
    /// What `event` changes, at a cost that depends on the event alone.
    pub fn reduce(&mut self, event: &Envelope) -> Vec<Change> {
        let Some(start) = Conversation::starter(&event.kind) else { return Vec::new() };
        let scope = format!("{}/{}/{}", event.kind, event.source, event.session_id);
        let mut changes = Changes { scope: &scope, unnamed: &mut self.unnamed, list: Vec::new() };
        self.conversations
            .get_or_insert_with(&scope, start)
            .reduce(event.data.view(), &mut changes);
        changes.list
    }
}
