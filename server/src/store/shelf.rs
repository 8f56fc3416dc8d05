//! One owner's transcripts. Every path here starts with the owner, so no other's can be named.

use std::collections::{HashMap, HashSet};

use object_store::{PutMode, path::Path};
use ringside_protocol::{SessionId, SessionSummary};
use serde::{Deserialize, Serialize};

use super::{NewWorkspace, Owner, Store, Stored, decode, encode, stored::checked_title};
use crate::{blob::Deadline, error::Result, hex::digest};

const ID_DIGITS: usize = 24;
/// Segments that nothing has claimed after this long were left by a writer that was killed.
const ABANDONED_AFTER_SECONDS: i64 = 7 * 24 * 3600;

/// Makes a transcript exist. It is written last and never changes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    pub title: String,
    pub project: Option<String>,
    pub updated_at: i64,
    pub bytes: u64,
    /// The folder of its segments.
    pub batch: String,
    #[serde(flatten)]
    pub body: Body,
}

/// What the segments hold. A reader refuses a kind that it does not know.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Body {
    /// Raw rows, in a number of segments that is final.
    Rows { segments: u64 },
    /// A journal of events, which goes on growing.
    Workspace,
}

/// The transcripts that one version of a file gave.
#[derive(Serialize, Deserialize)]
struct Receipt {
    ids: Vec<SessionId>,
}

#[derive(Clone)]
pub struct Shelf {
    pub(super) store: Store,
    root: String,
    /// `None` for what nobody may change.
    pub(super) owner: Option<Owner>,
}

impl Store {
    pub fn shelf(&self, owner: &Owner) -> Shelf {
        let root = match owner {
            Owner::Local => "v1/owners/local".into(),
            Owner::User(name) => format!("v1/owners/user-{name}"),
        };
        Shelf { store: self.clone(), root, owner: Some(owner.clone()) }
    }
}

impl Shelf {
    pub(super) fn id_for(&self, content_hash: &[u8]) -> SessionId {
        digest(&[self.root.as_bytes(), content_hash].concat(), ID_DIGITS).into()
    }

    fn path(&self, rest: &str) -> Path {
        format!("{}/{rest}", self.root).into()
    }

    pub(super) fn manifest_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.manifest"))
    }

    pub(super) fn title_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.title"))
    }

    pub(super) fn head_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.head"))
    }

    pub(super) fn batch_path(&self, batch: &str) -> Path {
        self.path("segments").join(batch)
    }

    pub(super) fn receipt_path(&self, version: &str) -> Path {
        self.path(&format!("receipts/{}.receipt", digest(version.as_bytes(), 32)))
    }

    pub fn find(&self, id: &SessionId, deadline: Deadline) -> Result<Option<Stored>> {
        if !is_stored_id(id) {
            return Ok(None);
        }
        let manifest = self.store.wait(deadline, self.store.fetch(&self.manifest_path(id)))?;
        Ok(manifest.map(|bytes| self.stored(id.clone(), &bytes)))
    }

    fn stored(&self, id: SessionId, manifest: &[u8]) -> Stored {
        Stored { shelf: self.clone(), id, manifest: decode(manifest) }
    }

    /// An empty title leaves it to the first prompt.
    pub fn create_workspace(&self, title: &str) -> Result<Stored> {
        let title = if title.trim().is_empty() { String::new() } else { checked_title(title)? };
        NewWorkspace::new(self)?.finish(None, &title, None)
    }

    /// Every transcript with its summary, in no order.
    pub fn list(&self, deadline: Deadline) -> Result<Vec<(Stored, SessionSummary)>> {
        let objects = self.store.read_all(&self.path("transcripts"), deadline)?;
        let listed = objects.iter().filter_map(|(path, manifest)| {
            let stored = self.stored(manifest_id(path)?, manifest);
            let title = objects.get(&self.title_path(&stored.id)).and_then(|it| decode(it).ok());
            let head = objects.get(&self.head_path(&stored.id)).and_then(|it| decode(it).ok());
            let summary = stored.summary_with(title, head);
            Some((stored, summary))
        });
        Ok(listed.collect())
    }

    /// The summaries of these transcripts, in this order and each once.
    pub fn summaries(&self, ids: &[SessionId]) -> Result<Vec<SessionSummary>> {
        let all = self.list(Deadline::NEVER)?.into_iter();
        let mut all: HashMap<_, _> = all.map(|(stored, summary)| (stored.id, summary)).collect();
        Ok(ids.iter().filter_map(|id| all.remove(id)).collect())
    }

    /// What this version of a file was imported as, if all of that is still here.
    pub fn receipt(&self, version: &str) -> Result<Option<Vec<SessionId>>> {
        let receipt = self.store.get(&self.receipt_path(version), Deadline::NEVER).ok().flatten();
        let Some(Receipt { ids }) = receipt else { return Ok(None) };
        let (objects, _) = self.store.list(&self.path("transcripts"), Deadline::NEVER)?;
        let here: HashSet<_> =
            objects.iter().filter_map(|meta| manifest_id(&meta.location)).collect();
        Ok(ids.iter().all(|id| here.contains(id)).then_some(ids))
    }

    pub fn keep_receipt(&self, version: &str, ids: Vec<SessionId>) -> Result<()> {
        self.store.put(&self.receipt_path(version), encode(Receipt { ids }), PutMode::Overwrite)?;
        Ok(())
    }

    /// Deletes what killed writers left behind. `now` is in seconds since the Unix epoch.
    pub fn sweep(&self, now: i64) -> Result<()> {
        let (_, mut batches) = self.store.list(&self.path("segments"), Deadline::NEVER)?;
        let began = |batch: &Path| batch.filename()?.split_once('-')?.0.parse::<i64>().ok();
        batches.retain(|batch| began(batch).is_some_and(|at| at < now - ABANDONED_AFTER_SECONDS));
        if batches.is_empty() {
            return Ok(());
        }
        // A manifest that cannot be read may claim any of them, so then none goes.
        let claim = |(stored, _): (Stored, _)| Ok(self.batch_path(&stored.manifest?.batch));
        let claims: Result<HashSet<_>> =
            self.list(Deadline::NEVER)?.into_iter().map(claim).collect();
        batches.retain(|batch| claims.as_ref().is_ok_and(|claims| !claims.contains(batch)));
        batches.iter().try_for_each(|batch| self.store.delete_folder(batch))
    }
}

/// Whether the store could hold a transcript with this id. A file's id looks different.
pub fn is_stored_id(id: &SessionId) -> bool {
    id.as_str().len() == ID_DIGITS && id.as_str().bytes().all(|it| it.is_ascii_hexdigit())
}

fn manifest_id(path: &Path) -> Option<SessionId> {
    Some(path.filename()?.strip_suffix(".manifest")?.into())
}
