//! Where things are kept, by the conventions of each platform.

use std::{env, path::PathBuf};

use ringside_sources::{Environment, Providers, Root, disk::Disk};

/// The store, unless `--data` names another. There is none without a home folder.
pub fn default_store() -> Option<PathBuf> {
    own_folder("LOCALAPPDATA", dirs::data_local_dir())
}

/// Holds what can be worked out again: digests, and the search index.
pub fn cache_folder() -> Option<PathBuf> {
    Some(own_folder("LOCALAPPDATA", dirs::cache_dir())?.join("history"))
}

/// Holds what agents' hooks have said, and what has been read.
pub fn notes_folder() -> Option<PathBuf> {
    Some(own_folder("LOCALAPPDATA", dirs::state_dir().or_else(dirs::data_local_dir))?.join("notes"))
}

/// Opens files with that cache.
pub fn disk() -> Disk {
    crate::startup::disk(cache_folder().as_deref())
}

/// The user's own prices of models. It need not exist.
pub fn prices_file() -> Option<PathBuf> {
    Some(own_folder("APPDATA", dirs::config_dir())?.join("prices.json"))
}

/// As on the other systems, a variable can move it.
fn own_folder(windows_variable: &str, usual: Option<PathBuf>) -> Option<PathBuf> {
    let named = env::var_os(windows_variable).map(PathBuf::from);
    Some(named.filter(|it| cfg!(windows) && it.is_absolute()).or(usual)?.join("ringside"))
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
