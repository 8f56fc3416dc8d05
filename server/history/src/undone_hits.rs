//! Marking the hits that a rewind in a later object took back.

use std::{collections::HashMap, sync::Mutex};

use ringside_model::{deadline::Deadline, sync::lock, transcript::object_key, undone::Undone};
use ringside_protocol::{HistoryHit, SessionId};

use crate::{session::Sessions, table::Item};

/// Finding rewinds takes a pass over the whole log. For a longer one, no search can wait.
const LONGEST_LOG: u64 = 32_000_000;

/// What was undone in the transcripts that have had hits, each with the version of its content.
#[derive(Default)]
pub struct UndoneHits(Mutex<HashMap<SessionId, (u64, Undone)>>);

impl UndoneHits {
    pub fn mark(&self, sessions: &dyn Sessions, item: &Item, hits: &mut [HistoryHit]) {
        let is_short = item.summary().and_then(|it| it.bytes).is_some_and(|it| it <= LONGEST_LOG);
        let Some(undone) =
            (is_short && !hits.is_empty()).then(|| self.of(sessions, item)).flatten()
        else {
            return;
        };
        for hit in hits {
            hit.undone |=
                object_key(&item.id, &hit.object_id).is_ok_and(|key| undone.has(key, hit.row));
        }
    }

    fn of(&self, sessions: &dyn Sessions, item: &Item) -> Option<Undone> {
        let (id, version) = (&item.id, item.version.content);
        let digested = item.whole_digest().and_then(|digest| digest.undone.clone());
        let known = || lock(&self.0).get(id).filter(|it| it.0 == version).map(|it| it.1.clone());
        digested.or_else(known).or_else(|| {
            let undone = Undone::of(&*sessions.open(id, Deadline::NEVER).ok()?).ok()?;
            lock(&self.0).insert(id.clone(), (version, undone.clone()));
            Some(undone)
        })
    }
}
