//! Making a workspace, and keeping its entry in the list current.

use object_store::PutMode;
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, no_transcript},
};
use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use super::{
    Journal, Namespace, Stored, encode,
    namespace::{Body, Manifest},
};
use crate::new_secret;

/// What the list says of a workspace, so that listing opens none.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Head {
    pub updated_at: i64,
    pub first_prompt: Option<String>,
}

/// The folder that a workspace belongs to. It is set once.
#[derive(Serialize, Deserialize)]
pub(super) struct WorkingFolder {
    pub path: String,
}

impl WorkingFolder {
    /// The path may be from another system than this one.
    pub fn name(&self) -> String {
        self.path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(&self.path).into()
    }
}

/// A workspace that can be filled before it is listed.
pub struct NewWorkspace {
    namespace: Namespace,
    batch: String,
}

impl NewWorkspace {
    pub fn new(namespace: &Namespace) -> Result<Self> {
        Ok(Self { namespace: namespace.clone(), batch: super::writer::new_batch()? })
    }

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
            updated_at: updated_at.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond()),
            bytes: 0,
            batch: self.batch.clone(),
            body: Body::Workspace,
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
    /// The workspace that was made for this session of an agent, even if it was deleted since.
    pub fn workspace_of_session(&self, session: &str) -> Result<Option<SessionId>> {
        #[derive(Deserialize)]
        struct Claim {
            ids: Vec<SessionId>,
        }
        let path = self.receipt_path(&session_receipt(session));
        Ok(self.store.get(&path, Deadline::NEVER)?.and_then(|mut claim: Claim| claim.ids.pop()))
    }
}

impl Stored {
    pub fn is_workspace(&self) -> bool {
        self.manifest.as_ref().is_ok_and(|manifest| matches!(manifest.body, Body::Workspace))
    }

    pub fn journal(&self) -> Result<Journal> {
        let Manifest { batch, body: Body::Workspace, .. } = self.manifest.clone()? else {
            return Err(bad_request("This transcript is not a workspace."));
        };
        Ok(NewWorkspace { namespace: self.namespace.clone(), batch }.journal())
    }

    pub fn has_same_journal(&self, other: &Self) -> bool {
        self.journal().map(|journal| journal.folder)
            == other.journal().map(|journal| journal.folder)
    }

    /// Notes that the workspace has just changed.
    pub fn touch(&self, first_prompt: Option<&str>) -> Result<()> {
        let updated_at = jiff::Timestamp::now().as_millisecond();
        let head = encode(Head { updated_at, first_prompt: first_prompt.map(Into::into) });
        self.namespace
            .store
            .put(&self.namespace.head_path(&self.id), head, PutMode::Overwrite)
            .map(drop)
    }

    /// The folder that the workspace belongs to, once it has one.
    pub fn folder(&self, deadline: Deadline) -> Result<Option<String>> {
        let folder = self.namespace.store.get(&self.namespace.folder_path(&self.id), deadline)?;
        Ok(folder.map(|WorkingFolder { path }| path))
    }

    /// Gives the workspace its folder, unless it has one.
    pub fn assign_folder(&self, path: &str) -> Result<()> {
        let folder = encode(WorkingFolder { path: path.into() });
        self.namespace
            .store
            .put(&self.namespace.folder_path(&self.id), folder, PutMode::Create)
            .map(drop)
    }

    /// Notes that an agent's session belongs to this workspace.
    pub fn claim_session(&self, session: &str) -> Result<()> {
        self.namespace.keep_receipt(&session_receipt(session), vec![self.id.clone()])
    }
}
