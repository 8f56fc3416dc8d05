//! The imports and workspaces in Ringside's own store.

use std::sync::Arc;

use ringside_history::{Candidate, Description, Tier};
use ringside_model::{
    deadline::Deadline,
    entry::Entry,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::catalog::Catalog;
use ringside_store::{Listed, Owner, Store, Stored};

use super::collection::{ChangeMark, Collection, Focus, KnownSession, SessionHandle, described};
use crate::workspace::{Workspace, Workspaces};

pub struct StoreCollection {
    pub store: Store,
    pub workspaces: Arc<Workspaces>,
    /// A log that had to be imported may have subagents that are read in place.
    pub catalog: Arc<Catalog>,
}

impl Collection for StoreCollection {
    fn find(
        &self,
        owner: &Owner,
        id: &SessionId,
        deadline: Deadline,
    ) -> Result<Option<SessionHandle>> {
        let Some(stored) = self.store.namespace(owner).find(id, deadline)? else { return Ok(None) };
        let (workspaces, catalog) = (self.workspaces.clone(), self.catalog.clone());
        Ok(Some(Arc::new(StoredSession { stored, workspaces, catalog })))
    }
}

pub fn candidate(listed: Listed, focus: &Focus, workspaces: &Workspaces) -> Candidate {
    let tier = match workspaces.is_local(&listed.summary) {
        true => Tier::Steered,
        false => focus.tier(Some(&listed.summary.id)),
    };
    let (is_listed, version) =
        (tier == Tier::InFocus || !listed.is_companion(), listed.content_version());
    let mut description = Description { is_listed, ..Description::listed(listed.summary) };
    let SessionSummary { workspace, parent, .. } = &description.summary;
    // The log that a workspace continues has the same rows.
    description.is_searched &= !(*workspace && parent.is_some());
    description.has_exact_version = !workspace;
    described(description, tier, version)
}

struct StoredSession {
    stored: Stored,
    workspaces: Arc<Workspaces>,
    catalog: Arc<Catalog>,
}

impl KnownSession for StoredSession {
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        match self.workspace(deadline)? {
            Some(workspace) => Ok(workspace.transcript(deadline)),
            None => self.stored.open(deadline),
        }
    }

    fn peek(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        match self.stored.is_workspace() {
            true => self.workspaces.peek(&self.stored, deadline),
            false => self.stored.open(deadline),
        }
    }

    fn describe(&self, deadline: Deadline) -> Result<Description> {
        let mut summary = self.stored.summary(deadline)?;
        summary.active |= self.workspaces.is_in_turn(&summary.id);

        Ok(Description::listed(summary))
    }

    fn content_version(&self, deadline: Deadline) -> Result<Option<u64>> {
        self.stored.content_version(deadline)
    }

    fn relative(&self, name: &str) -> Option<SessionId> {
        let file = self.catalog.source_of(self.stored.id());
        let in_place = file.and_then(|file| self.catalog.relative(&file, name));
        in_place.or_else(|| self.stored.subagent(name))
    }

    fn look_up_relatives(&self, object: &Object) {
        self.stored.look_up_subagents(object.entries.iter().filter_map(Entry::subagent));
    }

    fn change_mark(&self) -> Result<ChangeMark> {
        Ok(ChangeMark::Revision(self.stored.known_revision()))
    }

    fn stored(&self) -> Option<&Stored> {
        Some(&self.stored)
    }

    fn workspace(&self, deadline: Deadline) -> Result<Option<Arc<Workspace>>> {
        self.stored.is_workspace().then(|| self.workspaces.open(&self.stored, deadline)).transpose()
    }
}
