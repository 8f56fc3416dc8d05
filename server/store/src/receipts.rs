//! What the store remembers of imports: the files that it has read, and the transcripts that it had.

use object_store::{PutMode, path::Path};
use ringside_model::{deadline::Deadline, error::Result, hash::digest};
use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use crate::{
    backend::{decode, encode},
    namespace::Namespace,
};

/// What one version of a file gave.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Receipt {
    /// Its transcripts.
    pub ids: Vec<SessionId>,
    /// How many of its transcripts were left out because they had been deleted.
    pub deleted: usize,
    /// Its conversations that hold no readable message.
    pub skipped: Vec<String>,
    /// Whether the import noted its sources' ids and links. If not, the file has more to give.
    pub has_lineage: bool,
}

impl Namespace {
    pub(crate) fn receipt_path(&self, version: &str) -> Path {
        self.path(&format!("receipts/{}.receipt", digest(version.as_bytes(), 32)))
    }

    /// One that is damaged counts as none, and the next import replaces it.
    pub fn receipt(&self, version: &str) -> Result<Option<Receipt>> {
        let path = self.receipt_path(version);
        let found = self.store.wait(Deadline::NEVER, self.store.fetch(&path))?;
        Ok(found.and_then(|bytes| decode(&bytes).ok()))
    }

    /// Notes what this version of a file gave.
    pub fn save_receipt(&self, version: &str, receipt: &Receipt) -> Result<()> {
        self.store.put(&self.receipt_path(version), encode(receipt), PutMode::Overwrite).map(drop)
    }

    pub(crate) fn keep_receipt(&self, version: &str, ids: Vec<SessionId>) -> Result<()> {
        self.save_receipt(version, &Receipt { ids, ..Receipt::default() })
    }

    fn remembered_path(&self, id: &SessionId) -> Path {
        self.path(&format!("remembered/{id}.id"))
    }

    /// Notes that a transcript has been here. Whenever it is not, it counts as deleted.
    pub fn remember(&self, id: &SessionId) -> Result<()> {
        let nothing = encode(serde_json::Map::new());
        self.store.put(&self.remembered_path(id), nothing, PutMode::Create).map(drop)
    }

    /// Whether a transcript with this id has been noted as having been here.
    pub fn remembers(&self, id: &SessionId) -> Result<bool> {
        Ok(self.store.wait(Deadline::NEVER, self.store.fetch(&self.remembered_path(id)))?.is_some())
    }
}
