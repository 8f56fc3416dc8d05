//! The answers that cover all of an owner's transcripts.
//!
//! None of them asks the store. Each takes what came of [`OwnLibrary::refresh_stored`].

use std::time::Duration;

use ringside_history::{Listing, Source, Tier, UsageRequest};
use ringside_model::{deadline::Deadline, error::Result};
use ringside_protocol::{
    HistoryQuery, HistoryResults, Overview, SearchQuery, SearchResults, SessionId, SessionList,
    SessionsQuery, UsageQuery, UsageReport, limits::SESSIONS_PER_PAGE,
};
use ringside_sources::catalog::Urgency;
use ringside_store::Owner;

use super::{Focus, KnownSession, OwnLibrary, demo, problem_entry};

/// Starts a cursor once a page has named the store's failure, so that no later page repeats it.
const STORE_FAILED: &str = "x";

/// How things stand for one answer.
struct Refreshed {
    /// Why the store cannot be listed.
    failure: Option<String>,
    shows_demo: bool,
}

impl Refreshed {
    fn failed_source(&self) -> Option<Source> {
        self.failure.as_ref().map(|_| Source::Store)
    }
}

impl OwnLibrary {
    /// Later pages go on from what the first has found.
    fn refresh(&self, stored: Result<()>, is_first_page: bool) -> Result<Refreshed> {
        self.refresh_reports();
        if self.owner != Owner::Local {
            return stored.map(|()| Refreshed { failure: None, shows_demo: false });
        } else if is_first_page {
            self.refresh_files(Urgency::Asked);
        }
        // Files can be read in place without the store, so its failure is only an entry.
        let failure = stored.err().map(|error| error.message);
        let has_stored = failure.is_none() && self.has_stored();
        Ok(Refreshed {
            failure,
            shows_demo: demo::offer(self.history(), &self.library.focus, has_stored)?,
        })
    }

    /// No filter hides the store's failure: the missing transcripts might have matched.
    pub fn list(&self, query: &SessionsQuery, stored: Result<()>) -> Result<SessionList> {
        let refreshed = self.refresh(stored, query.cursor.is_none())?;
        let after_failure = query.cursor.as_deref().and_then(|it| it.strip_prefix(STORE_FAILED));
        let failure = refreshed.failure.clone().filter(|_| after_failure.is_none());
        let listing = Listing {
            query: query.q.as_deref().unwrap_or_default(),
            cursor: after_failure.or(query.cursor.as_deref()),
            room: SESSIONS_PER_PAGE - usize::from(failure.is_some()),
            without: refreshed.failed_source(),
            attention: query.attention,
        };
        let mut list = self.history().list(&self.sessions(), &listing)?;
        if failure.is_some() || after_failure.is_some() {
            list.cursor = list.cursor.map(|cursor| format!("{STORE_FAILED}{cursor}"));
        }
        let title = "Stored transcripts";
        list.sessions.extend(failure.map(|it| problem_entry("store".into(), title.into(), it)));
        list.home = matches!(self.library.focus, Focus::Everything { .. })
            && !refreshed.shows_demo
            && !self.history().has_tier(Tier::Steered);
        Ok(list)
    }

    pub fn search(&self, query: &HistoryQuery, stored: Result<()>) -> Result<HistoryResults> {
        let refreshed = self.refresh(stored, query.cursor.is_none())?;
        let mut results =
            self.history().search(&self.sessions(), query, refreshed.failed_source())?;
        results.problems.extend(
            refreshed.failure.map(|it| format!("Stored transcripts were not searched. {it}")),
        );
        Ok(results)
    }

    /// One page of a table of usage. Without a `time`, it has every group and takes as long as that does.
    pub fn usage(
        &self,
        query: &UsageQuery,
        time: Option<Duration>,
        progress: &(dyn Fn(f64) + Sync),
        stored: Result<()>,
    ) -> Result<UsageReport> {
        let refreshed = self.refresh(stored, query.cursor.is_none())?;
        let request = UsageRequest {
            query,
            prices: &self.library.prices,
            room: time.map_or(usize::MAX, |_| SESSIONS_PER_PAGE),
            time,
            progress,
            without: refreshed.failed_source(),
        };
        let mut report = self.history().usage(&self.sessions(), &request)?;
        report.problems.extend(
            refreshed.failure.map(|it| format!("Stored transcripts were not counted. {it}")),
        );
        Ok(report)
    }

    /// Find, in one transcript.
    pub fn find(
        &self,
        id: &SessionId,
        session: &dyn KnownSession,
        query: &SearchQuery,
        deadline: Deadline,
    ) -> Result<SearchResults> {
        let version = session.content_version(deadline)?;
        self.history().find(&self.sessions(), id, version, session.open(deadline)?, query)
    }

    pub fn overview(&self, cursor: Option<&str>, stored: Result<()>) -> Result<Overview> {
        self.refresh(stored, cursor.is_none())?;
        let places = self.library.places.iter().filter(|_| self.owner == Owner::Local);
        let folders = places.map(|path| path.display().to_string()).collect();
        Ok(Overview {
            folders,
            expiring: self.expiring(),
            ..self.history().overview(&self.sessions(), cursor)?
        })
    }
}
