//! Where things are kept, by the conventions of each platform and agent.

use std::{env, path::PathBuf};

/// Each agent's folder in the home folder, the variable that moves it, and where in it the logs are.
const AGENTS: [(&str, &str, &str); 2] =
    [(".claude", "CLAUDE_CONFIG_DIR", "projects"), (".codex", "CODEX_HOME", "sessions")];

/// The store, unless `--data` names another. There is none without a home folder.
pub fn default_store() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("ringside"))
}

/// The folders in which agents leave their logs. They need not exist.
pub fn usual_folders() -> Vec<PathBuf> {
    let folders = AGENTS.into_iter().flat_map(|(name, variable, logs)| {
        let moved = env::var_os(variable).filter(|path| !path.is_empty());
        let homes = [env::home_dir().map(|home| home.join(name)), moved.map(Into::into)];
        homes.into_iter().flatten().map(move |home| home.join(logs))
    });
    folders.collect()
}
