//! How an owner's history reaches their transcripts.

use std::{path::Path, sync::Arc};

use ringside_history::{Description, Sessions};
use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::SessionId;
use ringside_sources::catalog::{Catalog, Found};
use ringside_store::Owner;
use tokio::runtime::Handle;

use super::{OwnLibrary, SessionHandle, files};
use crate::page::Links;

/// Starts the location of a stored transcript, which no path does.
const STORED: &str = "store ";

pub struct OwnSessions<'a> {
    own: &'a OwnLibrary,
    catalog: Catalog,
    /// The history calls from threads of its own.
    runtime: Handle,
}

impl OwnLibrary {
    pub fn sessions(&self) -> OwnSessions<'_> {
        OwnSessions {
            own: self,
            catalog: (*self.library.catalog).clone(),
            runtime: Handle::current(),
        }
    }

    pub(super) fn sessions_in_background(&self) -> OwnSessions<'_> {
        OwnSessions { catalog: self.library.catalog.in_background(), ..self.sessions() }
    }
}

impl OwnSessions<'_> {
    fn file(&self, id: &SessionId) -> Option<Arc<Found>> {
        self.catalog.scan().files.get(id).filter(|_| self.own.owner == Owner::Local).cloned()
    }

    fn find(&self, id: &SessionId) -> Option<SessionHandle> {
        let session = self.own.library.find(&self.own.owner, id, Deadline::start()).ok()?;
        Some(session.in_background().unwrap_or(session))
    }

    fn store_location(&self) -> String {
        format!("{STORED}{}", self.own.library.store.location())
    }
}

impl Sessions for OwnSessions<'_> {
    fn date(&self, id: &SessionId) -> Option<i64> {
        Some(self.catalog.updated_at(&*self.file(id)?))
    }

    /// All others are offered with their descriptions.
    fn describe(&self, id: &SessionId) -> Option<Description> {
        Some(files::describe(&self.catalog, &*self.file(id)?))
    }

    fn open(&self, id: &SessionId, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let _context = self.runtime.enter();
        match self.file(id) {
            Some(found) => self.catalog.open(&found, deadline),
            None => self.own.library.find(&self.own.owner, id, deadline)?.peek(deadline),
        }
    }

    fn has_only_grown(&self, id: &SessionId, cursor: &str) -> bool {
        match self.file(id) {
            Some(found) => self.catalog.has_only_grown(&found, cursor),
            None => self.own.library.workspaces.held(id).is_some(),
        }
    }

    fn content_version(&self, id: &SessionId) -> Option<u64> {
        let _context = self.runtime.enter();
        self.find(id)?.content_version(Deadline::start()).ok()?
    }

    fn calls(&self, id: &SessionId, object: &Object) -> Vec<(usize, SessionId)> {
        let _context = self.runtime.enter();
        self.find(id).map_or(Vec::new(), |session| Links::of(&*session, object).into_calls())
    }

    fn subagents(&self, id: &SessionId) -> Vec<SessionId> {
        self.file(id).map_or(Vec::new(), |found| self.catalog.subagents(&found))
    }

    fn is_in_turn(&self, id: &SessionId) -> bool {
        self.own.library.workspaces.is_in_turn(id)
    }

    fn location(&self, id: &SessionId) -> String {
        self.file(id).map_or_else(|| self.store_location(), |it| it.path.to_string_lossy().into())
    }

    fn has_gone(&self, location: &str) -> bool {
        match location.starts_with(STORED) {
            true => location == self.store_location(),
            false => !Path::new(location).exists(),
        }
    }
}
