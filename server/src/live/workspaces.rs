//! The workspaces that are in memory, and the agents that they are offered.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use ringside_agents::{Agent, Bookmark, RemoteSession, Source};
use ringside_protocol::SessionId;

use super::{Capture, Workspace, registry::Registry};
use crate::{
    blob::Deadline,
    error::Result,
    store::{NewWorkspace, Owner, Shelf, Stored},
    threads::blocking,
};

const TICK: Duration = Duration::from_millis(200);

/// The agents that were named on the command line.
#[derive(Default)]
pub struct Agents {
    sources: Vec<Source>,
    /// The one owner who may use those that are commands.
    command_owner: Owner,
}

impl Agents {
    /// Names that clash are numbered.
    pub fn new(sources: Vec<Source>, command_owner: Owner) -> Self {
        let number = |(index, source): (usize, &Source)| match sources[..index]
            .iter()
            .filter(|earlier| earlier.name() == source.name())
            .count()
        {
            0 => source.clone(),
            earlier => source.clone().named(&format!("{}-{}", source.name(), earlier + 1)),
        };
        Self { sources: sources.iter().enumerate().map(number).collect(), command_owner }
    }

    pub fn offered_to(&self, owner: &Owner) -> Vec<Source> {
        let is_offered = |source: &&Source| !source.runs_commands() || *owner == self.command_owner;
        self.sources.iter().filter(is_offered).cloned().collect()
    }
}

#[derive(Default)]
pub struct Workspaces {
    pub agents: Agents,
    held: Registry<SessionId, Workspace>,
}

impl Workspaces {
    pub fn new(agents: Agents) -> Self {
        Self { agents, held: Registry::default() }
    }

    pub fn open(&self, stored: &Stored, deadline: Deadline) -> Result<Arc<Workspace>> {
        let workspace = self.held.get_or_make(stored.id(), || {
            let sources =
                stored.owner().map(|owner| self.agents.offered_to(owner)).unwrap_or_default();
            let workspace = Workspace::open(stored.clone(), sources, deadline)?;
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

    /// Makes a workspace for a session that an agent already has, unless one was ever made for it.
    pub fn adopt(shelf: &Shelf, agent: &str, session: &RemoteSession) -> Result<()> {
        if shelf.is_session_claimed(&session.id)? {
            return Ok(());
        }
        let new = NewWorkspace::new(shelf)?;
        let mut capture = Capture::open(new.journal(), Deadline::NEVER)?;
        capture.resume_at(agent, Bookmark::of(&session.id));
        capture.save(Vec::new(), None)?;
        let stored =
            new.finish(Some(session.id.as_bytes()), &session.title, Some(session.updated_at))?;
        stored.claim_session(&session.id)
    }
}

async fn keep(held: Registry<SessionId, Workspace>, workspace: Arc<Workspace>) {
    loop {
        tokio::time::sleep(TICK).await;
        let ticking = workspace.clone();
        match blocking(move || ticking.tick()).await {
            Ok(is_idle) if !(is_idle && held.retire(workspace.id(), &workspace)) => {}
            _ => return,
        }
    }
}
