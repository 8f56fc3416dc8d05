//! The events that carry sound, and what is remembered of it: only how long each reply is.

use base64::{Engine, prelude::BASE64_STANDARD};
use ringside_model::json::Json;
use ringside_protocol::{Played, VoiceEvent};
use serde_json::{Value, json};

use crate::{ToUser, recent::Recent};

const RATE: u64 = 24_000;
const BYTES_PER_MILLISECOND: u64 = 2 * RATE / 1000;
const TRANSCRIBER: &str = "gpt-4o-mini-transcribe";

/// The event that has the service listen, find the ends of turns and write down what it hears.
pub fn configuration() -> Value {
    let format = json!({"type": "audio/pcm", "rate": RATE});
    let turns = json!({"type": "server_vad", "create_response": true, "interrupt_response": true});
    let input =
        json!({"format": format, "transcription": {"model": TRANSCRIBER}, "turn_detection": turns});
    let audio = json!({"input": input, "output": {"format": format}});
    let session = json!({"type": "realtime", "output_modalities": ["audio"], "audio": audio});
    json!({"type": "session.update", "session": session})
}

pub fn append(samples: &[u8]) -> Value {
    json!({"type": "input_audio_buffer.append", "audio": BASE64_STANDARD.encode(samples)})
}

#[derive(Default)]
struct Reply {
    content_index: i64,
    bytes: u64,
    /// Sound may still arrive for a reply that the user has spoken over.
    is_cut: bool,
}

/// The latest spoken replies of one session.
#[derive(Default)]
pub struct Replies(Recent<Reply, 8>);

impl Replies {
    /// What to send the user for an event that has a piece of a reply.
    pub fn relay(&mut self, delta: Json) -> Vec<ToUser> {
        let id = delta.get("item_id").to_text();
        let reply = self.0.get_or_insert_with(&id, Reply::default);
        let samples = BASE64_STANDARD.decode(&*delta.get("delta").text()).unwrap_or_default();
        if reply.is_cut || samples.is_empty() {
            return Vec::new();
        }
        let opening = (reply.bytes == 0).then_some(ToUser::Event(VoiceEvent::Reply { id }));
        reply.content_index = delta.get("content_index").as_i64().unwrap_or(0);
        reply.bytes += samples.len() as u64;
        opening.into_iter().chain([ToUser::Sound(samples)]).collect()
    }

    /// No more of those so far is passed on.
    pub fn cut(&mut self) {
        self.0.values_mut().for_each(|reply| reply.is_cut = true);
    }

    /// The event that makes the model forget what the user did not hear.
    pub fn truncation(&self, Played { id, milliseconds }: &Played) -> Option<Value> {
        let reply = self.0.get(id)?;
        Some(json!({
            "type": "conversation.item.truncate",
            "item_id": id,
            "content_index": reply.content_index,
            "audio_end_ms": (reply.bytes / BYTES_PER_MILLISECOND).min(*milliseconds),
        }))
    }
}
