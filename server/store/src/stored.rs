//! One transcript in the store, and finding it by its id.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::Error;
use ringside_model::{deadline::Deadline, error::Result};
use ringside_protocol::SessionId;

use crate::{
    backend::{CONCURRENT_READS, decode},
    manifest::{Manifest, ManifestBody},
    namespace::{Namespace, is_stored_id},
    owner::Owner,
};

/// A transcript that is in the store.
#[derive(Clone)]
pub struct Stored {
    pub(crate) namespace: Namespace,
    pub(crate) id: SessionId,
    pub(crate) manifest: Result<Manifest>,
    /// The subagents that have been looked up, by what its calls name them.
    pub(crate) subagents: Arc<Mutex<HashMap<String, Option<SessionId>>>>,
}

impl Stored {
    /// Its id.
    pub fn id(&self) -> &SessionId {
        &self.id
    }

    /// `None` if nobody may change it.
    pub fn owner(&self) -> Option<&Owner> {
        self.namespace.owner.as_ref()
    }

    /// The same content under another id, and nobody's to change.
    pub fn into_read_only(mut self, id: SessionId) -> Self {
        self.namespace.owner = None;
        Self { id, ..self }
    }

    /// Whether it is fed by events, and not imported.
    pub fn is_workspace(&self) -> bool {
        self.manifest
            .as_ref()
            .is_ok_and(|manifest| matches!(manifest.body, ManifestBody::Workspace))
    }

    pub(crate) fn is_import(&self) -> bool {
        self.manifest.is_ok() && !self.is_workspace()
    }
}

impl Namespace {
    /// The transcript with this id, if it is here.
    pub fn find(&self, id: &SessionId, deadline: Deadline) -> Result<Option<Stored>> {
        if is_stored_id(id) { self.store.wait(deadline, self.fetch(id)) } else { Ok(None) }
    }

    pub(crate) async fn fetch(&self, id: &SessionId) -> Result<Option<Stored>, Error> {
        let manifest = self.store.fetch(&self.manifest_path(id)).await?;
        Ok(manifest.map(|bytes| self.stored(id.clone(), &bytes)))
    }

    pub(crate) fn stored(&self, id: SessionId, manifest: &[u8]) -> Stored {
        Stored {
            namespace: self.clone(),
            id,
            manifest: decode(manifest),
            subagents: Default::default(),
        }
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
