//! The list in memory: every transcript that is on offer, in order, with what is known of it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    fmt,
    ops::Bound,
    sync::Arc,
    time::Duration,
};

use ringside_model::transcript::{is_recent, now};
use ringside_protocol::{SessionId, SessionSummary, last_name};

use crate::{
    digest::Digest,
    session::{Candidate, Description, Label, Source, Tier, Version},
};

/// A file that is written again within a tick of its clock could keep its version.
const SETTLING_MILLISECONDS: u64 = 50;

/// Stands for a star among the words of a [`Signature`].
pub const STAR: &str = "★";

/// A place in the list: the newest by its records first, then by its last change, then by id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(Reverse<i64>, Reverse<i64>, pub SessionId);

impl Rank {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(3, '.');
        let mut time = || parts.next()?.parse().ok().map(Reverse);
        Some(Self(time()?, time()?, parts.next()?.into()))
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0.0, self.1.0, self.2)
    }
}

/// One transcript.
#[derive(Clone)]
pub struct Item {
    pub id: SessionId,
    pub source: Source,
    pub tier: Tier,
    pub changed_at: i64,
    pub is_live: bool,
    pub version: Version,
    /// The time of its last record, once that is known.
    pub date: Option<i64>,
    pub description: Option<Arc<Description>>,
    pub label: Option<Arc<Label>>,
    /// It may be of an earlier version.
    pub digest: Option<Arc<Digest>>,
    /// Whether the cache has been asked for it.
    pub is_recalled: bool,
}

impl Item {
    /// Until its date is read, it stands as early in the list as it could. So most are never read.
    pub fn rank(&self) -> Rank {
        let date = self.date.map_or(self.changed_at, |date| date.min(self.changed_at));
        Rank(Reverse(date), Reverse(self.changed_at), self.id.clone())
    }

    pub fn describe(&mut self, description: Description) {
        // It keeps the place at which a request has met it.
        self.date.get_or_insert(description.summary.updated_at);
        self.description = Some(Arc::new(description));
    }

    pub fn summary(&self) -> Option<&SessionSummary> {
        Some(&self.description.as_ref()?.summary)
    }

    pub fn title(&self) -> &str {
        let chosen = self.label.as_ref().and_then(|label| label.title.as_deref());
        chosen.or(self.summary().map(|summary| &*summary.title)).unwrap_or_default()
    }

    pub fn is_starred(&self) -> bool {
        self.label.as_ref().is_some_and(|label| label.is_starred)
    }

    /// Its digest, if that is of all that it holds now.
    pub fn whole_digest(&self) -> Option<&Arc<Digest>> {
        self.digest.as_ref().filter(|digest| digest.is_complete_at(self.version.content))
    }

    /// What is read of it after this can be kept under its version.
    pub fn wait_until_settled(&self) {
        let age = now().abs_diff(self.changed_at);
        std::thread::sleep(Duration::from_millis(SETTLING_MILLISECONDS.saturating_sub(age)));
    }

    /// Whether there is nothing more to read of it.
    pub fn is_examined(&self) -> bool {
        self.description.as_ref().is_some_and(|it| !it.is_searched || self.whole_digest().is_some())
    }

    /// What the words of a filter are looked for in, in lower case.
    pub fn words(&self) -> String {
        let Some(Description { summary, file_name, .. }) = self.description.as_deref() else {
            return String::new();
        };
        let [own, shared] =
            [summary.project.as_deref(), summary.project_name()].map(Option::unwrap_or_default);
        format!("{} {own} {shared} {file_name}", self.title()).to_lowercase()
    }

    fn signature(&self) -> Signature {
        let Some(summary) = self.summary() else { return Signature([u64::MAX; 8]) };
        let folder = last_name(summary.cwd.as_deref().unwrap_or_default()).to_lowercase();
        let star = if self.is_starred() { STAR } else { "" };
        Signature::of([&self.words(), &folder, summary.agent.as_deref().unwrap_or_default(), star])
    }
}

/// A bit for every three bytes in a row of some words. It lets a filter pass over most transcripts
/// without following a pointer.
#[derive(Clone, Copy, Default)]
pub struct Signature([u64; 8]);

impl Signature {
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut signature = Self::default();
        for &[a, b, c] in words.into_iter().flat_map(|word| word.as_bytes().array_windows()) {
            let bit = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9E37_79B1) >> 23;
            signature.0[bit as usize / 64] |= 1 << (bit % 64);
        }
        signature
    }

    fn contains(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |missing, (own, other)| missing | (other & !own)) == 0
    }
}

/// Which transcripts a pass over the table stops at.
pub struct Wanted<'a> {
    pub tier: Option<Tier>,
    pub signature: Signature,
    pub admits: &'a (dyn Fn(&Item) -> bool + Sync),
}

struct Slot {
    tier: Tier,
    signature: Signature,
    item: Arc<Item>,
}

#[derive(Default)]
pub struct Table {
    slots: BTreeMap<Rank, Slot>,
    items: HashMap<SessionId, Arc<Item>>,
    /// By the key of a transcript's marks.
    labels: HashMap<SessionId, Arc<Label>>,
    in_tier: [usize; 3],
    /// Those that are no files, so that a listing of the store need not pass over every file.
    unfiled: HashSet<SessionId>,
    /// The files that were active when last seen.
    recent: HashSet<SessionId>,
    /// Goes up whenever a reader of the list could notice a change.
    pub revision: u64,
    /// The transcripts that have gone, and that the cache may still know.
    pub removed: Vec<SessionId>,
}

impl Table {
    pub fn get(&self, id: &SessionId) -> Option<&Arc<Item>> {
        self.items.get(id)
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.slots.values().map(|slot| &slot.item)
    }

    /// Those that may have a record from this time on.
    pub fn since(&self, time: i64) -> Vec<Arc<Item>> {
        let recent = self.slots.iter().take_while(|(Rank(date, ..), _)| date.0 >= time);
        recent.map(|(_, slot)| slot.item.clone()).collect()
    }

    pub fn has_tier(&self, tier: Tier) -> bool {
        self.in_tier[tier as usize] > 0
    }

    pub fn label(&self, mark_key: &SessionId) -> Option<&Arc<Label>> {
        self.labels.get(mark_key)
    }

    /// The share of the transcripts that come before a place.
    pub fn share_before(&self, rank: &Rank) -> f64 {
        self.slots.range(..rank).count() as f64 / self.slots.len().max(1) as f64
    }

    /// The first from a place on that is wanted.
    pub fn next(&self, from: Bound<&Rank>, wanted: &Wanted) -> Option<Arc<Item>> {
        let mut slots = self.slots.range((from, Bound::Unbounded)).map(|(_, slot)| slot);
        let is_wanted = |slot: &&Slot| {
            wanted.tier.is_none_or(|tier| tier == slot.tier)
                && slot.signature.contains(&wanted.signature)
                && (wanted.admits)(&slot.item)
        };
        slots.find(is_wanted).map(|slot| slot.item.clone())
    }

    fn take(&mut self, id: &SessionId) -> Option<Item> {
        let item = self.items.remove(id)?;
        self.slots.remove(&item.rank());
        self.in_tier[item.tier as usize] -= 1;
        self.unfiled.remove(id);
        self.recent.remove(id);
        Some(Arc::unwrap_or_clone(item))
    }

    fn put(&mut self, mut item: Item) -> Arc<Item> {
        item.label = item.description.as_ref().and_then(|it| self.label(&it.mark_key)).cloned();
        let (tier, signature, item) = (item.tier, item.signature(), Arc::new(item));
        self.in_tier[tier as usize] += 1;
        if item.source != Source::Files {
            self.unfiled.insert(item.id.clone());
        } else if is_recent(item.changed_at) {
            self.recent.insert(item.id.clone());
        }
        self.items.insert(item.id.clone(), item.clone());
        self.slots.insert(item.rank(), Slot { tier, signature, item: item.clone() });
        item
    }

    /// Notes what was learnt of a transcript, unless it has changed or gone meanwhile. Gives it
    /// with that either way.
    pub fn learn(&mut self, of: &Item, learn: impl FnOnce(&mut Item)) -> Arc<Item> {
        let is_current = self.get(&of.id).is_some_and(|item| item.version == of.version);
        let mut item =
            is_current.then(|| self.take(&of.id)).flatten().unwrap_or_else(|| of.clone());
        learn(&mut item);
        if is_current { self.put(item) } else { Arc::new(item) }
    }

    /// Keeps a digest even if the transcript has changed meanwhile, since most changes only add.
    pub fn set_digest(&mut self, id: &SessionId, digest: Option<Arc<Digest>>) {
        match self.take(id) {
            Some(item) => drop(self.put(Item { digest, ..item })),
            None => self.removed.push(id.clone()),
        }
    }

    /// Takes in the transcripts that are new or may have changed, and drops those that have gone.
    pub fn update(
        &mut self,
        source: Source,
        offered: impl IntoIterator<Item = Candidate>,
        gone: Vec<SessionId>,
    ) {
        let count = self.items.len();
        offered.into_iter().for_each(|candidate| self.offer(source, candidate));
        let has_new = self.items.len() > count;
        let gone: HashSet<_> = gone.into_iter().filter(|id| self.take(id).is_some()).collect();
        if !has_new && gone.is_empty() {
            return;
        }
        let is_outdated = |it: &Description| {
            it.is_provisional
                || it.summary.parent.as_ref().is_some_and(|parent| gone.contains(parent))
        };
        let outdated = |item: &Item| {
            item.source == Source::Files && item.description.as_deref().is_some_and(is_outdated)
        };
        self.change_where(outdated, |item| item.description = None);
        self.removed.extend(gone);
        self.revision += 1;
    }

    /// The transcripts of a source that are not among these.
    pub fn others(
        &self,
        source: Source,
        is_offered: impl Fn(&SessionId) -> bool,
    ) -> Vec<SessionId> {
        let is_other = |id: &&SessionId| self.items[*id].source == source && !is_offered(id);
        match source {
            Source::Files => self.items.keys().filter(is_other).cloned().collect(),
            Source::Store | Source::Demo => self.unfiled.iter().filter(is_other).cloned().collect(),
        }
    }

    /// The only ones that can be active.
    pub fn possibly_active(&mut self) -> impl Iterator<Item = &Arc<Item>> {
        self.recent.retain(|id| is_recent(self.items[id].changed_at));
        self.recent.iter().chain(&self.unfiled).map(|id| &self.items[id])
    }

    fn offer(&mut self, source: Source, candidate: Candidate) {
        let Candidate { id, tier, changed_at, is_live, version, description } = candidate;
        let is_same = |item: &Arc<Item>| {
            (item.tier, item.changed_at, item.is_live, item.version)
                == (tier, changed_at, is_live, version)
                && description.as_ref().is_none_or(|it| item.description.as_deref() == Some(&**it))
        };
        if self.get(&id).is_some_and(is_same) {
            return;
        }
        let (digest, is_recalled) =
            self.take(&id).map_or((None, false), |it| (it.digest, it.is_recalled));
        let (date, label) = (None, None);
        let mut item = Item {
            id,
            source,
            tier,
            changed_at,
            is_live,
            version,
            date,
            description: None,
            label,
            digest,
            is_recalled,
        };
        description.into_iter().for_each(|description| item.describe(*description));
        self.put(item);
        self.revision += 1;
    }

    pub fn set_labels(&mut self, labels: HashMap<SessionId, Arc<Label>>) {
        if labels != self.labels {
            self.labels.clone_from(&labels);
            let is_outdated = |item: &Item| {
                item.description
                    .as_ref()
                    .is_some_and(|it| labels.get(&it.mark_key) != item.label.as_ref())
            };
            self.change_where(is_outdated, |_| {});
            self.revision += 1;
        }
    }

    fn change_where(&mut self, holds: impl Fn(&Item) -> bool, change: impl Fn(&mut Item)) {
        let chosen: Vec<_> = self.iter().filter(|item| holds(item)).cloned().collect();
        chosen.iter().for_each(|item| drop(self.learn(item, &change)));
    }
}
