//! Whether this server may steer a workspace: no other may be doing so, and its agents must work in
//! the workspace's folder.

use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
};
use ringside_store::{Lease, WorkingFolder};

use super::{State, Workspace};

const STEERED_ELSEWHERE: &str = "Another Ringside is steering this workspace.";

pub enum Claim {
    /// The lease has not been needed.
    None,
    Ours(Lease),
    /// Another server had the lease when this one last asked.
    Theirs,
}

impl Claim {
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Ours(_))
    }

    pub fn release(&mut self) {
        if let Self::Ours(lease) = std::mem::replace(self, Self::None) {
            lease.release();
        }
    }
}

impl Workspace {
    /// Makes sure that this server, and no other, steers the workspace.
    pub(super) fn claim(&self, state: &mut State) -> Result<()> {
        self.try_claim(state)?;
        if state.claim.is_ours() { Ok(()) } else { Err(bad_request(STEERED_ELSEWHERE)) }
    }

    /// For a reader's sake, whom a store that takes no writes must not keep out.
    pub(super) fn claim_if_free(&self, state: &mut State) {
        if self.stored.owner().is_some()
            && let Err(error) = self.try_claim(state)
        {
            tracing::warn!("Workspace {} cannot be steered: {error}", self.id());
        }
    }

    fn try_claim(&self, state: &mut State) -> Result<()> {
        if state.claim.is_ours() {
            return state.keep_lease();
        }
        let Some(lease) = state.capture.journal.lease()? else {
            state.claim = Claim::Theirs;
            return Ok(());
        };
        let deadline = Deadline::start();
        let is_current =
            state.capture.catch_up(deadline).and_then(|()| self.read_folder(state, deadline));
        if is_current.is_err() {
            lease.release();
            return is_current;
        }
        state.claim = Claim::Ours(lease);
        state.group.recover(&mut state.capture);
        Ok(())
    }

    /// A server without agents for the workspace keeps the lease for one change only.
    pub(super) fn release_if_useless(&self, state: &mut State) {
        if state.claim.is_ours() && state.group.is_empty() {
            if !state.capture.is_saved() {
                let saved = self.back_up(state);
                self.note_saved(state, saved);
            }
            state.claim.release();
        }
    }

    /// Learns which folder the workspace belongs to, and drops the agents that work in another.
    pub(super) fn read_folder(&self, state: &mut State, deadline: Deadline) -> Result<()> {
        if state.group.is_empty() || state.folder.is_some() {
            return Ok(());
        }
        state.folder = self.stored.folder(deadline)?;
        let State { folder: Some(folder), group, capture, .. } = state else { return Ok(()) };
        group.chosen_folder = folder.is_chosen.then(|| folder.path.clone());
        group.retain(|config| {
            let has_session = capture.queue.resume_points.contains_key(config.name());
            self.agents.may_work_in(folder, config, has_session)
        });
        Ok(())
    }

    /// A workspace without a folder takes the one that an agent first works in.
    pub(super) fn adopt_folder(&self, state: &mut State, folder: Option<&str>) -> Result<()> {
        if let Some(folder) = folder.filter(|_| state.folder.is_none() && !state.group.is_empty()) {
            self.stored.assign_folder(&WorkingFolder::at(folder))?;
            self.read_folder(state, Deadline::NEVER)?;
        }
        Ok(())
    }
}

impl State {
    /// Renews the lease when that is due. If another server has taken it, the agents are let go.
    fn keep_lease(&mut self) -> Result<()> {
        if let Claim::Ours(lease) = &mut self.claim
            && !lease.keep()?
        {
            self.claim = Claim::Theirs;
            self.group.dismiss();
            self.capture.abandon_queue();
        }
        Ok(())
    }

    /// Gives out the prompts that are due, provided that the lease is still this server's.
    pub(super) fn advance(&mut self) -> Result<()> {
        self.keep_lease()?;
        self.group.advance(&mut self.capture)
    }

    /// Why no prompt can be sent from this server, although it may have agents.
    pub(super) fn why_not_steerable(&self) -> Option<String> {
        match (&self.claim, &self.folder) {
            (Claim::Theirs, _) => Some(STEERED_ELSEWHERE.into()),
            (_, Some(WorkingFolder { path: folder, .. })) if self.group.is_empty() => {
                Some(format!(
                    "This workspace belongs to {folder}. To go on, start Ringside with its agent there."
                ))
            }
            _ => None,
        }
    }
}
