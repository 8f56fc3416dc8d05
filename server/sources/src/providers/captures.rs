//! Captures of live agents' events: `{timestamp, type, data}`, as lines or in one array.

use crate::{
    opening::{JsonLayout, Opening},
    provider::Provider,
};

pub struct Captures;

impl Provider for Captures {
    fn name(&self) -> &'static str {
        "captures"
    }

    fn layout(&self, opening: &Opening) -> Option<JsonLayout> {
        let is_envelope = ["timestamp", "type", "data"].iter().all(|key| opening.has(key));
        let is_message = ["uuid", "parentUuid", "role"].iter().any(|key| opening.has(key));
        (is_envelope && !is_message).then_some(JsonLayout::Events)
    }
}
