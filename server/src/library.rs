//! Every transcript that the server knows, behind one list and one way to open them.
//!
//! Nothing here is reached without naming an owner, and what is another's is not found.

use std::{
    cmp::Reverse,
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use ringside_protocol::{
    SessionId, SessionList, SessionSummary, SessionsQuery, limits::SESSIONS_PER_PAGE,
};

use crate::{
    blob::Deadline,
    catalog::{Catalog, Found, Origin},
    demo,
    error::{Result, bad_request, no_transcript},
    live::{Workspace, Workspaces},
    store::{Owner, Store, Stored},
    transcript::Transcript,
};

/// Files looked into for one page of the list.
const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

pub struct Library {
    pub catalog: Catalog,
    pub store: Store,
    pub focus: Focus,
    /// Whether workspaces come before all else, as when the server was started with agents.
    pub workspaces_first: bool,
    pub workspaces: Workspaces,
    demo_capture: OnceLock<Result<Stored>>,
}

/// What the server was started for. That comes first in the list, so it is what opens.
pub enum Focus {
    /// Paths, some of which were imported as these transcripts.
    Paths(HashSet<SessionId>),
    Demo,
    /// Whatever there is, and the demo if that is nothing.
    Everything {
        has_logs: bool,
    },
}

/// A transcript that is known to exist.
pub enum Source {
    Demo,
    File(Arc<Found>),
    Stored(Stored),
}

/// A place in the list: what is in focus first, then the newest, then by id.
type Rank = (Reverse<u8>, Reverse<i64>, SessionId);

/// An entry of the list. A file is not looked into until its page is asked for.
enum Candidate {
    Known(SessionSummary),
    File(Arc<Found>),
}

impl Library {
    pub fn new(catalog: Catalog, store: Store, focus: Focus) -> Self {
        Self {
            catalog,
            store,
            focus,
            workspaces_first: false,
            workspaces: Workspaces::default(),
            demo_capture: OnceLock::new(),
        }
    }

    /// The workspace that `source` is, if it is one.
    pub fn workspace(&self, source: &Source, deadline: Deadline) -> Result<Option<Arc<Workspace>>> {
        match source {
            Source::Stored(stored) if stored.is_workspace() => {
                self.workspaces.open(stored, deadline).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn with_activity(&self, summary: SessionSummary) -> SessionSummary {
        SessionSummary {
            active: summary.active || self.workspaces.is_in_turn(&summary.id),
            ..summary
        }
    }

    pub fn find(&self, owner: &Owner, id: &SessionId, deadline: Deadline) -> Result<Source> {
        let found = match self.store.shelf(owner).find(id, deadline)? {
            Some(stored) => Some(Source::Stored(stored)),
            None if *owner != Owner::Local => None,
            None if id.as_str() == demo::LOG_ID => Some(Source::Demo),
            None if id.as_str() == demo::CAPTURE_ID => {
                Some(Source::Stored(self.demo_capture.get_or_init(demo::capture).clone()?))
            }
            None => self.catalog.find(id).map(Source::File),
        };
        found.ok_or_else(no_transcript)
    }

    pub fn open(&self, source: &Source, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        if let Some(workspace) = self.workspace(source, deadline)? {
            return Ok(workspace.transcript(deadline));
        }
        match source {
            Source::Demo => demo::log(),
            Source::File(found) => self.catalog.open(found, deadline),
            Source::Stored(stored) => stored.open(deadline),
        }
    }

    /// The transcript that `source` calls `name`.
    pub fn relative(&self, source: &Source, name: &str) -> Option<SessionId> {
        match source {
            Source::File(found) => self.catalog.scan().relative(found, name),
            Source::Demo | Source::Stored(_) => None,
        }
    }

    pub fn summary(&self, source: &Source, deadline: Deadline) -> Result<SessionSummary> {
        match source {
            Source::Demo => demo::summaries().map(|[log, _]| log),
            Source::Stored(stored) if demo::is_demo(stored.id()) => {
                demo::summaries().map(|[_, capture]| capture)
            }
            Source::File(found) => Ok(self.catalog.summary(found).0),
            Source::Stored(stored) => Ok(self.with_activity(stored.summary(deadline)?)),
        }
    }

    pub fn list(
        &self,
        owner: &Owner,
        query: &SessionsQuery,
        deadline: Deadline,
    ) -> Result<SessionList> {
        let after = query.cursor.as_deref().map(parse_cursor).transpose()?;
        let filter = query.q.as_deref().unwrap_or_default().to_lowercase();
        let candidates = self.candidates(owner, after.is_none(), deadline)?.into_iter();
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
            if list.sessions.len() == SESSIONS_PER_PAGE
                || (examined >= EXAMINED_PER_PAGE && may_stop)
            {
                let (Reverse(in_focus), Reverse(updated_at), id) = rank;
                list.cursor = (ranked.len() > 0).then(|| format!("{in_focus}.{updated_at}.{id}"));
                break;
            }
        }
        Ok(list)
    }

    fn candidates(
        &self,
        owner: &Owner,
        rescan: bool,
        deadline: Deadline,
    ) -> Result<Vec<Candidate>> {
        let stored = self.store.shelf(owner).list(deadline);
        let stored = stored.map(|all| {
            all.into_iter().map(|(_, summary)| Candidate::Known(self.with_activity(summary)))
        });
        if *owner != Owner::Local {
            return Ok(stored?.collect());
        }
        let mut candidates: Vec<_> = match stored {
            Ok(stored) => stored.collect(),
            // Files can be read in place without the store, so its failure is only an entry.
            Err(error) => vec![Candidate::Known(store_problem(error.message))],
        };
        let shows_demo = match self.focus {
            Focus::Everything { has_logs } => {
                !has_logs && candidates.iter().all(Candidate::is_problem)
            }
            Focus::Demo => true,
            Focus::Paths(_) => false,
        };
        candidates.extend(
            shows_demo
                .then(demo::summaries)
                .transpose()?
                .into_iter()
                .flatten()
                .map(Candidate::Known),
        );
        let scan = if rescan { self.catalog.rescan() } else { self.catalog.scan() };
        let files = scan.files.values().filter(|found| found.origin > Origin::Companion);
        candidates.extend(files.cloned().map(Candidate::File));
        Ok(candidates)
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
        let is_workspace = matches!(candidate, Candidate::Known(summary) if summary.workspace);
        let tier = if self.workspaces_first && is_workspace { 2 } else { in_focus.into() };
        (Reverse(tier), Reverse(updated_at), id.clone())
    }
}

impl Candidate {
    fn is_problem(&self) -> bool {
        matches!(self, Self::Known(SessionSummary { problem: Some(_), .. }))
    }
}

fn store_problem(message: String) -> SessionSummary {
    SessionSummary {
        id: "store".into(),
        title: "Stored transcripts".into(),
        updated_at: 0,
        project: None,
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
        let (in_focus, rest) = cursor.split_once('.')?;
        let (updated_at, id) = rest.split_once('.')?;
        Some((Reverse(in_focus.parse().ok()?), Reverse(updated_at.parse().ok()?), id.into()))
    };
    parse().ok_or_else(|| bad_request("The cursor is not valid."))
}
