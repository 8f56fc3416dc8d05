//! Deleting a transcript, and remembering that it was here.

use ringside_model::{
    deadline::Deadline,
    error::{Result, unavailable},
};

use crate::{lineage::Lineage, namespace::Namespace, stored::Stored};

impl Stored {
    /// Deletes it. The manifest goes before the rows, so it is never listed without them.
    pub fn delete(&self) -> Result<()> {
        let Self { namespace, id, manifest, .. } = self;
        let revision = match self.is_import().then(|| self.revision(Deadline::NEVER)).transpose() {
            Ok(revision) => revision,
            Err(error) => {
                tracing::warn!(
                    "Rows that updates added to {id} stay until they are swept. {error}"
                );
                self.first_revision().ok()
            }
        };
        let lineage = revision.as_ref().and_then(|it| it.lineage.as_ref());
        // Without its source's id, only its rows can show that a file holds it.
        let span = revision.as_ref().filter(|it| it.lineage.is_none()).and_then(|revision| {
            let start = namespace.segments(&revision.parts).next()?.ok()?;
            namespace.id_of_span(&start, revision.updated_at)
        });
        let remember = || {
            span.iter().try_for_each(|span| namespace.remember(span))?;
            let own = lineage.and_then(Lineage::identity).map(|name| namespace.id_from(&name));
            // A capture is remembered from its import on, and no file brings other workspaces back.
            if self.is_workspace() {
                Ok(())
            } else {
                namespace.remember(own.as_ref().unwrap_or(id))
            }
        };
        let remembered = remember();
        namespace.store.delete(vec![namespace.manifest_path(id)])?;
        let beside = [
            Namespace::title_path,
            Namespace::head_path,
            Namespace::folder_path,
            Namespace::latest_path,
        ];
        namespace.store.delete(beside.map(|path| path(namespace, id)).into())?;
        lineage.map(|lineage| namespace.remove_aliases(lineage, id)).transpose()?;
        let added = revision.iter().flat_map(|it| it.batches().skip(1));
        for batch in added.chain(manifest.iter().map(|it| &*it.batch)) {
            namespace.store.delete_folder(&namespace.batch_path(batch))?;
        }
        namespace.marks_of(id).remove_all()?;
        // A disk that was full has room now.
        remembered.or_else(|_| remember()).map_err(|error| {
            unavailable(format!("It is deleted, but may return from its file. {error}"))
        })
    }
}
