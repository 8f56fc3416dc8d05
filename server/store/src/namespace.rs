//! One owner's transcripts. Every path here starts with the owner, so no other's can be named.

use object_store::path::Path;
use ringside_model::hash::digest;
use ringside_protocol::SessionId;

use crate::{backend::Store, owner::Owner};

const ID_DIGITS: usize = 24;

/// One owner's part of the store.
#[derive(Clone)]
pub struct Namespace {
    pub(crate) store: Store,
    root: String,
    /// `None` for what nobody may change.
    pub(crate) owner: Option<Owner>,
}

impl Store {
    /// This owner's part of the store.
    pub fn namespace(&self, owner: &Owner) -> Namespace {
        let root = match owner {
            Owner::Local => "v1/owners/local".into(),
            Owner::User(name) => format!("v1/owners/user-{name}"),
        };
        Namespace { store: self.clone(), root, owner: Some(owner.clone()) }
    }
}

impl Namespace {
    /// The id that content with this hash has here.
    pub fn id_for(&self, content_hash: &[u8]) -> SessionId {
        digest(&[self.root.as_bytes(), content_hash].concat(), ID_DIGITS).into()
    }

    pub(crate) fn path(&self, rest: &str) -> Path {
        format!("{}/{rest}", self.root).into()
    }

    pub(crate) fn manifest_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.manifest"))
    }

    pub(crate) fn title_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.title"))
    }

    pub(crate) fn head_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.head"))
    }

    pub(crate) fn folder_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.folder"))
    }

    pub(crate) fn batch_path(&self, batch: &str) -> Path {
        self.path("segments").join(batch)
    }

    pub(crate) fn latest_path(&self, id: &SessionId) -> Path {
        self.path(&format!("transcripts/{id}.latest"))
    }
}

/// Whether the store could hold a transcript with this id. A file's id looks different.
pub fn is_stored_id(id: &SessionId) -> bool {
    id.as_str().len() == ID_DIGITS && id.as_str().bytes().all(|it| it.is_ascii_hexdigit())
}
