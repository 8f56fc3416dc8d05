//! Where things are kept, by the conventions of each platform.

use std::{env, path::PathBuf};

use ringside_sources::{Environment, Providers, Root, disk::Disk};

/// The store, unless `--data` names another. There is none without a home folder.
pub fn default_store() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("ringside"))
}

/// Holds what can be worked out again: digests, and the search index.
pub fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("ringside").join("history"))
}

/// Holds what agents' hooks have said, and what has been read.
pub fn notes_folder() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("ringside").join("notes"))
}

/// Opens files with that cache.
pub fn disk() -> Disk {
    crate::startup::disk(cache_folder().as_deref())
}

/// The user's own prices of models. It need not exist.
pub fn prices_file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("ringside").join("prices.json"))
}

/// The folders in which agents leave their logs. They need not exist.
pub fn usual_folders() -> Vec<Root> {
    with_environment(|environment| Providers::BUILT_IN.usual_folders(environment))
}

/// Works with what decides those on this machine.
pub fn with_environment<T>(work: impl FnOnce(&Environment) -> T) -> T {
    let home = env::home_dir();
    work(&Environment {
        system: env::consts::OS,
        home: home.as_deref(),
        variable: &|name| env::var_os(name),
    })
}
