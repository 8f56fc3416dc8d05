//! A workspace, read as a transcript.

use std::sync::Arc;

use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::RawRow;

use super::Workspace;

impl Workspace {
    pub fn transcript(self: Arc<Self>, deadline: Deadline) -> Box<dyn Transcript> {
        Box::new(RunningRows { workspace: self, deadline })
    }
}

struct RunningRows {
    workspace: Arc<Workspace>,
    deadline: Deadline,
}

impl Transcript for RunningRows {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        let state = self.workspace.state()?;
        let stream_cursor = Some(self.workspace.cursor(&state));
        let read = state.capture.reading(key, self.deadline)?;
        drop(state);
        Ok(Object { stream_cursor, ..read()? })
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let count = self.workspace.state()?.capture.timeline().count();
        ringside_model::transcript::locate_numbered(self, count, fraction)
    }
}
