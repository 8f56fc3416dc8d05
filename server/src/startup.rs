//! Making a library from the paths that were named: importing what must be, and checking the rest.

use std::{cmp::Reverse, collections::HashSet, path::PathBuf, time::Duration};

use ringside_protocol::{SessionId, limits::SESSIONS_PER_PAGE};
use tokio::{runtime::Handle, time::timeout};

use crate::{
    blob::Deadline,
    catalog::{Catalog, Origin},
    error::{Result, unavailable},
    import::import_file,
    library::{Focus, Library},
    live::{Agents, Workspaces},
    store::{Owner, Shelf, Store},
};

/// How long the start waits for an agent to name its sessions.
const SESSIONS_PATIENCE: Duration = Duration::from_secs(5);

/// The agents' own folders, or the demo. Their empty logs are nothing to complain about.
pub fn browse(store: Store, folders: Vec<PathBuf>) -> Library {
    let catalog = Catalog::new(folders.into_iter().filter(|folder| folder.is_dir()).collect());
    let (has_logs, _) = survey(&catalog);
    Library::new(catalog, store, Focus::Everything { has_logs })
}

/// The library, and what is wrong with some paths. It fails if nothing can be opened.
pub fn open(store: Store, paths: &[PathBuf]) -> Result<(Library, Vec<String>)> {
    let mut catalog = Catalog::new(paths.to_vec());
    let imported = import_packed(&mut catalog, &store.shelf(&Owner::Local));
    let (any_opens, mut problems) = survey(&catalog);
    problems.extend(catalog.imported.values().flatten().cloned());
    let scan = catalog.scan();
    let is_hopeless = !any_opens && imported.is_empty();
    for path in paths.iter().filter_map(|path| path.canonicalize().ok()) {
        let is_bare = !scan.files.values().any(|found| found.path.starts_with(&path));
        if is_bare || (is_hopeless && problems.is_empty()) {
            problems.push(format!("{} holds no transcripts.", path.display()));
        }
    }
    problems.sort();
    problems.dedup();
    if is_hopeless {
        return Err(unavailable(problems.join("\n")));
    }
    Ok((Library::new(catalog, store, Focus::Paths(imported)), problems))
}

/// Offers the agents in every workspace, and connects them in the latest, which opens first.
pub fn attach(library: &mut Library, agents: Agents) -> Result<()> {
    let sources = agents.offered_to(&Owner::Local);
    library.workspaces = Workspaces::new(agents);
    if sources.is_empty() {
        return Ok(());
    }
    let shelf = library.store.shelf(&Owner::Local);
    for source in &sources {
        let asked = Handle::current()
            .block_on(async { timeout(SESSIONS_PATIENCE, source.sessions()).await });
        // An agent that is down says so in the workspace.
        let sessions = asked.ok().and_then(Result::ok).unwrap_or_default();
        sessions
            .iter()
            .try_for_each(|session| Workspaces::adopt(&shelf, source.name(), session))?;
    }
    let workspaces =
        shelf.list(Deadline::NEVER)?.into_iter().filter(|(_, summary)| summary.workspace);
    let latest = workspaces.max_by_key(|(_, summary)| summary.updated_at);
    let first = latest.map_or_else(|| shelf.create_workspace(""), |(stored, _)| Ok(stored))?;
    library.workspaces_first = true;
    library.workspaces.open(&first, Deadline::NEVER)?.connect_all()
}

fn import_packed(catalog: &mut Catalog, shelf: &Shelf) -> HashSet<SessionId> {
    let mut ids = HashSet::new();
    for found in catalog.scan().files.values() {
        let is_named = found.origin == Origin::Named;
        if (is_named || !found.is_named_like_log()) && catalog.needs_import(found) {
            let imported = import_file(shelf, &found.path);
            let failure = imported.failure.filter(|_| is_named || !imported.is_foreign);
            catalog.imported.insert(found.id.clone(), failure.map(|error| error.message));
            ids.extend(imported.ids);
        }
    }
    ids
}

/// Whether any file opens, and what is wrong with the named and the newest ones.
fn survey(catalog: &Catalog) -> (bool, Vec<String>) {
    let scan = catalog.scan();
    let mut files: Vec<_> =
        scan.files.values().filter(|it| it.origin > Origin::Companion).collect();
    files.sort_by_key(|found| (Reverse((found.origin, found.updated_at)), &found.id));
    let (mut any_opens, mut problems) = (false, Vec::new());
    for (index, found) in files.into_iter().enumerate() {
        if any_opens && index >= SESSIONS_PER_PAGE && found.origin != Origin::Named {
            break;
        } else if let (summary, true) = catalog.summary(found) {
            any_opens |= summary.problem.is_none();
            problems.extend(summary.problem);
        }
    }
    (any_opens, problems)
}
