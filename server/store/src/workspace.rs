//! Making a workspace, and keeping its entry in the list current.

use object_store::PutMode;
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, no_transcript},
    transcript::now,
};
use ringside_protocol::{Progress, SessionId, SessionSummary};
use serde::Deserialize;

use crate::{
    backend::encode,
    journal::Journal,
    manifest::{Head, Manifest, ManifestBody, WorkingFolder, checked_title},
    namespace::Namespace,
    secret::new_secret,
    stored::Stored,
    writer::new_batch,
};

/// A workspace that can be filled before it is listed.
pub struct WorkspaceDraft {
    namespace: Namespace,
    batch: String,
}

impl WorkspaceDraft {
    /// Begins a workspace. Nothing is written yet.
    pub fn new(namespace: &Namespace) -> Result<Self> {
        Ok(Self { namespace: namespace.clone(), batch: new_batch()? })
    }

    /// Where its events go.
    pub fn journal(&self) -> Journal {
        Journal {
            store: self.namespace.store.clone(),
            folder: self.namespace.batch_path(&self.batch),
        }
    }

    /// Lists it. If one with the same `identity` is there already, that one is kept instead.
    pub fn finish(
        self,
        identity: Option<&[u8]>,
        title: &str,
        updated_at: Option<i64>,
    ) -> Result<Stored> {
        let id = self.namespace.id_for(identity.unwrap_or(new_secret()?.as_bytes()));
        let manifest = Manifest {
            title: title.into(),
            project: None,
            updated_at: updated_at.unwrap_or_else(now),
            bytes: 0,
            batch: self.batch.clone(),
            body: ManifestBody::Workspace,
        };
        if !self.namespace.store.put(
            &self.namespace.manifest_path(&id),
            encode(manifest),
            PutMode::Create,
        )? {
            self.journal().discard()?;
        }
        self.namespace.find(&id, Deadline::NEVER)?.ok_or_else(no_transcript)
    }
}

/// Receipts for agents' sessions lie among those for files.
fn session_receipt(session: &str) -> String {
    format!("session {session}")
}

impl Namespace {
    /// An empty title leaves it to the first prompt.
    pub fn create_workspace(&self, title: &str) -> Result<Stored> {
        let title = if title.trim().is_empty() { String::new() } else { checked_title(title)? };
        WorkspaceDraft::new(self)?.finish(None, &title, None)
    }

    /// The workspace through which agents go on with a log, in a folder. It is made if there is none.
    pub fn continuation_of(&self, log: &SessionSummary, folder: &str) -> Result<Stored> {
        let identity = format!("continuation of {}", log.id);
        let stored =
            WorkspaceDraft::new(self)?.finish(Some(identity.as_bytes()), &log.title, None)?;
        let continues = Some(log.id.clone());
        stored.assign_folder(&WorkingFolder { path: folder.into(), is_chosen: true, continues })?;
        Ok(stored)
    }

    /// The workspace that was made for this session of an agent, even if it was deleted since.
    pub fn workspace_of_session(&self, session: &str) -> Result<Option<SessionId>> {
        #[derive(Deserialize)]
        struct SessionReceipt {
            ids: Vec<SessionId>,
        }
        let path = self.receipt_path(&session_receipt(session));
        Ok(self
            .store
            .get(&path, Deadline::NEVER)?
            .and_then(|mut claim: SessionReceipt| claim.ids.pop()))
    }
}

impl Stored {
    /// The workspace's journal.
    pub fn journal(&self) -> Result<Journal> {
        let Manifest { batch, body: ManifestBody::Workspace, .. } = self.manifest.clone()? else {
            return Err(bad_request("This transcript is not a workspace."));
        };
        Ok(WorkspaceDraft { namespace: self.namespace.clone(), batch }.journal())
    }

    /// False if one of the two was deleted and made again under its id.
    pub fn has_same_journal(&self, other: &Self) -> bool {
        self.journal().map(|journal| journal.folder)
            == other.journal().map(|journal| journal.folder)
    }

    /// Notes that the workspace has just changed.
    pub fn touch(&self, first_prompt: Option<&str>, progress: Option<Progress>) -> Result<()> {
        let updated_at = now();
        let head =
            encode(Head { updated_at, first_prompt: first_prompt.map(Into::into), progress });
        self.namespace
            .store
            .put(&self.namespace.head_path(&self.id), head, PutMode::Overwrite)
            .map(drop)
    }

    /// The folder that the workspace belongs to, once it has one.
    pub fn folder(&self, deadline: Deadline) -> Result<Option<WorkingFolder>> {
        self.namespace.store.get(&self.namespace.folder_path(&self.id), deadline)
    }

    /// Gives the workspace its folder, unless it has one.
    pub fn assign_folder(&self, folder: &WorkingFolder) -> Result<()> {
        self.namespace
            .store
            .put(&self.namespace.folder_path(&self.id), encode(folder), PutMode::Create)
            .map(drop)
    }

    /// Notes that an agent's session belongs to this workspace.
    pub fn claim_session(&self, session: &str) -> Result<()> {
        self.namespace.keep_receipt(&session_receipt(session), vec![self.id.clone()])
    }
}
