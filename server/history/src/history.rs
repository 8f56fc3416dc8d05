//! One owner's history, and learning no more of each transcript than is needed.

use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    ops::Bound,
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use ringside_model::{
    error::Result,
    hash::fingerprint,
    pattern::Pattern,
    sync::lock,
    transcript::{Transcript, is_recent, now},
};
use ringside_protocol::{SearchQuery, SearchResults, SessionId, SessionSummary};

use crate::{
    attention::{LastLook, Reports, clock_state},
    cache::{Cache, Record},
    find::find,
    grams::Needs,
    index::Index,
    priority::Priority,
    review::Reviews,
    session::{Candidate, Description, Label, Sessions, Source, Version},
    table::{Item, Rank, Table, Wanted},
    undone_hits::UndoneHits,
    usage::{Ledgers, Sums},
    worktree,
};

/// All of one owner's transcripts.
pub struct History {
    table: Mutex<Table>,
    pub(crate) cache: Cache,
    pub(crate) undone: UndoneHits,
    pub(crate) ledgers: Ledgers,
    /// The last count of all usage.
    pub(crate) sums: Mutex<Arc<Sums>>,
    pub(crate) reviews: Reviews,
    pub(crate) reports: Mutex<Arc<Reports>>,
    pub(crate) last_look: Mutex<LastLook>,
    /// When logs that have grown since they were digested are next read on.
    pub(crate) grown_due_at: Mutex<Option<Instant>>,
    /// Whether the folders that its transcripts name are on this machine, and its owner's to see.
    is_local: bool,
    /// For each working folder, the repository that it is a worktree of.
    repositories: Mutex<HashMap<String, Option<String>>>,
    /// The revision at which there was nothing left to read.
    pub(crate) caught_up_at: Mutex<Option<u64>>,
    /// When the last stretch of a search began.
    pub(crate) searched_at: Mutex<Option<Instant>>,
}

impl History {
    /// A history with no transcripts yet.
    pub fn new(cache: Cache, is_local: bool) -> Self {
        let (table, undone, ledgers, sums, reviews, repositories, caught_up_at, searched_at) =
            Default::default();
        let (reports, last_look, grown_due_at) = Default::default();
        Self {
            reports,
            last_look,
            grown_due_at,
            table,
            cache,
            undone,
            ledgers,
            sums,
            reviews,
            is_local,
            repositories,
            caught_up_at,
            searched_at,
        }
    }

    pub(crate) fn table(&self) -> MutexGuard<'_, Table> {
        lock(&self.table)
    }

    /// Takes in some of a source's transcripts, and drops those that have gone.
    pub fn update(&self, source: Source, mut offered: Vec<Candidate>, gone: Vec<SessionId>) {
        offered.iter_mut().flat_map(|it| &mut it.description).for_each(|it| self.place(it));
        self.table().update(source, offered, gone);
    }

    /// Takes in all of a source's transcripts.
    pub fn replace(&self, source: Source, offered: Vec<Candidate>) {
        let ids: HashSet<_> = offered.iter().map(|candidate| &candidate.id).collect();
        let gone = self.table().others(source, |id| ids.contains(id));
        self.update(source, offered, gone);
    }

    /// Drops a transcript that was deleted, from the cache too.
    pub fn forget(&self, source: Source, id: &SessionId) {
        self.update(source, Vec::new(), vec![id.clone()]);
        // If this fails, the next pass in the background tries again.
        _ = self.cache.forget(std::slice::from_ref(id));
    }

    /// Takes in all that the owner has noted, by the keys of the marks.
    pub fn set_labels(&self, labels: HashMap<SessionId, Label>) {
        self.table().set_labels(labels.into_iter().map(|(key, it)| (key, Arc::new(it))).collect());
    }

    /// Counts something beside its transcripts as a change of the list.
    pub fn note_change(&self) {
        self.table().revision += 1;
    }

    /// Differs once a reader of the list could notice a change.
    pub fn state(&self, sessions: &dyn Sessions) -> u64 {
        let clock = clock_state(&self.attention(sessions));
        let mut table = self.table();
        let is_active = |item: &&Arc<Item>| {
            let is_workspace =
                item.source == Source::Store && item.summary().is_some_and(|it| it.workspace);
            (item.is_live && is_recent(item.changed_at))
                || (is_workspace && sessions.is_in_turn(&item.id))
        };
        fingerprint((table.revision, table.possibly_active().filter(is_active).count(), clock))
    }

    /// The summary of one transcript, with all that is known beyond its description.
    pub fn summary(&self, mut description: Description) -> SessionSummary {
        self.place(&mut description);
        let Description { summary, mark_key, .. } = description;
        let item = self.table().get(&summary.id).cloned();
        let label = self.table().label(&mark_key).cloned();
        self.completed(summary, item.as_deref(), label.as_deref())
    }

    /// What the list says of a transcript that has been described.
    pub(crate) fn present(&self, sessions: &dyn Sessions, item: &Item) -> SessionSummary {
        let summary = SessionSummary {
            active: (item.is_live && is_recent(item.changed_at)) || sessions.is_in_turn(&item.id),
            ..item.summary().cloned().unwrap_or_default()
        };
        self.completed(summary, Some(item), item.label.as_deref())
    }

    fn completed(
        &self,
        mut summary: SessionSummary,
        item: Option<&Item>,
        label: Option<&Label>,
    ) -> SessionSummary {
        let Label { title, is_starred } = label.cloned().unwrap_or_default();
        summary.prompts = item.and_then(|item| item.whole_digest()?.prompts());
        lock(&self.reports).apply(&mut summary, now());
        SessionSummary { title: title.unwrap_or(summary.title), starred: is_starred, ..summary }
    }

    /// The transcripts that have marks under these keys, as far as they have been described.
    pub fn with_marks(&self, keys: &HashSet<&SessionId>) -> HashMap<SessionId, SessionId> {
        let marked = |item: &Arc<Item>| {
            let key = &item.description.as_ref()?.mark_key;
            keys.contains(key).then(|| (key.clone(), item.id.clone()))
        };
        self.table().iter().filter_map(marked).collect()
    }

    /// The next stretch of a search of one transcript. Without the version of its content, it is
    /// read whole.
    pub fn find(
        &self,
        sessions: &dyn Sessions,
        id: &SessionId,
        content: Option<u64>,
        transcript: Box<dyn Transcript>,
        query: &SearchQuery,
    ) -> Result<SearchResults> {
        let pattern = Pattern::new(query)?;
        self.note_search();
        let (needs, item) = (Needs::of(&pattern.tree), self.table().get(id).cloned());
        // The table may be a moment behind.
        let item = item.zip(content).map(|(item, content)| {
            let item = Arc::unwrap_or_clone(self.recalled(item));
            Item { version: Version { content, ..item.version }, ..item }
        });
        Priority::Find.run(move || {
            self.with_index(sessions, item.as_ref(), &needs, false, |index| {
                find(id, &*transcript, query, &pattern, index)
            })
        })
    }

    /// Does `work` with a transcript's filters, if it has any that hold and can help.
    pub(crate) fn with_index<T>(
        &self,
        sessions: &dyn Sessions,
        item: Option<&Item>,
        needs: &Needs,
        holds: bool,
        work: impl FnOnce(Option<&Index>) -> T,
    ) -> T {
        let index = item.filter(|_| needs.is_selective()).and_then(
            |Item { id, digest, version, .. }| {
                let digest = digest.clone().filter(|digest| digest.has_filters())?;
                let has_grown = digest.version != version.content;
                let is_usable = !has_grown || sessions.has_only_grown(id, &digest.cursor);
                let (cache, is_damaged) = (&self.cache, Cell::new(false));
                is_usable.then_some(Index {
                    id,
                    digest,
                    has_grown,
                    needs,
                    cache,
                    holds,
                    is_damaged,
                })
            },
        );
        let result = work(index.as_ref());
        if let Some(index) = index.filter(|index| index.is_damaged.get()) {
            self.table().set_digest(index.id, None);
            *lock(&self.caught_up_at) = None;
        }
        result
    }

    /// Notes the repository of a transcript that worked in a worktree.
    fn place(&self, Description { summary, .. }: &mut Description) {
        let Some(cwd) = &summary.cwd else { return };
        let known = lock(&self.repositories).get(cwd).cloned();
        summary.repository = known.unwrap_or_else(|| {
            let on_disk = || self.is_local.then(|| worktree::on_disk(cwd)).flatten();
            let repository = worktree::by_path(cwd).or_else(on_disk);
            lock(&self.repositories).insert(cwd.clone(), repository.clone());
            repository
        });
    }

    /// The transcript with what the cache knows of it.
    pub(crate) fn recalled(&self, item: Arc<Item>) -> Arc<Item> {
        if item.is_recalled {
            return item;
        }
        let record = self.cache.record(&item.id);
        let Record { version, mut description, digest } = record.unwrap_or_else(Record::empty);
        description.take_if(|_| version != item.version || item.description.is_some());
        description.iter_mut().for_each(|it| self.place(it));
        let mut table = self.table();
        description
            .take_if(|it| it.summary.parent.as_ref().is_some_and(|id| table.get(id).is_none()));
        table.learn(&item, |item| {
            item.is_recalled = true;
            item.digest = item.digest.take().or(digest.map(Arc::new));
            description.into_iter().for_each(|description| item.describe(description));
        })
    }

    pub(crate) fn dated(&self, sessions: &dyn Sessions, item: Arc<Item>) -> Arc<Item> {
        let item = self.recalled(item);
        if item.date.is_some() {
            return item;
        }
        let date = sessions.date(&item.id).unwrap_or(item.changed_at);
        self.table().learn(&item, |item| item.date = Some(date))
    }

    /// The transcript with its description. One that has gone is neither listed nor searched.
    pub(crate) fn described(&self, sessions: &dyn Sessions, item: Arc<Item>) -> Arc<Item> {
        let item = self.recalled(item);
        if item.description.is_some() {
            return item;
        }
        let mut description = sessions.describe(&item.id).unwrap_or_default();
        self.place(&mut description);
        self.table().learn(&item, |item| item.describe(description))
    }

    /// The wanted transcripts after a place, in their true order. They need not be described.
    pub(crate) fn in_order<'a>(
        &'a self,
        sessions: &'a dyn Sessions,
        after: Option<Rank>,
        wanted: &'a Wanted,
    ) -> impl Iterator<Item = Arc<Item>> + Send + 'a {
        let mut from = after.map_or(Bound::Unbounded, Bound::Excluded);
        std::iter::from_fn(move || {
            loop {
                let item = self.table().next(from.as_ref(), wanted)?;
                if item.date.is_some() {
                    from = Bound::Excluded(item.rank());
                    return Some(item);
                }
                // Its date can only move it further down.
                from = Bound::Included(item.rank());
                self.dated(sessions, item);
            }
        })
    }
}
