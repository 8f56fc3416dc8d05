//! A private file for a stream that has to be read more than once.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

/// Providers look this far above a file for those that belong to it. They must find nothing.
const EMPTY_FOLDERS: &str = "_/_/_/_";

/// It is deleted when it is dropped.
pub struct Spool {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Spool {
    /// An empty file that is called by the last part of `name`, since that may tell its format.
    pub fn new(name: &str) -> io::Result<(Self, File)> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("ringside-").tempdir()?;
        let inner = dunce::canonicalize(folder.path())?.join(EMPTY_FOLDERS);
        fs::create_dir_all(&inner)?;
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(200))..];
        let path = inner.join(Path::new(name).file_name().unwrap_or("transcript".as_ref()));
        let file = File::create_new(&path)?;
        Ok((Self { path, _folder: folder }, file))
    }
}
