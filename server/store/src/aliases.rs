//! Which transcripts the names in lineages stand for.

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{Error, PutMode, path::Path};
use ringside_model::{deadline::Deadline, error::Result, hash::digest, sync::lock};
use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use crate::{
    backend::{CONCURRENT_READS, decode, encode},
    lineage::{Lineage, Name},
    namespace::Namespace,
    stored::Stored,
};

/// Leads from a name to a transcript whose id does not come from that name.
#[derive(Serialize, Deserialize)]
struct Alias {
    id: SessionId,
}

impl Namespace {
    pub(crate) fn id_from(&self, name: &Name) -> SessionId {
        self.id_for(format!("source {}", name.0).as_bytes())
    }

    fn alias_path(&self, name: &Name) -> Path {
        self.path(&format!("aliases/{}.alias", digest(name.0.as_bytes(), 32)))
    }

    pub(crate) fn add_alias(&self, name: &Name, id: &SessionId, mode: PutMode) -> Result<()> {
        self.store.put(&self.alias_path(name), encode(Alias { id: id.clone() }), mode).map(drop)
    }

    pub(crate) fn remove_aliases(&self, lineage: &Lineage, id: &SessionId) -> Result<()> {
        for name in lineage.identity().into_iter().chain(lineage.file()) {
            if self.store.wait(Deadline::NEVER, self.alias(&name))?.as_ref() == Some(id) {
                self.store.delete(vec![self.alias_path(&name)])?;
            }
        }
        Ok(())
    }

    async fn alias(&self, name: &Name) -> Result<Option<SessionId>, Error> {
        let alias = self.store.fetch(&self.alias_path(name)).await?;
        Ok(alias.and_then(|bytes| decode::<Alias>(&bytes).ok()).map(|alias| alias.id))
    }

    async fn first_named(&self, names: &[Name]) -> Result<Option<Stored>, Error> {
        for name in names {
            if let Some(stored) = self.fetch(&self.id_from(name)).await? {
                return Ok(Some(stored));
            } else if let Some(id) = self.alias(name).await?
                && let Some(stored) = self.fetch(&id).await?
            {
                return Ok(Some(stored));
            }
        }
        Ok(None)
    }

    pub(crate) fn named(&self, name: Name, deadline: Deadline) -> Result<Option<Stored>> {
        self.store.wait(deadline, self.first_named(&[name]))
    }
}

impl Stored {
    /// The transcript of the subagent that a call names.
    pub fn subagent(&self, called: &str) -> Option<SessionId> {
        self.look_up_subagents([called]);
        lock(&self.subagents).get(called).cloned().flatten()
    }

    /// Finds many at once, for [`Self::subagent`] to return. After a failure, rows show without links.
    pub fn look_up_subagents<'a>(&self, called: impl IntoIterator<Item = &'a str>) {
        let mut known = lock(&self.subagents);
        let mut wanted: Vec<_> = called.into_iter().filter(|it| !known.contains_key(*it)).collect();
        wanted.retain(|&called| known.insert(called.into(), None).is_none());
        if wanted.is_empty() || self.is_workspace() {
            return;
        }
        match self.find_subagents(&wanted, Deadline::start()) {
            Ok(found) => known.extend(wanted.into_iter().map(Into::into).zip(found)),
            Err(error) => tracing::warn!("Links to subagents were left out of a page. {error}"),
        }
    }

    fn find_subagents(
        &self,
        called: &[&str],
        deadline: Deadline,
    ) -> Result<Vec<Option<SessionId>>> {
        let lineage = match self.first_revision()?.lineage {
            Some(lineage) => lineage,
            None => self.revision(deadline)?.lineage.unwrap_or_default(),
        };
        let find = async |called: &&str| {
            let found = self.namespace.first_named(&lineage.subagent(called)).await?;
            Ok(found.map(|stored| stored.id))
        };
        let found = stream::iter(called).map(find).buffered(CONCURRENT_READS).try_collect();
        self.namespace.store.wait(deadline, found)
    }
}
