//! Listing an owner's transcripts without opening any.

use std::{
    collections::HashMap,
    sync::atomic::Ordering,
    time::{Duration, SystemTime},
};

use bytes::Bytes;
use object_store::path::Path;
use ringside_model::{deadline::Deadline, error::Result, hash::fingerprint};
use ringside_protocol::{SessionId, SessionSummary};
use serde::de::DeserializeOwned;

use crate::{
    backend::decode, lineage::Lineage, manifest::Revision, marks::MARKS, namespace::Namespace,
    stored::Stored,
};

/// How long the writes of other servers to a bucket may go unnoticed.
const BUCKET_DELAY: Duration = Duration::from_secs(30);
/// A folder that is changed twice within this may show the same time for both.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A transcript as the list knows it.
pub struct Listed {
    /// The transcript.
    pub stored: Stored,
    /// What the list shows of it.
    pub summary: SessionSummary,
    /// Of an import. It may be behind the latest.
    pub(crate) revision: Option<Revision>,
}

impl Listed {
    fn lineage(&self) -> Option<&Lineage> {
        self.revision.as_ref()?.lineage.as_ref()
    }

    /// Differs once its rows do. That of a workspace may lag behind them.
    pub fn content_version(&self) -> u64 {
        let of_workspace = || fingerprint((&self.stored.id, self.summary.updated_at));
        self.revision.as_ref().map_or_else(of_workspace, Revision::content_version)
    }

    /// Whether it is reached through its parent: it is a subagent's, or a workspace that continues a log.
    pub fn is_companion(&self) -> bool {
        self.summary.parent.is_some()
            && (self.summary.workspace || self.lineage().is_some_and(Lineage::is_called))
    }
}

impl Namespace {
    /// Differs once the transcripts or the marks may have. It costs no listing.
    pub fn listing_version(&self) -> u64 {
        let now = SystemTime::now();
        let Some(folder) = &self.store.0.folder else {
            let age = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let changes = self.store.0.changes.load(Ordering::SeqCst);
            return fingerprint((changes, age.as_secs() / BUCKET_DELAY.as_secs()));
        };
        fingerprint(["transcripts", MARKS, crate::archive::ARCHIVE].map(|name| {
            let changed =
                folder.path.join(self.path(name).as_ref()).metadata().ok()?.modified().ok()?;
            let is_settled = now.duration_since(changed).is_ok_and(|age| age > CLOCK_TICK);
            Some(if is_settled { changed } else { now })
        }))
    }

    /// Every transcript with its summary, in no order.
    pub fn list(&self, deadline: Deadline) -> Result<Vec<Listed>> {
        let objects = self.store.read_all(&self.path("transcripts"), deadline)?;
        let listed = objects.iter().filter_map(|(path, manifest)| {
            let stored = self.stored(manifest_id(path)?, manifest);
            let id = &stored.id;
            let revision = stored.listed_revision(optional(&objects, &self.latest_path(id)));
            let summary = stored.summary_with(
                optional(&objects, &self.title_path(id)),
                optional(&objects, &self.head_path(id)),
                optional(&objects, &self.folder_path(id)),
                revision.as_ref(),
            );
            Some(Listed { stored, summary, revision })
        });
        let mut listed: Vec<_> = listed.collect();
        link_parents(&mut listed);
        Ok(listed)
    }

    /// The summaries of these transcripts, in this order and each once.
    pub fn summaries(&self, ids: &[SessionId]) -> Result<Vec<SessionSummary>> {
        let all = self.list(Deadline::NEVER)?.into_iter();
        let mut all: HashMap<_, _> = all.map(|it| (it.stored.id, it.summary)).collect();
        Ok(ids.iter().filter_map(|id| all.remove(id)).collect())
    }
}

/// An object beside a manifest. If it is damaged, the transcript is listed without it.
fn optional<T: DeserializeOwned>(objects: &HashMap<Path, Bytes>, path: &Path) -> Option<T> {
    let decoded = decode(objects.get(path)?);
    decoded.inspect_err(|error| tracing::warn!("The list leaves out {path}. {error}")).ok()
}

fn link_parents(all: &mut [Listed]) {
    let mut named = HashMap::new();
    // A transcript's own id wins over another's file name.
    for name in [Lineage::file, Lineage::identity] {
        named
            .extend(all.iter().filter_map(|it| Some((name(it.lineage()?)?, it.stored.id.clone()))));
    }
    for listed in all {
        let parent = listed.lineage().and_then(Lineage::parent).and_then(|it| named.get(&it));
        let parent = parent.filter(|&parent| *parent != listed.stored.id).cloned();
        listed.summary.parent = parent.or(listed.summary.parent.take());
    }
}

fn manifest_id(path: &Path) -> Option<SessionId> {
    Some(path.filename()?.strip_suffix(".manifest")?.into())
}
