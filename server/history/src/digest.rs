//! What reading a whole transcript has shown. A log that grows costs only its new objects.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::Instant,
};

use ringside_model::{
    error::Result,
    facts::Fact,
    rewinds::TurnMark,
    transcript::{Object, Transcript},
    undone::{Pass, Undone},
};
use ringside_protocol::RawRow;
use serde::{Deserialize, Serialize};

use crate::{
    find::visit_texts,
    grams::{GramFilter, GramSet},
    index::FilterSlot,
    review::items::prompt_rows,
};

/// The share of an object's source that its filter may take.
const FILTER_SHARE: f64 = 0.035;

/// The facts of a transcript's newest objects, or of all.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    /// The state of the content that it is of.
    pub version: u64,
    /// Where the transcript's stream was then.
    pub cursor: Box<str>,
    /// Newest first.
    pub objects: VecDeque<ObjectDigest>,
    /// The object before those, unless they are all.
    pub rest: Option<Box<str>>,
    /// For each object, the last edit of each file that the object does not take back itself.
    pub edits: Vec<Edit>,
    /// What its rewinds took back, if all of it was read at one go.
    pub undone: Option<Undone>,
    /// Whether it is a chain, whose objects repeat rows, or could not be read.
    pub is_uncounted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ObjectDigest {
    pub key: Box<str>,
    pub prompts: u32,
    /// Its filter, if the cache has taken it.
    pub filter: Option<Arc<FilterSlot>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub path: Box<str>,
    pub object: Box<str>,
    pub row: RawRow,
}

impl Digest {
    /// That of a transcript which is not worth another try until it changes.
    pub fn uncounted(version: u64) -> Self {
        Self { version, is_uncounted: true, ..Self::default() }
    }

    pub fn is_complete_at(&self, version: u64) -> bool {
        self.version == version && self.rest.is_none()
    }

    pub fn has_filters(&self) -> bool {
        self.objects.iter().any(|object| object.filter.is_some())
    }

    pub fn prompts(&self) -> Option<u64> {
        (!self.is_uncounted).then(|| self.objects.iter().map(|it| u64::from(it.prompts)).sum())
    }
}

/// Reads objects into a digest.
pub struct Digester<'a> {
    pub transcript: &'a dyn Transcript,
    /// The size of the transcript's source.
    pub bytes: u64,
    /// `None` if no filters are wanted.
    pub grams: Option<&'a mut GramSet>,
    /// The filters that it has made.
    pub filters: Vec<(Box<str>, GramFilter)>,
    /// Of the objects that it has read, newest first.
    pub turns: Vec<ObjectTurns>,
}

/// The number of an object's raw rows, and its marks.
type ObjectTurns = (u32, Vec<(u32, TurnMark)>);

impl Digester<'_> {
    /// Goes on from `known`, of whose objects all but the newest must still hold, until a time.
    pub fn read_on(
        &mut self,
        known: Option<&Digest>,
        version: u64,
        until: Instant,
    ) -> Result<Digest> {
        let mut digest = match known {
            Some(known) if known.version == version => known.clone(),
            _ => {
                let newest = self.transcript.read_with_facts(None)?;
                let mut digest =
                    Digest { version, cursor: newest.end_cursor().into(), ..Digest::default() };
                self.add(&mut digest, newest)?;
                known.map(|known| self.join(&mut digest, known)).transpose()?;
                digest
            }
        };
        while let Some(key) = digest.rest.take() {
            self.add(&mut digest, self.transcript.read_with_facts(Some(&key))?)?;
            if Instant::now() > until {
                break;
            }
        }
        if digest.rest.is_none() && self.turns.len() == digest.objects.len() {
            let mut pass = Pass::default();
            for (object, (rows, turns)) in digest.objects.iter().zip(&self.turns).rev() {
                pass.add(object.key.to_string(), *rows, turns);
            }
            digest.undone = Some(pass.undone());
        }
        digest.objects.shrink_to_fit();
        digest.edits.shrink_to_fit();
        Ok(digest)
    }

    /// Reads back to the newest object of `known`, which may have grown, and takes the others from it.
    fn join(&mut self, digest: &mut Digest, known: &Digest) -> Result<()> {
        let Some(grown) = known.objects.front() else { return Ok(()) };
        while digest.objects.back().is_some_and(|last| last.key != grown.key) {
            let Some(key) = digest.rest.take() else { return Ok(()) };
            self.add(digest, self.transcript.read_with_facts(Some(&key))?)?;
        }
        digest.objects.extend(known.objects.iter().skip(1).cloned());
        digest.rest.clone_from(&known.rest);
        digest.edits.extend(known.edits.iter().filter(|it| it.object != grown.key).cloned());
        Ok(())
    }

    fn add(&mut self, digest: &mut Digest, object: Object) -> Result<()> {
        if object.may_repeat {
            *digest = Digest::uncounted(digest.version);
            return Ok(());
        }
        let (key, facts) = (Box::<str>::from(&*object.key), object.facts.iter().rev());
        let prompts = prompt_rows(&object).len() as u32;
        let edits = facts.filter_map(|located| {
            let Fact::Edit(edit) = &located.fact else { return None };
            let row = object.entries.get(located.row.0 as usize).or(object.entries.last());
            let stands = row.is_none_or(|it| !it.undone);
            stands.then(|| Edit {
                path: edit.path.as_str().into(),
                object: key.clone(),
                row: located.row,
            })
        });
        let mut paths = HashSet::new();
        digest.edits.extend(edits.filter(|edit| paths.insert(edit.path.clone())));
        let filter = self.filter(&object)?.map(|filter| {
            let slot = Arc::new(FilterSlot::of(&filter));
            self.filters.push((key.clone(), filter));
            slot
        });
        digest.objects.push_back(ObjectDigest { key, prompts, filter });
        self.turns.push((object.entries.len() as u32, object.turns));
        digest.rest = object.prev.map(Into::into);
        Ok(())
    }

    fn filter(&mut self, object: &Object) -> Result<Option<GramFilter>> {
        let (Some(grams), Some(share)) = (&mut self.grams, object.share) else { return Ok(None) };
        let added =
            object.entries.iter().try_for_each(|it| visit_texts(it, |text| grams.add(text)));
        let filter = grams
            .take_filter((self.bytes as f64 * (share.end - share.start) * FILTER_SHARE) as usize);
        added.map(|()| Some(filter))
    }
}
