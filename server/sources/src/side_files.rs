//! The files that lie around a session's own.

use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use ringside_model::{blob::Blob, deadline::Deadline};
use ringside_protocol::limits::OBJECT_BYTES;

use crate::disk::Disk;

/// Reads files within the folder of a session. The default has none, as for an upload.
#[derive(Clone, Default)]
pub struct SideFiles(Option<Surroundings>);

#[derive(Clone)]
struct Surroundings {
    /// The session's file, or a folder above it.
    path: PathBuf,
    disk: Disk,
    deadline: Deadline,
}

impl SideFiles {
    pub(crate) fn of(path: &Path, disk: Disk, deadline: Deadline) -> Self {
        Self(Some(Surroundings { path: path.into(), disk, deadline }))
    }

    /// The file that these lie around.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.0.as_ref()?.path)
    }

    /// The files one folder further up.
    pub fn above(&self) -> Self {
        let above =
            |it: &Surroundings| Some(Surroundings { path: it.path.parent()?.into(), ..it.clone() });
        Self(self.0.as_ref().and_then(above))
    }

    /// The first 8 MiB of a file, or `None` if it cannot be read.
    ///
    /// A name may come from a record, so one that leads out of the folder is refused.
    pub fn read(&self, name: impl AsRef<Path>) -> Option<Bytes> {
        let Surroundings { path, disk, deadline } = self.0.as_ref()?;
        if !name.as_ref().components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let folder = path.parent()?.canonicalize().ok()?;
        let file = folder.join(name).canonicalize().ok().filter(|it| it.starts_with(&folder))?;
        disk.open(&file, *deadline).ok()?.read_from(0, OBJECT_BYTES as u64).ok()
    }
}
