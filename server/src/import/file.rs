//! Importing a file, unless it is unchanged since it was last imported.

use std::{fs::File, path::Path};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ringside_model::{error::Result, text::printable};
use ringside_sources::disk::file_error;
use ringside_store::{ImportReason, Importer, Namespace, Receipt};

use super::{
    report::Imported,
    stream::{file_name, import_with},
};

/// Shows a progress bar if there is a terminal.
pub fn import_file(importer: &mut Importer, path: &Path, intent: ImportReason) -> Imported {
    let failed = |failure| Imported { failure: Some(failure), ..Imported::default() };
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
    let (metadata, file) = match opened {
        Ok(opened) => opened,
        Err(error) => return failed(file_error(path, &error)),
    };
    let name = path.display().to_string();
    let version = (dunce::canonicalize(path).ok().zip(metadata.modified().ok()))
        .filter(|_| metadata.is_file())
        .map(|(path, modified)| format!("{path:?} {} {modified:?}", metadata.len()));
    match version.as_ref().map(|it| recall(&importer.namespace, it, intent)).transpose() {
        Ok(None | Some(None)) => {}
        Ok(Some(Some(imported))) => return imported,
        Err(mut error) => {
            error.message = format!("{name} was not imported. {}", error.message);
            return failed(error);
        }
    }
    let style = ProgressStyle::with_template("Importing {msg} {wide_bar} {bytes}/{total_bytes}");
    let bar = ProgressBar::new(metadata.len())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(printable(file_name(&name)).into_owned())
        .with_finish(ProgressFinish::AndClear);
    let real_path = dunce::canonicalize(path).ok().filter(|_| metadata.is_file());
    let imported = import_with(importer, &name, bar.wrap_read(file), real_path.as_deref(), intent);
    if let Some(version) =
        version.filter(|_| imported.failure.is_none() && !imported.has_other_files)
    {
        let (ids, skipped) = (imported.ids.clone(), imported.skipped.clone());
        let receipt = Receipt { ids, deleted: imported.deleted, skipped, has_lineage: true };
        if let Err(error) = importer.namespace.save_receipt(&version, &receipt) {
            tracing::warn!("{name} was imported, but will be read again next time. {error}");
        }
    }
    imported
}

/// What this version of the file gave, unless it has to be read.
fn recall(namespace: &Namespace, version: &str, intent: ImportReason) -> Result<Option<Imported>> {
    let Some(Receipt { ids, deleted, skipped, has_lineage }) = namespace.receipt(version)? else {
        return Ok(None);
    };
    let (ids, gone) = namespace.partition_by_presence(ids)?;
    if !has_lineage {
        // The receipt is the only sign that these were deleted.
        gone.iter().try_for_each(|id| namespace.remember(id))?;
    }
    let deleted = deleted + gone.len();
    let is_enough = has_lineage && (deleted == 0 || intent == ImportReason::Found);
    Ok(is_enough.then(|| Imported { ids, deleted, skipped, ..Imported::default() }))
}
