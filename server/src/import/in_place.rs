//! Importing what can only be read as a file: databases, and documents that have to be converted.

use std::path::Path;

use ringside_model::{deadline::Deadline, error::Result};
use ringside_sources::{
    catalog::{Catalog, Origin},
    disk::Disk,
};

use super::{drafts::Drafts, error::ImportError};

pub fn read(path: &Path, drafts: &mut Drafts) -> Result<(), ImportError> {
    let catalog = Catalog::new(drafts.providers, [path.to_owned()], Disk::default());
    let scan = catalog.scan();
    // A stream lies at a path that would mean nothing to the reader.
    let unnamed = |message: &str| {
        let real_path = dunce::canonicalize(path).unwrap_or(path.into());
        message
            .replace(&real_path.display().to_string(), "")
            .trim()
            .trim_end_matches('.')
            .to_owned()
    };
    if let Some(place) = scan.unreachable.first() {
        return Err(ImportError::Foreign(unnamed(&place.message)));
    }
    for found in scan.oldest_first().into_iter().filter(|it| it.origin > Origin::Companion) {
        let transcript = catalog.open(found, Deadline::NEVER);
        let transcript =
            transcript.map_err(|error| ImportError::Foreign(unnamed(&error.message)))?;
        let copied = drafts.copy(&*transcript, &catalog.about(found));
        copied.map_err(|cause| ImportError::At { place: "a session".into(), cause })?;
    }
    Ok(())
}
