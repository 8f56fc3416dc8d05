//! The folder of a store on disk, which may not be made yet, or may have gone with its disk.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    time::Duration,
};

use object_store::path::Path;
use ringside_model::error::{Result, unavailable};
use ringside_sources::disk::{file_error, make_private_folder};
use walkdir::WalkDir;

/// Shows that the store is there. Deleting clears away empty folders, and this file is where that stops.
pub const MARKER: &str = "v1/store";

pub struct Folder {
    pub path: PathBuf,
    was_made: AtomicBool,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self { was_made: path.join(MARKER).exists().into(), path }
    }

    /// A store that has gone is an error. It is not made anew, because what was written there would
    /// be hidden when the real one came back.
    pub fn is_made(&self) -> Result<bool> {
        // In this order, a store that another thread is making is not taken to have gone.
        let (was_made, is_there) = (self.was_made.load(SeqCst), self.path.join(MARKER).exists());
        if was_made && !is_there {
            let path = self.path.display();
            return Err(unavailable(format!(
                "The store at {path} has gone. Bring it back, or restart Ringside to begin a new one."
            )));
        }
        self.was_made.fetch_or(is_there, SeqCst);
        Ok(is_there)
    }

    /// Only its user may look in.
    pub fn make(&self) -> Result<()> {
        make_private_folder(&self.path.join("v1")).map_err(|it| file_error(&self.path, &it))
    }

    /// Waits until no other writer, in any process, is creating a file. That lasts until the result
    /// is dropped.
    pub fn lock_creation(&self) -> io::Result<File> {
        let locks = self.path.join("locks");
        fs::create_dir_all(&locks)?;
        let file = File::create(locks.join("creation"))?;
        file.lock()?;
        Ok(file)
    }

    /// object_store writes `NAME#1` and then moves it into place, so a kill leaves that file behind.
    pub fn remove_temporary_files(&self, under: &Path, older_than: Duration) {
        for entry in WalkDir::new(self.path.join(under.as_ref())).into_iter().flatten() {
            let suffix = entry.file_name().to_str().and_then(|name| name.rsplit_once('#'));
            let age = || entry.path().metadata().ok()?.modified().ok()?.elapsed().ok();
            if suffix.is_some_and(|(_, number)| number.parse::<u64>().is_ok())
                && age().unwrap_or_default() >= older_than
                && let Err(error) = fs::remove_file(entry.path())
                && error.kind() != io::ErrorKind::NotFound
            {
                tracing::warn!("A temporary file stays. {}", file_error(entry.path(), &error));
            }
        }
    }
}
