//! A transcript's summary, and its title.

use object_store::PutMode;
use ringside_model::{deadline::Deadline, error::Result, transcript::is_recent};
use ringside_protocol::SessionSummary;

use crate::{
    backend::encode,
    lineage::Lineage,
    manifest::{Head, Revision, Title, WorkingFolder, checked_title},
    stored::Stored,
};

impl Stored {
    /// Its summary, as it is now.
    pub fn summary(&self, deadline: Deadline) -> Result<SessionSummary> {
        let Self { namespace, id, .. } = self;
        let title = namespace.store.get(&namespace.title_path(id), deadline)?;
        if !self.is_import() {
            let head = namespace.store.get(&namespace.head_path(id), deadline)?;
            let folder = namespace.store.get(&namespace.folder_path(id), deadline)?;
            return Ok(self.summary_with(title, head, folder, None));
        }
        let revision = self.revision(deadline)?;
        let parent = revision.lineage.as_ref().and_then(Lineage::parent);
        let parent = parent.map(|name| namespace.named(name, deadline)).transpose()?.flatten();
        Ok(SessionSummary {
            parent: parent.map(|parent| parent.id).filter(|parent| parent != id),
            ..self.summary_with(title, None, None, Some(&revision))
        })
    }

    pub(crate) fn summary_with(
        &self,
        chosen: Option<Title>,
        head: Option<Head>,
        folder: Option<WorkingFolder>,
        revision: Option<&Revision>,
    ) -> SessionSummary {
        let manifest = self.manifest.as_ref().ok();
        let progress = head.as_ref().and_then(|head| head.progress.clone());
        let (changed_at, first_prompt) =
            head.map(|head| (head.updated_at, head.first_prompt)).unzip();
        let given = revision.map(|it| &it.title).or(manifest.map(|it| &it.title));
        let given = given.filter(|title| !title.is_empty()).cloned();
        let stored_at = revision.map(|it| it.updated_at).or(manifest.map(|it| it.updated_at));
        let title = chosen.map(|it| it.title).or(given).or(first_prompt.flatten());
        let workspace = self.is_workspace();
        let lineage = revision.and_then(|it| it.lineage.clone()).unwrap_or_default();
        SessionSummary {
            id: self.id.clone(),
            title: title.unwrap_or_else(|| {
                if workspace { "New workspace".into() } else { self.id.to_string() }
            }),
            updated_at: changed_at.or(stored_at).unwrap_or(0),
            project: folder.as_ref().map(WorkingFolder::name).or_else(|| revision?.project.clone()),
            parent: folder.as_ref().and_then(|it| it.continues.clone()),
            model: lineage.model,
            cwd: folder.map(|it| it.path).or(lineage.cwd),
            started_at: lineage.started_at,
            agent: lineage.agent,
            branch: lineage.branch,
            native_id: lineage.native_id,
            subagent: lineage.is_subagent,
            bytes: revision.map(|it| it.bytes),
            problem: self.manifest.as_ref().err().map(ToString::to_string),
            stored: true,
            active: changed_at.is_some_and(is_recent),
            workspace,
            progress,
            ..SessionSummary::default()
        }
    }

    /// The title lies beside the manifest, so a rename cannot bring back what was just deleted.
    pub fn rename(&self, title: &str) -> Result<()> {
        let title = encode(Title { title: checked_title(title)? });
        let path = self.namespace.title_path(&self.id);
        self.namespace.store.put(&path, title, PutMode::Overwrite).map(drop)
    }
}
