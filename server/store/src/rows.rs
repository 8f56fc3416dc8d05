//! Stored rows as lines, to be compared and copied without being decoded.

use std::borrow::Cow;

use bytes::Bytes;
use ringside_model::{
    deadline::Deadline,
    error::Result,
    json::{self, Json},
    text::split_lines,
};
use ringside_protocol::SessionId;
use ringside_sources::providers::chatgpt;
use sha2::{Digest, Sha256};

use crate::{
    manifest::ImportPart,
    namespace::Namespace,
    segments::{missing_segment, segment_path},
};

/// Stands for what makes a row the same in two versions of its source. What only says how to show it
/// is left out, since a later release may read more from the same record.
pub type RowHash = u128;

pub struct RowLine<'a> {
    pub line: &'a [u8],
    pub hash: RowHash,
    pub at: Option<i64>,
    pub is_call: bool,
}

impl<'a> RowLine<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        let source = json::mend(line);
        let row = Json::parse(&source).map(Json::fields).unwrap_or_default();
        let (call, result) = (row.object("call").get("id"), row.object("result").get("callId"));
        let is_named = row.has("at") && call.some_text().or(result.some_text()).is_some();
        let [text, images] =
            ["text", "images"].map(|key| if is_named { Json::NULL } else { row.get(key) });
        let mut text = Cow::from(text.source());
        // Version 0.1.0 stored some of ChatGPT's markers.
        if text.contains(chatgpt::MARKER_START) {
            text = serde_json::Value::from(chatgpt::without_markers(&row.text("text")))
                .to_string()
                .into();
        }
        let parts =
            [row.get("at").source(), call.source(), result.source(), &text, images.source()];
        let digest =
            parts.iter().fold(Sha256::new(), |all, it| all.chain_update(it).chain_update(","));
        let hash =
            digest.finalize()[..16].iter().fold(0, |hash, &byte| hash << 8 | RowHash::from(byte));
        Self { line, hash, at: row.get("at").as_i64(), is_call: row.has("call") }
    }
}

/// A segment without its header.
pub fn rows_of(segment: Bytes) -> Bytes {
    segment.slice(split_lines(&segment).next().map_or(0, <[u8]>::len)..)
}

/// The hash of each row, reading a segment at a time.
pub fn hashes(
    segments: impl Iterator<Item = Result<Bytes>>,
) -> impl Iterator<Item = Result<RowHash>> {
    segments.flat_map(|segment| match segment {
        Ok(rows) => split_lines(&rows).map(|line| Ok(RowLine::new(line).hash)).collect(),
        Err(error) => vec![Err(error)],
    })
}

impl Namespace {
    /// Stands for some rows by the first and by the time of the newest, which no release reads
    /// otherwise. `None` if they have no times.
    pub(crate) fn id_of_span(&self, first_segment: &[u8], updated_at: i64) -> Option<SessionId> {
        let first =
            split_lines(first_segment).next().map(RowLine::new).filter(|it| it.at.is_some())?;
        Some(self.id_for(format!("{} {updated_at}", first.hash).as_bytes()))
    }

    pub(crate) fn read_segment(&self, batch: &str, index: u64) -> Result<Bytes> {
        let path = segment_path(&self.batch_path(batch), index);
        self.store.wait(Deadline::NEVER, self.store.fetch(&path))?.ok_or_else(missing_segment)
    }

    /// The rows of each segment, in order.
    pub(crate) fn segments(&self, parts: &[ImportPart]) -> impl Iterator<Item = Result<Bytes>> {
        parts.iter().flat_map(move |ImportPart { batch, segments }| {
            (0..*segments).map(move |index| self.read_segment(batch, index).map(rows_of))
        })
    }
}
