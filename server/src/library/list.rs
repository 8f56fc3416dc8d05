//! The list: files, stored transcripts and the demo in one order, a page at a time.

use std::{cmp::Reverse, sync::Arc};

use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
};
use ringside_protocol::{
    SessionId, SessionList, SessionSummary, SessionsQuery, limits::SESSIONS_PER_PAGE,
};
use ringside_sources::catalog::{Found, Origin, path_id};
use ringside_store::{Listed, Owner};

use super::{Focus, Library};
use crate::demo;

/// Files looked into for one page of the list.
const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

/// Starts a cursor once a page has named the store's failure, so that no later page repeats it.
const STORE_FAILED: &str = "x";

/// A place in the list: what is in focus first, then the newest, then by id.
type Rank = (Reverse<u8>, Reverse<i64>, SessionId);

/// An entry of the list. A file is not looked into until its page is asked for.
enum Candidate {
    Known(SessionSummary),
    File(Arc<Found>),
}

impl Library {
    /// The store's part of the list.
    pub fn list_stored(&self, owner: &Owner, deadline: Deadline) -> Result<Vec<SessionSummary>> {
        let is_named = |id| matches!(&self.focus, Focus::Paths(imported) if imported.contains(&id));
        let is_listed = |it: &Listed| !it.is_companion() || is_named(it.summary.id.clone());
        let stored = self.store.namespace(owner).entries(deadline)?.into_iter().filter(is_listed);
        Ok(stored.map(|listed| self.with_activity(listed.summary)).collect())
    }

    /// A page of the list. It never asks the store: `stored` is what came of [`Self::list_stored`].
    pub fn list(
        &self,
        owner: &Owner,
        query: &SessionsQuery,
        stored: Result<Vec<SessionSummary>>,
    ) -> Result<SessionList> {
        let cursor = query.cursor.as_deref();
        let after_failure = cursor.and_then(|cursor| cursor.strip_prefix(STORE_FAILED));
        let after = after_failure.or(cursor).map(parse_cursor).transpose()?;
        // Files can be read in place without the store, so its failure is only an entry. No filter
        // hides that entry: the missing transcripts might have matched.
        let (stored, failure) = match stored {
            Ok(stored) => (stored, None),
            Err(error) if *owner != Owner::Local => return Err(error),
            Err(error) => (Vec::new(), Some(error.message).filter(|_| after_failure.is_none())),
        };
        let room = SESSIONS_PER_PAGE - usize::from(failure.is_some());
        let filter = query.q.as_deref().unwrap_or_default().to_lowercase();
        let mut list =
            self.page(self.candidates(owner, after.is_none(), stored)?, after, &filter, room);
        if failure.is_some() || after_failure.is_some() {
            list.cursor = list.cursor.map(|cursor| format!("{STORE_FAILED}{cursor}"));
        }
        let title = "Stored transcripts";
        list.sessions.extend(failure.map(|it| problem_entry("store".into(), title.into(), it)));
        Ok(list)
    }

    fn page(
        &self,
        candidates: Vec<Candidate>,
        after: Option<Rank>,
        filter: &str,
        room: usize,
    ) -> SessionList {
        let candidates = candidates.into_iter();
        let mut ranked: Vec<_> = candidates.map(|it| (self.rank(&it), it)).collect();
        ranked.retain(|(rank, _)| after.as_ref().is_none_or(|after| rank > after));
        ranked.sort_by(|a, b| a.0.cmp(&b.0));

        let mut list = SessionList::default();
        let (mut ranked, mut examined) = (ranked.into_iter(), 0);
        while let Some((rank, candidate)) = ranked.next() {
            let ((summary, is_listed), file_name) = match candidate {
                Candidate::Known(summary) => ((summary, true), String::new()),
                Candidate::File(found) => {
                    examined += 1;
                    (self.catalog.summary(&found), found.name())
                }
            };
            let project = summary.project.as_deref().unwrap_or_default();
            let words = format!("{} {project} {file_name}", summary.title).to_lowercase();
            if is_listed && filter.split_whitespace().all(|word| words.contains(word)) {
                list.sessions.push(summary);
            }
            // Without a filter, a page goes on until it has something to open.
            let may_stop = !filter.is_empty() || !list.sessions.is_empty();
            if list.sessions.len() == room || (examined >= EXAMINED_PER_PAGE && may_stop) {
                let (Reverse(tier), Reverse(updated_at), id) = rank;
                list.cursor = (ranked.len() > 0).then(|| format!("{tier}.{updated_at}.{id}"));
                break;
            }
        }
        list
    }

    fn candidates(
        &self,
        owner: &Owner,
        rescan: bool,
        mut known: Vec<SessionSummary>,
    ) -> Result<Vec<Candidate>> {
        if *owner != Owner::Local {
            return Ok(known.into_iter().map(Candidate::Known).collect());
        }
        let shows_demo = match self.focus {
            Focus::Everything { has_logs } => {
                !has_logs && known.iter().all(|summary| summary.problem.is_some())
            }
            Focus::Demo => true,
            Focus::Paths(_) => false,
        };
        if shows_demo {
            known.extend(demo::summaries()?);
        }
        let scan = if rescan { self.catalog.rescan() } else { self.catalog.scan() };
        known.extend(scan.unreachable.iter().map(|place| {
            let title = place.path.file_name().unwrap_or_default().to_string_lossy().into();
            problem_entry(path_id(&place.path), title, place.message.clone())
        }));
        let files = scan.files.values().filter(|found| found.origin > Origin::Companion);
        let known = known.into_iter().map(Candidate::Known);
        Ok(known.chain(files.cloned().map(Candidate::File)).collect())
    }

    fn rank(&self, candidate: &Candidate) -> Rank {
        let (id, updated_at) = match candidate {
            Candidate::Known(summary) => (&summary.id, summary.updated_at),
            Candidate::File(found) => (&found.id, found.updated_at),
        };
        let in_focus = match &self.focus {
            Focus::Paths(imported) => {
                matches!(candidate, Candidate::File(_)) || imported.contains(id)
            }
            Focus::Demo => demo::is_demo(id),
            Focus::Everything { .. } => false,
        };
        let is_steered = matches!(candidate, Candidate::Known(it) if self.workspaces.is_local(it));
        let tier = if is_steered { 2 } else { in_focus.into() };
        (Reverse(tier), Reverse(updated_at), id.clone())
    }
}

/// An entry that stands for something that cannot be opened.
pub fn problem_entry(id: SessionId, title: String, message: String) -> SessionSummary {
    SessionSummary {
        id,
        title,
        updated_at: 0,
        project: None,
        cwd: None,
        bytes: None,
        parent: None,
        problem: Some(message),
        stored: false,
        active: false,
        workspace: false,
    }
}

fn parse_cursor(cursor: &str) -> Result<Rank> {
    let parse = || {
        let (tier, rest) = cursor.split_once('.')?;
        let (updated_at, id) = rest.split_once('.')?;
        Some((Reverse(tier.parse().ok()?), Reverse(updated_at.parse().ok()?), id.into()))
    };
    parse().ok_or_else(|| bad_request("The cursor is not valid."))
}
