//! The imports and workspaces in Ringside's own store.

use std::sync::Arc;

use ringside_model::{
    deadline::Deadline,
    entry::Entry,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::catalog::Catalog;
use ringside_store::{Listed, Owner, Store, Stored};

use super::collection::{
    Candidate, ChangeMark, Collection, Focus, KnownSession, ListRequest, SessionHandle, Tier,
};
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

    fn candidates(&self, request: &ListRequest) -> Result<Vec<Candidate>> {
        let candidate = |listed: Listed| {
            let id = &listed.summary.id;
            let is_named = matches!(request.focus, Focus::Paths(imported) if imported.contains(id));
            let tier = match self.workspaces.is_local(&listed.summary) {
                true => Tier::Steered,
                false => Tier::in_focus_if(is_named),
            };
            let is_listed = is_named || !listed.is_companion();
            is_listed
                .then(|| Candidate::known(with_activity(&self.workspaces, listed.summary), tier))
        };
        let all = self.store.namespace(request.owner).entries(request.deadline)?;
        Ok(all.into_iter().filter_map(candidate).collect())
    }

    fn is_remote(&self) -> bool {
        true
    }
}

fn with_activity(workspaces: &Workspaces, summary: SessionSummary) -> SessionSummary {
    SessionSummary { active: summary.active || workspaces.is_in_turn(&summary.id), ..summary }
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

    fn summary(&self, deadline: Deadline) -> Result<SessionSummary> {
        Ok(with_activity(&self.workspaces, self.stored.summary(deadline)?))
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
