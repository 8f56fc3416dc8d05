//! The repository that a git worktree belongs to.

use std::{fs, path::Path};

/// Where Claude Code makes worktrees, within their repository. It removes them when it is done.
const OWN_WORKTREES: [&str; 2] = ["/.claude/worktrees/", r"\.claude\worktrees\"];
/// A `.git` file is one line.
const GIT_FILE_BYTES: u64 = 8 << 10;

/// The repository's folder, if the path alone shows that `folder` is in a worktree.
pub fn by_path(folder: &str) -> Option<String> {
    OWN_WORKTREES.iter().find_map(|within| Some(folder.split_once(within)?.0.into()))
}

/// The same, by what lies on this machine's disk.
pub fn on_disk(folder: &str) -> Option<String> {
    // The path is from a log, and must not make Windows call another machine.
    let is_remote = folder.bytes().take(2).all(|byte| b"/\\".contains(&byte));
    let mut above =
        Some(Path::new(folder)).filter(|it| it.is_absolute() && !is_remote)?.ancestors();
    let (worktree, git) = above.find_map(|it| Some((it, it.join(".git").metadata().ok()?)))?;
    if !git.is_file() || git.len() > GIT_FILE_BYTES {
        return None;
    }
    let line = fs::read_to_string(worktree.join(".git")).ok()?;
    let own = worktree.join(line.strip_prefix("gitdir:")?.trim());
    let common = own.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
    let repository = if common.ends_with(".git") { common.parent()? } else { common };
    let is_relative = repository.starts_with(worktree);
    let repository =
        if is_relative { dunce::canonicalize(repository).ok()? } else { repository.into() };
    repository.into_os_string().into_string().ok()
}
