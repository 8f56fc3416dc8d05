//! What every source looks like to the routes: a chain of objects.

use ringside_protocol::{ObjectId, RawRow, SessionId, Share};
use sha2::{Digest, Sha256};

use crate::{
    entry::Entry,
    error::{Result, no_object},
    search::Pattern,
};

/// A transcript, opened for one request. A key names an object within it, for good.
pub trait Transcript {
    /// Reads the object with this key, or the newest.
    fn read(&self, key: Option<&str>) -> Result<Object>;

    /// Like `read`, but free to leave out all entries if none of them matches `pattern`.
    fn skim(&self, key: Option<&str>, _pattern: &Pattern) -> Result<Object> {
        self.read(key)
    }

    /// The key and raw row near a share of the transcript.
    fn locate(&self, fraction: f64) -> Result<(String, RawRow)>;
}

/// One decoded object and its place in the chain.
#[derive(Default)]
pub struct Object {
    pub key: String,
    pub entries: Vec<Entry>,
    pub prev: Option<String>,
    pub next: Option<String>,
    pub may_repeat: bool,
    pub share: Option<Share>,
}

impl Object {
    pub fn entry(&self, row: RawRow) -> Result<&Entry> {
        self.entries.get(row.0 as usize).ok_or_else(no_object)
    }
}

/// Whether a transcript that changed at this time counts as active.
pub fn is_recent(updated_at: i64) -> bool {
    jiff::Timestamp::now().as_millisecond().abs_diff(updated_at) < 60_000
}

/// Binds a key to its transcript.
pub fn object_id(session: &SessionId, key: &str) -> ObjectId {
    format!("{session}.{key}").into()
}

/// The key in an id, unless the id is another transcript's.
pub fn object_key<'a>(session: &SessionId, id: &'a ObjectId) -> Result<&'a str> {
    let key = id.as_str().strip_prefix(session.as_str()).and_then(|rest| rest.strip_prefix('.'));
    key.ok_or_else(no_object)
}

/// The first `digits` hexadecimal digits of the SHA-256 of `bytes`.
pub fn digest(bytes: &[u8], digits: usize) -> String {
    hex(&Sha256::digest(bytes)[..digits / 2])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
