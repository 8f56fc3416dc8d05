//! Reviewing one of an owner's sessions.

use ringside_history::{Description, Reviewer, priority::Priority};
use ringside_model::{deadline::Deadline, error::Result, sync::lock, transcript::object_id};
use ringside_protocol::Location;

use super::{KnownSession, OwnLibrary};

impl OwnLibrary {
    /// Answers one request.
    pub fn review<T: Send>(
        &self,
        session: &dyn KnownSession,
        deadline: Deadline,
        priority: Priority,
        ask: impl FnOnce(&Reviewer) -> Result<T> + Send,
    ) -> Result<T> {
        // Only of a workspace that is in memory is it known to have merely grown.
        let _held = session.workspace(deadline)?;
        let (description, sessions) = (session.describe(deadline)?, self.sessions_in_background());
        priority
            .run(|| ask(&self.history().reviewer(&sessions, &self.library.prices, &description)))
    }

    /// As far as the last listing of the store knows.
    pub fn bookmarked_rows(
        &self,
        Description { summary, mark_key, .. }: &Description,
    ) -> Vec<Location> {
        let bookmarks = lock(&self.state.bookmarks);
        let own = bookmarks.iter().filter(|(key, _)| key == mark_key);
        own.map(|(_, it)| Location { object_id: object_id(&summary.id, &it.object), row: it.row })
            .collect()
    }
}
