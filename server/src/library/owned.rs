//! One owner's part of the library, and keeping its history current.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    time::Instant,
};

use ringside_history::{Cache, History, Source};
use ringside_model::{deadline::Deadline, error::Result, hash::digest, sync::lock};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::catalog::Urgency;
use ringside_store::{Archive, Namespace, Owner, StoredBookmark};

use super::{KnownSession, Library, files, store};

/// A store with no more than this is listed for every request, and so is never out of date.
const ALWAYS_LISTED: usize = 1000;

pub struct OwnerState {
    history: History,
    /// With the keys of their transcripts, the latest first.
    pub bookmarks: Mutex<Vec<(SessionId, StoredBookmark)>>,
    /// The keys of the transcripts that have a star.
    pub starred: Mutex<HashSet<SessionId>>,
    pub archive: Mutex<Option<Arc<Archive>>>,
    listed: Mutex<Option<StoreListing>>,
    /// Held while the history is told of the files.
    offering: Mutex<()>,
}

/// The last listing of the store that was taken in.
#[derive(Clone, Copy)]
struct StoreListing {
    began: Instant,
    version: u64,
    objects: usize,
    has_any_that_opens: bool,
}

/// All that one owner can reach.
#[derive(Clone)]
pub struct OwnLibrary {
    pub(super) library: Arc<Library>,
    pub(super) owner: Owner,
    pub(super) state: Arc<OwnerState>,
}

impl Library {
    pub fn of(self: &Arc<Self>, owner: &Owner) -> OwnLibrary {
        let fresh = || {
            let name = self.name_of(owner);
            let cache = self.cache.as_ref().map(|folder| Cache::at(folder.join(name + ".sqlite")));
            let history = History::new(cache.unwrap_or_default(), *owner == Owner::Local);
            let (bookmarks, starred, archive, listed, offering) = Default::default();
            Arc::new(OwnerState { history, bookmarks, starred, archive, listed, offering })
        };
        let state = lock(&self.owners).entry(owner.clone()).or_insert_with(fresh).clone();
        OwnLibrary { library: self.clone(), owner: owner.clone(), state }
    }

    /// What an owner's files outside the store are called.
    fn name_of(&self, owner: &Owner) -> String {
        match owner {
            Owner::Local => "local".into(),
            // Users of two stores may have one name.
            Owner::User(name) => {
                format!("user-{name}-{}", digest(self.store.location().as_bytes(), 16))
            }
        }
    }

    /// The parts of those who have asked for anything.
    pub(super) fn in_use(self: &Arc<Self>) -> Vec<OwnLibrary> {
        let owners: Vec<_> = lock(&self.owners).keys().cloned().collect();
        owners.iter().map(|owner| self.of(owner)).collect()
    }
}

impl OwnLibrary {
    pub fn history(&self) -> &History {
        &self.state.history
    }

    pub fn session(&self, id: &SessionId, deadline: Deadline) -> Result<super::SessionHandle> {
        self.library.find(&self.owner, id, deadline)
    }

    pub(super) fn name(&self) -> String {
        self.library.name_of(&self.owner)
    }

    pub(super) fn namespace(&self) -> Namespace {
        self.library.store.namespace(&self.owner)
    }

    /// Takes in the store's transcripts and marks. This is the part that may hang or fail.
    pub fn refresh_stored(&self, deadline: Deadline) -> Result<()> {
        let (began, namespace) = (Instant::now(), self.namespace());
        let version = namespace.listing_version();
        if lock(&self.state.listed)
            .is_some_and(|it| it.version == version && it.objects > ALWAYS_LISTED)
        {
            return Ok(());
        }
        let (transcripts, marks) = (namespace.list(deadline)?, namespace.marks(deadline)?);
        let copies = self.refresh_archive(deadline)?.copies.len();
        let objects = transcripts.len() + marks.len() + copies;
        let has_any_that_opens =
            copies > 0 || transcripts.iter().any(|it| it.summary.problem.is_none());
        let mut listed = lock(&self.state.listed);
        // A listing that began later may have ended sooner.
        if listed.is_none_or(|other| other.began < began) {
            let Library { focus, workspaces, .. } = &*self.library;
            let offered = transcripts.into_iter().map(|it| store::candidate(it, focus, workspaces));
            self.history().replace(Source::Store, offered.collect());
            self.take_in_marks(marks);
            *listed = Some(StoreListing { began, version, objects, has_any_that_opens });
        }
        Ok(())
    }

    /// Whether the store has been listed at all.
    pub fn knows_store(&self) -> bool {
        lock(&self.state.listed).is_some()
    }

    pub(super) fn has_stored(&self) -> bool {
        lock(&self.state.listed).is_some_and(|listed| listed.has_any_that_opens)
    }

    /// Takes in the files, which are the local owner's.
    pub fn refresh_files(&self, urgency: Urgency) {
        if self.owner == Owner::Local {
            let _offering = lock(&self.state.offering);
            files::offer(
                &self.library.catalog,
                self.history(),
                self.library.focus.tier(None),
                urgency,
            );
        }
    }

    /// What the list says of a transcript.
    pub fn summary(
        &self,
        session: &dyn KnownSession,
        deadline: Deadline,
    ) -> Result<SessionSummary> {
        self.refresh_reports();
        let summary = self.history().summary(session.describe(deadline)?);
        let agent = self.library.workspaces.agents.continuer_of(&summary).map(Into::into);
        Ok(SessionSummary { continues_with: agent, ..summary })
    }
}
