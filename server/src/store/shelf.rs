//! One owner's transcripts. Every path here starts with the owner, so no other's can be named.

use std::collections::{HashMap, HashSet};

use object_store::{PutMode, path::Path};
use ringside_protocol::{SessionId, SessionSummary};
use serde::{Deserialize, Serialize};

use super::{Owner, Store, decode, encode, segments::Segments};
use crate::{
    blob::Deadline,
    error::{Result, bad_request},
    formats::TITLE_BYTES,
    text::one_line,
    transcript::{Transcript, digest},
};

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
}

#[derive(Serialize, Deserialize)]
struct Title {
    title: String,
}

/// The transcripts that one version of a file gave.
#[derive(Serialize, Deserialize)]
struct Receipt {
    ids: Vec<SessionId>,
}

#[derive(Clone)]
pub struct Shelf {
    pub(super) store: Store,
    pub(super) root: String,
}

impl Store {
    pub fn shelf(&self, owner: &Owner) -> Shelf {
        let root = match owner {
            Owner::Local => "v1/owners/local".into(),
            Owner::User(name) => format!("v1/owners/user-{name}"),
        };
        Shelf { store: self.clone(), root }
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

    fn title_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.title"))
    }

    pub(super) fn batch_path(&self, batch: &str) -> Path {
        self.path("segments").join(batch)
    }

    fn receipt_path(&self, version: &str) -> Path {
        self.path(&format!("receipts/{}.receipt", digest(version.as_bytes(), 32)))
    }

    pub fn find(&self, id: &SessionId, deadline: Deadline) -> Result<Option<Stored>> {
        if id.as_str().len() != ID_DIGITS || !id.as_str().bytes().all(|it| it.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let manifest = self.store.wait(deadline, self.store.fetch(&self.manifest_path(id)))?;
        Ok(manifest.map(|bytes| self.stored(id.clone(), &bytes)))
    }

    fn stored(&self, id: SessionId, manifest: &[u8]) -> Stored {
        Stored { shelf: self.clone(), id, manifest: decode(manifest) }
    }

    /// Every transcript with its summary, in no order.
    pub fn list(&self, deadline: Deadline) -> Result<Vec<(Stored, SessionSummary)>> {
        let objects = self.store.read_all(&self.path("transcripts"), deadline)?;
        let listed = objects.iter().filter_map(|(path, manifest)| {
            let stored = self.stored(manifest_id(path)?, manifest);
            let title = objects.get(&self.title_path(&stored.id)).and_then(|it| decode(it).ok());
            let summary = stored.summary_with(title);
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

fn manifest_id(path: &Path) -> Option<SessionId> {
    Some(path.filename()?.strip_suffix(".manifest")?.into())
}

/// A transcript in the store.
pub struct Stored {
    shelf: Shelf,
    id: SessionId,
    manifest: Result<Manifest>,
}

impl Stored {
    pub fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let Manifest { batch, body: Body::Rows { segments: count }, .. } = self.manifest.clone()?;
        let (store, folder) = (self.shelf.store.clone(), self.shelf.batch_path(&batch));
        Ok(Box::new(Segments { store, folder, count, deadline }))
    }

    pub fn summary(&self, deadline: Deadline) -> Result<SessionSummary> {
        Ok(self.summary_with(self.shelf.store.get(&self.shelf.title_path(&self.id), deadline)?))
    }

    fn summary_with(&self, chosen: Option<Title>) -> SessionSummary {
        let manifest = self.manifest.as_ref().ok();
        let title = chosen.map(|it| it.title).or_else(|| Some(manifest?.title.clone()));
        SessionSummary {
            id: self.id.clone(),
            title: title.unwrap_or_else(|| self.id.to_string()),
            updated_at: manifest.map_or(0, |it| it.updated_at),
            project: manifest.and_then(|it| it.project.clone()),
            bytes: manifest.map(|it| it.bytes),
            parent: None,
            problem: self.manifest.as_ref().err().map(ToString::to_string),
            stored: true,
            active: false,
            workspace: false,
        }
    }

    /// The title lies beside the manifest, so a rename cannot bring back what was just deleted.
    pub fn rename(&self, title: &str) -> Result<SessionSummary> {
        if title.trim().is_empty() || title.chars().count() > TITLE_BYTES {
            return Err(bad_request(format!("A title has 1 to {TITLE_BYTES} characters.")));
        }
        let title = Title { title: one_line(title, 4 * TITLE_BYTES) };
        self.shelf.store.put(
            &self.shelf.title_path(&self.id),
            encode(&title),
            PutMode::Overwrite,
        )?;
        Ok(self.summary_with(Some(title)))
    }

    /// The manifest goes first, so the transcript is never listed without its rows.
    pub fn delete(&self) -> Result<()> {
        let Self { shelf, id, manifest } = self;
        shelf.store.delete(vec![shelf.manifest_path(id)])?;
        shelf.store.delete(vec![shelf.title_path(id)])?;
        manifest.iter().try_for_each(|it| shelf.store.delete_folder(&shelf.batch_path(&it.batch)))
    }
}
