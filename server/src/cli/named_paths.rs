//! The paths that servers were started for, so that a command can find an id which a page shows.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ringside_sources::disk::make_private_folder;

const FILE: &str = "named-paths.json";
const MOST: usize = 1000;

/// Those that still exist, the latest first.
pub fn recall(cache: &Path) -> Vec<PathBuf> {
    let paths: Vec<PathBuf> =
        serde_json::from_slice(&fs::read(cache.join(FILE)).unwrap_or_default()).unwrap_or_default();
    paths.into_iter().filter(|path| path.exists()).collect()
}

/// A cache that cannot be written is no reason not to serve.
pub fn remember(cache: &Path, named: &[PathBuf]) -> Option<()> {
    let (mut paths, known): (Vec<_>, _) =
        (named.iter().flat_map(dunce::canonicalize).collect(), recall(cache));
    (!known.starts_with(&paths)).then_some(())?;
    let earlier: Vec<_> = known.into_iter().filter(|it| !paths.contains(it)).take(MOST).collect();
    paths.extend(earlier);
    make_private_folder(cache).ok()?;
    fs::write(cache.join(FILE), serde_json::to_vec(&paths).ok()?).ok()
}
