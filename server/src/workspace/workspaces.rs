//! The workspaces that are in memory, and those that a server starts with.

use std::{cmp::Reverse, collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use ringside_agents::{Agent, RemoteSession, ResumePoint};
use ringside_model::{deadline::Deadline, error::Result, transcript::Transcript};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_store::{Namespace, Owner, Store, Stored, WorkingFolder, WorkspaceDraft};

use super::{Agents, Capture, Standing, Workspace, saved::SavedRows};
use crate::{registry::Registry, threads::blocking};

const TICK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Workspaces {
    pub agents: Arc<Agents>,
    held: Registry<SessionId, Workspace>,
}

impl Workspaces {
    /// Offers the agents to their owner, and connects them in the latest workspace of their folder.
    pub fn attach(store: &Store, mut agents: Agents) -> Result<Self> {
        let sessions = agents.survey();
        let namespace = store.namespace(&agents.owner);
        let workspaces = Self { agents: Arc::new(agents), held: Registry::default() };
        if workspaces.agents.is_empty() {
            return Ok(workspaces);
        }
        adopt(&namespace, &sessions)?;
        let all = namespace.list(Deadline::NEVER)?.into_iter();
        let local = all.filter(|it| workspaces.is_local(&it.summary));
        let first =
            match local.max_by_key(|it| (it.summary.updated_at, Reverse(it.summary.id.clone()))) {
                Some(latest) => latest.stored,
                None => workspaces.create(store, &workspaces.agents.owner, "", None)?,
            };
        workspaces.open(&first, Deadline::NEVER)?.connect_all()?;
        Ok(workspaces)
    }

    /// Whether this is a workspace of the folder that the agents were started for.
    pub fn is_local(&self, summary: &SessionSummary) -> bool {
        summary.workspace
            && summary.parent.is_none()
            && !self.agents.is_empty()
            && self.agents.is_local(summary.cwd.as_deref())
    }

    pub fn create(
        &self,
        store: &Store,
        owner: &Owner,
        title: &str,
        chosen: Option<&str>,
    ) -> Result<Stored> {
        let stored = store.namespace(owner).create_workspace(title)?;
        let home = self.agents.home().filter(|_| *owner == self.agents.owner);
        if let Some(folder) = chosen.or(home) {
            let is_chosen = Some(folder) != home;
            stored.assign_folder(&WorkingFolder { is_chosen, ..WorkingFolder::at(folder) })?;
        }
        Ok(stored)
    }

    /// How an owner's workspaces that are in memory stand.
    pub fn standings(&self, owner: &Owner) -> Vec<Standing> {
        let own = self.held.ready().into_iter().filter(|it| it.stored.owner() == Some(owner));
        own.map(|workspace| workspace.standing()).collect()
    }

    pub fn open(&self, stored: &Stored, deadline: Deadline) -> Result<Arc<Workspace>> {
        let workspace = self.held.get_or_make(stored.id(), || {
            let workspace = Workspace::open(stored.clone(), self.agents.clone(), deadline)?;
            tokio::spawn(keep(self.held.clone(), workspace.clone()));
            Ok(workspace)
        })?;
        // An import that was deleted and made again has its old id, but not its old journal.
        if !workspace.stored.has_same_journal(stored) {
            self.close(stored.id());
            return self.open(stored, deadline);
        }
        workspace.refresh(deadline).map(|()| workspace)
    }

    /// A workspace's rows. One that is not in memory stays so.
    pub fn peek(&self, stored: &Stored, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        match self.held(stored.id()).filter(|held| held.stored.has_same_journal(stored)) {
            Some(held) => held.refresh(deadline).map(|()| held.transcript(deadline)),
            None => Ok(Box::new(SavedRows(Capture::open(stored.journal()?, deadline)?, deadline))),
        }
    }

    /// The workspace, if it is in memory.
    pub fn held(&self, id: &SessionId) -> Option<Arc<Workspace>> {
        self.held.get(id)
    }

    pub fn is_in_turn(&self, id: &SessionId) -> bool {
        self.held(id).is_some_and(|workspace| workspace.is_in_turn())
    }

    pub fn close(&self, id: &SessionId) {
        if let Some(workspace) = self.held.take(id) {
            workspace.close();
        }
    }

    /// Saves every workspace and lets its agents go.
    pub async fn shut_down(&self) -> Result<()> {
        let held = self.held.clone();
        let flush = move || Ok(held.take_all().iter().map(|workspace| workspace.flush()).unzip());
        let (saved, agents): (Vec<_>, Vec<_>) = blocking(flush).await?;
        join_all(agents.into_iter().flatten().map(Agent::shut_down)).await;
        saved.into_iter().collect()
    }
}

/// Makes a workspace for each session that an agent already has, unless one was ever made for it.
fn adopt(namespace: &Namespace, sessions: &[(String, RemoteSession)]) -> Result<()> {
    let all = if sessions.is_empty() { Vec::new() } else { namespace.list(Deadline::NEVER)? };
    let homeless: HashMap<_, _> = all
        .into_iter()
        .filter(|it| it.summary.cwd.is_none())
        .map(|it| (it.summary.id, it.stored))
        .collect();
    for (agent, session) in sessions {
        let stored = match namespace.workspace_of_session(&session.id)? {
            Some(id) => homeless.get(&id).cloned(),
            None => Some(workspace_for(namespace, agent, session)?),
        };
        if let Some(stored) = stored.filter(|_| !session.folder.is_empty()) {
            stored.assign_folder(&WorkingFolder::at(&session.folder))?;
        }
    }
    Ok(())
}

fn workspace_for(namespace: &Namespace, agent: &str, session: &RemoteSession) -> Result<Stored> {
    let new = WorkspaceDraft::new(namespace)?;
    let mut capture = Capture::open(new.journal(), Deadline::NEVER)?;
    capture.resume_at(agent, ResumePoint::of(&session.id));
    capture.save(Vec::new(), None)?;
    let stored =
        new.finish(Some(session.id.as_bytes()), &session.title, Some(session.updated_at))?;
    stored.claim_session(&session.id).map(|()| stored)
}

async fn keep(held: Registry<SessionId, Workspace>, workspace: Arc<Workspace>) {
    loop {
        tokio::time::sleep(TICK).await;
        let ticking = workspace.clone();
        match blocking(move || ticking.tick()).await {
            Ok(true) if held.retire(workspace.id(), &workspace) => break,
            Ok(_) => {}
            Err(_) => return,
        }
    }
    // All of it is saved. This ends its lease and its agents.
    _ = blocking(move || workspace.flush().0).await;
}
