//! One owner's transcripts. Every path here starts with the owner, so no other's can be named.

use std::collections::HashMap;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{Error, path::Path};
use ringside_model::{deadline::Deadline, error::Result, hash::digest};
use ringside_protocol::{SessionId, SessionSummary};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    CONCURRENT_READS, NewWorkspace, Owner, Store, Stored, decode, lineage::Lineage,
    revisions::Revision, stored::checked_title,
};

const ID_DIGITS: usize = 24;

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
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Body {
    /// Raw rows. Revisions may add more.
    Rows {
        segments: u64,
        #[serde(default)]
        lineage: Option<Lineage>,
    },
    /// A journal of events, which goes on growing.
    Workspace,
}

/// A transcript as the list knows it.
pub struct Listed {
    pub stored: Stored,
    pub summary: SessionSummary,
    /// Of an import. It may be behind the latest.
    pub(super) revision: Option<Revision>,
}

impl Listed {
    fn lineage(&self) -> Option<&Lineage> {
        self.revision.as_ref()?.lineage.as_ref()
    }

    /// Whether it is a subagent's, to be reached through the call in its parent.
    pub fn is_companion(&self) -> bool {
        self.summary.parent.is_some() && self.lineage().is_some_and(|it| it.is_subagent)
    }
}

#[derive(Clone)]
pub struct Namespace {
    pub(super) store: Store,
    root: String,
    /// `None` for what nobody may change.
    pub(super) owner: Option<Owner>,
}

impl Store {
    pub fn namespace(&self, owner: &Owner) -> Namespace {
        let root = match owner {
            Owner::Local => "v1/owners/local".into(),
            Owner::User(name) => format!("v1/owners/user-{name}"),
        };
        Namespace { store: self.clone(), root, owner: Some(owner.clone()) }
    }
}

impl Namespace {
    pub fn id_for(&self, content_hash: &[u8]) -> SessionId {
        digest(&[self.root.as_bytes(), content_hash].concat(), ID_DIGITS).into()
    }

    pub(super) fn path(&self, rest: &str) -> Path {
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

    pub(super) fn folder_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.folder"))
    }

    pub(super) fn batch_path(&self, batch: &str) -> Path {
        self.path("segments").join(batch)
    }

    pub(super) fn latest_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.latest"))
    }

    pub fn find(&self, id: &SessionId, deadline: Deadline) -> Result<Option<Stored>> {
        if is_stored_id(id) { self.store.wait(deadline, self.fetch(id)) } else { Ok(None) }
    }

    pub(super) async fn fetch(&self, id: &SessionId) -> Result<Option<Stored>, Error> {
        let manifest = self.store.fetch(&self.manifest_path(id)).await?;
        Ok(manifest.map(|bytes| self.stored(id.clone(), &bytes)))
    }

    fn stored(&self, id: SessionId, manifest: &[u8]) -> Stored {
        Stored {
            namespace: self.clone(),
            id,
            manifest: decode(manifest),
            subagents: Default::default(),
        }
    }

    /// An empty title leaves it to the first prompt.
    pub fn create_workspace(&self, title: &str) -> Result<Stored> {
        let title = if title.trim().is_empty() { String::new() } else { checked_title(title)? };
        NewWorkspace::new(self)?.finish(None, &title, None)
    }

    /// Every transcript with its summary, in no order.
    pub fn list(&self, deadline: Deadline) -> Result<Vec<(Stored, SessionSummary)>> {
        Ok(self.entries(deadline)?.into_iter().map(|it| (it.stored, it.summary)).collect())
    }

    /// Like [`Self::list`], with all that the list knows.
    pub fn entries(&self, deadline: Deadline) -> Result<Vec<Listed>> {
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
        let mut all: HashMap<_, _> = all.map(|(stored, summary)| (stored.id, summary)).collect();
        Ok(ids.iter().filter_map(|id| all.remove(id)).collect())
    }

    /// The ids that are here, and those that are not.
    pub fn partition_by_presence(
        &self,
        ids: Vec<SessionId>,
    ) -> Result<(Vec<SessionId>, Vec<SessionId>)> {
        let is_here = async |id: &SessionId| Ok(self.fetch(id).await?.is_some());
        let checks = stream::iter(&ids).map(is_here).buffered(CONCURRENT_READS);
        let mut are_here =
            self.store.wait(Deadline::NEVER, checks.try_collect::<Vec<_>>())?.into_iter();
        Ok(ids.into_iter().partition(|_| are_here.next() == Some(true)))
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
        listed.summary.parent = parent.filter(|&parent| *parent != listed.stored.id).cloned();
    }
}

/// Whether the store could hold a transcript with this id. A file's id looks different.
pub fn is_stored_id(id: &SessionId) -> bool {
    id.as_str().len() == ID_DIGITS && id.as_str().bytes().all(|it| it.is_ascii_hexdigit())
}

fn manifest_id(path: &Path) -> Option<SessionId> {
    Some(path.filename()?.strip_suffix(".manifest")?.into())
}
