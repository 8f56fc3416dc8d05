//! Reading the rows of a capture, which need not be running.

use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript, locate_numbered, numbered_index},
};
use ringside_protocol::{RawRow, Role};

use super::Capture;

/// How far back a conversation is looked for, and how much of it is enough.
const SAID_OBJECTS: usize = 16;
const SAID_BYTES: usize = 64 << 10;

impl Capture {
    /// The latest of what the user and one agent have said to each other, oldest first.
    pub fn said_with(&self, agent: &str) -> Vec<(Role, String)> {
        let deadline = Deadline::start();
        let read = |index: u64| self.reading(Some(&index.to_string()), deadline).ok()?().ok();
        let objects = (0..self.timeline().count()).rev().take(SAID_OBJECTS).map_while(read);
        let mut bytes = 0;
        let mut said: Vec<_> = (objects.flat_map(|object| object.entries.into_iter().rev()))
            .filter(|row| {
                row.source.as_deref() == Some(agent) && !row.undone && !row.text.is_empty()
            })
            .map(|row| (row.role(), row.text))
            .filter(|(role, _)| matches!(role, Role::User | Role::Assistant))
            .take_while(|(_, text)| {
                let is_wanted = bytes < SAID_BYTES;
                bytes += text.len();
                is_wanted
            })
            .collect();
        said.reverse();
        said
    }

    /// The newest objects come from memory, and the others from the store. The result does that
    /// read, so that no lock need be held for it.
    pub fn reading(
        &self,
        key: Option<&str>,
        deadline: Deadline,
    ) -> Result<impl FnOnce() -> Result<Object> + use<>> {
        let timeline = self.timeline();
        let index = numbered_index(key, timeline.count())?;
        let (outline, held) = (timeline.outline(index), timeline.rows(index).map(<[_]>::to_vec));
        let journal = self.journal.clone();
        Ok(move || {
            let entries = held.map_or_else(|| journal.sealed_rows(index, deadline), Ok)?;
            Ok(Object { entries, ..outline })
        })
    }
}

/// A workspace as it was saved. Reading it takes no lease and starts no agent.
pub struct SavedRows(pub Capture, pub Deadline);

impl Transcript for SavedRows {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.0.reading(key, self.1)?()
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        locate_numbered(self, self.0.timeline().count(), fraction)
    }
}
