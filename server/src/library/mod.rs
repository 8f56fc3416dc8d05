//! Every transcript that the server knows, behind one list and one way to open them.
//!
//! Nothing here is reached without naming an owner, and what is another's is not found.

mod list;

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use ringside_protocol::{SessionId, SessionSummary};

pub use self::list::problem_entry;
use crate::{
    demo,
    workspace::{Workspace, Workspaces},
};
use ringside_model::{
    deadline::Deadline,
    error::{Result, no_transcript},
    transcript::Transcript,
};
use ringside_sources::catalog::{Catalog, Found};
use ringside_store::{Owner, Store, Stored};

pub struct Library {
    pub catalog: Catalog,
    pub store: Store,
    pub focus: Focus,
    pub workspaces: Workspaces,
    demo_capture: OnceLock<Result<Stored>>,
}

/// What the server was started for. That comes first in the list, so it is what opens.
pub enum Focus {
    /// Paths, some of which were imported as these transcripts.
    Paths(HashSet<SessionId>),
    Demo,
    /// Whatever there is, and the demo if that is nothing.
    Everything {
        has_logs: bool,
    },
}

/// A transcript that is known to exist.
pub enum Source {
    Demo,
    File(Arc<Found>),
    Stored(Stored),
}

impl Library {
    pub fn new(catalog: Catalog, store: Store, focus: Focus) -> Self {
        Self {
            catalog,
            store,
            focus,
            workspaces: Workspaces::default(),
            demo_capture: OnceLock::new(),
        }
    }

    /// The workspace that `source` is, if it is one.
    pub fn workspace(&self, source: &Source, deadline: Deadline) -> Result<Option<Arc<Workspace>>> {
        match source {
            Source::Stored(stored) if stored.is_workspace() => {
                self.workspaces.open(stored, deadline).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn with_activity(&self, summary: SessionSummary) -> SessionSummary {
        SessionSummary {
            active: summary.active || self.workspaces.is_in_turn(&summary.id),
            ..summary
        }
    }

    pub fn find(&self, owner: &Owner, id: &SessionId, deadline: Deadline) -> Result<Source> {
        let found = match self.store.namespace(owner).find(id, deadline)? {
            Some(stored) => Some(Source::Stored(stored)),
            None if *owner != Owner::Local => None,
            None if id.as_str() == demo::LOG_ID => Some(Source::Demo),
            None if id.as_str() == demo::CAPTURE_ID => {
                Some(Source::Stored(self.demo_capture.get_or_init(demo::capture).clone()?))
            }
            None => self.catalog.find(id).map(Source::File),
        };
        found.ok_or_else(no_transcript)
    }

    pub fn open(&self, source: &Source, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        if let Some(workspace) = self.workspace(source, deadline)? {
            return Ok(workspace.transcript(deadline));
        }
        match source {
            Source::Demo => demo::log(),
            Source::File(found) => self.catalog.open(found, deadline),
            Source::Stored(stored) => stored.open(deadline),
        }
    }

    /// The transcript that `source` calls `name`.
    pub fn relative(&self, source: &Source, name: &str) -> Option<SessionId> {
        match source {
            Source::File(found) => self.catalog.relative(found, name),
            Source::Stored(stored) => {
                // A log that had to be imported may have subagents that are read in place.
                let file = self.catalog.source_of(stored.id());
                let in_place = file.and_then(|file| self.catalog.relative(&file, name));
                in_place.or_else(|| stored.subagent(name))
            }
            Source::Demo => None,
        }
    }

    pub fn summary(&self, source: &Source, deadline: Deadline) -> Result<SessionSummary> {
        match source {
            Source::Demo => demo::summaries().map(|[log, _]| log),
            Source::Stored(stored) if demo::is_demo(stored.id()) => {
                demo::summaries().map(|[_, capture]| capture)
            }
            Source::File(found) => Ok(self.catalog.summary(found).0),
            Source::Stored(stored) => Ok(self.with_activity(stored.summary(deadline)?)),
        }
    }
}
