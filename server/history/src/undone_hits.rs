//! Telling the hits and edits that a rewind in a later object took back.

use std::{
    collections::{HashMap, HashSet},
    sync::Mutex,
};

use ringside_model::{deadline::Deadline, sync::lock, transcript::object_key, undone::Undone};
use ringside_protocol::{HistoryHit, SessionId};

use crate::{digest::Edit, filters::Filters, session::Sessions, table::Item};

/// Finding rewinds takes a pass over the whole log. For a longer one, no search can wait.
const LONGEST_LOG: u64 = 32_000_000;
/// Past so many transcripts all are forgotten, so that those which have gone do not pile up.
const REMEMBERED: usize = 1024;

/// What was undone in the transcripts that have had hits, each with the version of its content.
#[derive(Default)]
pub struct UndoneHits(Mutex<HashMap<SessionId, (u64, Undone)>>);

impl UndoneHits {
    pub fn mark(&self, sessions: &dyn Sessions, item: &Item, hits: &mut [HistoryHit]) {
        let Some(undone) = hits.first().and_then(|_| self.of(sessions, item)) else { return };
        for hit in hits {
            hit.undone |=
                object_key(&item.id, &hit.object_id).is_ok_and(|key| undone.has(key, hit.row));
        }
    }

    /// The last edit that stands of each file that the filters name. The item has a whole digest.
    pub fn standing_edits<'a>(
        &self,
        sessions: &dyn Sessions,
        item: &'a Item,
        filters: &Filters,
    ) -> Vec<&'a Edit> {
        let edits = item.whole_digest().into_iter().flat_map(|digest| &digest.edits);
        let mut edits: Vec<_> = edits.filter(|edit| filters.admit_edit(edit)).collect();
        let undone = edits.first().and_then(|_| self.of(sessions, item)).unwrap_or_default();
        let mut paths = HashSet::new();
        edits.retain(|edit| !undone.has(&edit.object, edit.row) && paths.insert(&edit.path));
        edits
    }

    fn of(&self, sessions: &dyn Sessions, item: &Item) -> Option<Undone> {
        let (id, version) = (&item.id, item.version.content);
        let digested = item.whole_digest().and_then(|digest| digest.undone.clone());
        let known = || lock(&self.0).get(id).filter(|it| it.0 == version).map(|it| it.1.clone());
        digested.or_else(known).or_else(|| {
            item.summary()?.bytes.filter(|&bytes| bytes <= LONGEST_LOG)?;
            let undone = Undone::of(&*sessions.open(id, Deadline::NEVER).ok()?).ok()?;
            let mut known = lock(&self.0);
            if known.len() >= REMEMBERED {
                known.clear();
            }
            known.insert(id.clone(), (version, undone.clone()));
            Some(undone)
        })
    }
}
