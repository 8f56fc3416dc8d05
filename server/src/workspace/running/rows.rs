//! A workspace, read as a transcript.

use std::sync::Arc;

use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript, numbered_index},
};
use ringside_protocol::RawRow;

use super::Workspace;

impl Workspace {
    pub fn transcript(self: Arc<Self>, deadline: Deadline) -> Box<dyn Transcript> {
        Box::new(Rows { workspace: self, deadline })
    }
}

/// The newest objects come from memory, and the others from the store.
struct Rows {
    workspace: Arc<Workspace>,
    deadline: Deadline,
}

impl Transcript for Rows {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        let state = self.workspace.state()?;
        let timeline = state.capture.timeline();
        let index = numbered_index(key, timeline.count())?;
        let outline = Object {
            stream_cursor: Some(self.workspace.cursor(&state)),
            ..timeline.outline(index)
        };
        let held = timeline.rows(index).map(<[_]>::to_vec);
        let sealed = state.capture.journal.segments(timeline.count(), self.deadline);
        drop(state);
        let entries =
            held.map_or_else(|| sealed.read(Some(&outline.key)).map(|it| it.entries), Ok)?;
        Ok(Object { entries, ..outline })
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let count = self.workspace.state()?.capture.timeline().count();
        ringside_model::transcript::locate_numbered(self, count, fraction)
    }
}
