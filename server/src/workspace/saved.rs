//! Reading the rows of a capture, which need not be running.

use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript, locate_numbered, numbered_index},
};
use ringside_protocol::RawRow;

use super::Capture;

impl Capture {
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
        let sealed = self.journal.segments(timeline.count(), deadline);
        Ok(move || {
            let entries =
                held.map_or_else(|| sealed.read(Some(&outline.key)).map(|it| it.entries), Ok)?;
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
