//! Telling an owner's history what is known of their sessions beside the records.

use ringside_history::Reports;
use ringside_model::{error::Result, progress::progress, transcript::now};
use ringside_protocol::{SessionId, Step};
use ringside_store::Owner;

use super::{Library, OwnLibrary};

impl Library {
    /// Saves the workspaces and lets their agents go. The logs of the turns that this cuts short
    /// would look busy for hours, so each gets the note that its agent's hook would leave.
    pub async fn shut_down(&self) -> Result<()> {
        let mut cut_short = self.workspaces.standings(&Owner::Local);
        cut_short.retain(|it| it.steered.progress.as_ref().is_some_and(|it| it.step.is_in_turn()));
        let saved = self.workspaces.shut_down().await;
        let stopped = progress(Step::Stopped, "", Some(now()));
        let mut sessions = cut_short.iter().flat_map(|it| &it.sessions);
        saved.and(sessions.try_for_each(|session| self.notes.note_hook(session, &stopped)))
    }
}

impl OwnLibrary {
    /// Takes in what hooks have said, how the running workspaces stand, and what has been read.
    pub fn refresh_reports(&self) {
        let notes = &self.library.notes;
        let mut reports = Reports { read: notes.read_marks(&self.name()), ..Reports::default() };
        if self.owner == Owner::Local {
            reports.hooks = notes.of_hooks();
        }
        for standing in self.library.workspaces.standings(&self.owner) {
            let id = standing.continues.unwrap_or_else(|| standing.steered.workspace.clone());
            reports.steered.insert(id, standing.steered);
            reports.driven.extend(standing.sessions);
        }
        self.history().set_reports(reports);
    }

    pub fn mark_read(&self, id: &SessionId, until: i64) -> Result<()> {
        self.library.notes.mark_read(&self.name(), id, until)?;
        self.refresh_reports();
        Ok(())
    }
}
