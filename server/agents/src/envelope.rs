//! One captured event.

use ringside_model::{
    json::{JsonBuf, epoch_millis},
    transcript::now,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    reducers::{self, Dialect, Plain},
    trim::clip,
};

const NAME_BYTES: usize = 80;

/// An event, tagged by its source at the moment of capture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "Written")]
pub struct Envelope {
    /// Milliseconds since the Unix epoch.
    pub timestamp: i64,
    /// The protocol that `data` belongs to, which picks the reducer.
    #[serde(rename = "type")]
    pub kind: String,
    /// The source's own name for the conversation, if it has one.
    pub session_id: String,
    /// Who captured it: the name that its rows show.
    pub source: String,
    /// The source's own event.
    pub data: JsonBuf,
    /// Fields that Ringside does not know, kept for whoever wrote them.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// An envelope as others write it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    timestamp: JsonBuf,
    #[serde(rename = "type")]
    kind: JsonBuf,
    session_id: Option<JsonBuf>,
    source: Option<JsonBuf>,
    data: JsonBuf,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

impl TryFrom<Written> for Envelope {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { timestamp, kind, session_id, source, data, extra } = written;
        let timestamp = timestamp
            .view()
            .as_f64()
            .ok_or("`timestamp` must be a number of seconds or milliseconds")?;
        let kind = kind.view().some_text().ok_or("`type` must be a name, such as \"plain\"")?;
        let source = source.as_ref().and_then(|source| source.view().some_text());
        Ok(Self {
            timestamp: epoch_millis(timestamp),
            source: source.as_deref().unwrap_or_else(|| reducers::usual_source(&kind)).into(),
            kind: kind.into(),
            session_id: session_id.unwrap_or_default().view().to_text(),
            data,
            extra,
        })
    }
}

impl Envelope {
    pub(crate) fn now(kind: &str, source: &str, session_id: &str, data: impl Serialize) -> Self {
        Self {
            timestamp: now(),
            kind: kind.into(),
            session_id: session_id.into(),
            source: source.into(),
            data: JsonBuf::of(data),
            extra: Map::new(),
        }
    }

    /// An event that shows `text` as a neutral row.
    pub fn notice(source: &str, text: &str) -> Self {
        Self::now(Plain::KIND, source, "", json!({"type": "notice", "text": text}))
    }

    /// An event that shows `text` as an error.
    pub fn error(source: &str, text: &str) -> Self {
        Self::now(Plain::KIND, source, "", json!({"type": "error", "text": text}))
    }

    /// Strips what is verbose and never shown: audio, system prompts and tool schemas.
    pub fn compact(&mut self) {
        self.edit(reducers::compact);
    }

    /// Changes the event, and writes it anew on one line.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&str, &mut Value)) {
        if let Ok(mut data) = serde_json::from_str(self.data.view().source()) {
            change(&self.kind, &mut data);
            self.data = JsonBuf::of(data);
        }
    }

    /// The event's source and name, such as `opencode · message.part.delta`.
    pub fn label(&self) -> String {
        let name =
            reducers::event_name(&self.kind, self.data.view()).unwrap_or(self.kind.as_str().into());
        format!("{} · {}", clip(&self.source, NAME_BYTES), clip(&name, NAME_BYTES))
    }
}
