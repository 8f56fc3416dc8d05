//! Setting an attached agent to work elsewhere than it was started: on a log, or in a known project.

use std::path::Path;

use ringside_agents::ResumePoint;
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
    transcript::now,
};
use ringside_protocol::{NewWorkspace, SessionId, SessionSummary};
use ringside_sources::catalog::Urgency;
use ringside_store::Stored;

use super::OwnLibrary;

const OFFERED_FOLDERS: usize = 200;

impl OwnLibrary {
    /// Where the owner's agents can work, their own folder first.
    pub fn folders(&self) -> Vec<String> {
        let agents = &self.library.workspaces.agents;
        if !agents.has_coder(&self.owner) {
            return Vec::new();
        }
        let known = self.history().folders().into_iter();
        let known = known.filter(|it| Some(&**it) != agents.home() && is_folder(it));
        agents.home().map(Into::into).into_iter().chain(known).take(OFFERED_FOLDERS).collect()
    }

    pub fn create_workspace(
        &self,
        NewWorkspace { title, folder }: &NewWorkspace,
    ) -> Result<Stored> {
        if folder.as_ref().is_some_and(|folder| !self.folders().contains(folder)) {
            return Err(bad_request(
                "An agent can only be started in the folder of a known project.",
            ));
        }
        self.library.workspaces.create(&self.library.store, &self.owner, title, folder.as_deref())
    }

    /// Has an attached agent load a log's session. Gives the transcript to go on in: the log, or a
    /// workspace that has the session already.
    pub fn continue_log(&self, id: &SessionId) -> Result<SessionSummary> {
        let workspaces = &self.library.workspaces;
        let summary_of =
            |id: &SessionId| self.summary(&*self.session(id, Deadline::NEVER)?, Deadline::NEVER);
        self.refresh_files(Urgency::Asked);
        let log = summary_of(id)?;
        let SessionSummary {
            continues_with: Some(agent),
            native_id: Some(session),
            cwd: Some(folder),
            ..
        } = &log
        else {
            return Err(bad_request("No attached agent can go on with this session."));
        };
        // Two connections to one session would not know of each other's turns.
        let mut standings = workspaces.standings(&self.owner).into_iter();
        if let Some(driver) =
            standings.find(|it| it.continues.is_none() && it.sessions.contains(session))
        {
            return summary_of(&driver.steered.workspace);
        }
        let is_ours =
            log.continuation.as_ref().is_some_and(|it| workspaces.is_in_turn(&it.workspace));
        if !is_ours && log.progress.as_ref().is_some_and(|it| it.step.is_in_turn()) {
            return Err(bad_request(
                "This session is in the middle of a turn elsewhere. Finish or stop it there first.",
            ));
        } else if !is_folder(folder) {
            return Err(bad_request(format!(
                "This session's folder is not on this machine: {folder}"
            )));
        }
        let workspace =
            match log.continuation.as_ref().and_then(|it| workspaces.held(&it.workspace)) {
                Some(held) => held,
                None => workspaces
                    .open(&self.namespace().continuation_of(&log, folder)?, Deadline::NEVER)?,
            };
        let last_row_at = log.progress.as_ref().map_or(0, |it| it.since);
        workspace.go_on_from(
            agent,
            ResumePoint::continuing(session, folder, now()),
            last_row_at,
        )?;
        summary_of(id)
    }
}

fn is_folder(path: &str) -> bool {
    Path::new(path).is_absolute() && Path::new(path).is_dir()
}
