//! `import`.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use ringside_model::text::printable;
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::{
    Providers,
    catalog::{Catalog, Found, Origin},
};
use ringside_store::{ImportReason, Importer, Store};

use super::{CliResult, folders::disk, warn};
use crate::import::{Foreign, import_file};

/// Fails if anything was left out that may hold a transcript.
pub fn import(store: &Store, user: Option<&str>, paths: &[PathBuf]) -> CliResult {
    let namespace = store.namespace(&store.owner(user)?);
    let mut run = ImportRun {
        importer: Importer::new(&namespace),
        done: HashSet::new(),
        ids: Vec::new(),
        failures: 0,
    };
    // A named file may be a pipe, which only its own path opens.
    for path in paths.iter().filter(|path| !path.is_dir()) {
        run.file(path, |_| false);
        run.done.extend(dunce::canonicalize(path));
    }
    run.found_under(&Catalog::new(Providers::BUILT_IN, paths.to_vec(), disk()));
    store.sweep_temporary_files();
    namespace.sweep_now();
    let print = |it: &SessionSummary| writeln!(io::stdout(), "{}\t{}", it.id, printable(&it.title));
    let printed = namespace.summaries(&run.ids)?.iter().try_for_each(print);
    match run.failures {
        0 => Ok(printed?),
        failures => Err(format!("Files, folders or conversations that failed: {failures}.").into()),
    }
}

struct ImportRun {
    importer: Importer,
    /// A database is imported once, with all its sessions.
    done: HashSet<PathBuf>,
    ids: Vec<SessionId>,
    failures: usize,
}

impl ImportRun {
    fn fail(&mut self, problem: &str) {
        warn(&printable(problem));
        self.failures += 1;
    }

    /// False if the file is skipped as no transcript, which `may_skip` decides.
    fn file(&mut self, path: &Path, may_skip: impl Fn(Foreign) -> bool) -> bool {
        let imported = import_file(&mut self.importer, path, ImportReason::Asked);
        imported.skips(path.display()).for_each(|problem| self.fail(&problem));
        self.ids.extend(imported.ids);
        let is_skipped = imported.foreign.is_some_and(may_skip);
        match imported.failure {
            Some(reason) if is_skipped => warn(&printable(&format!("Skipped: {reason}"))),
            Some(failure) => self.fail(&failure.message),
            None => {}
        }
        !is_skipped
    }

    /// Imports the files in the named folders, and the subagents of the named logs.
    fn found_under(&mut self, catalog: &Catalog) {
        let (scan, mut expected) = (catalog.scan(), HashSet::new());
        scan.notes.iter().for_each(|note| warn(&printable(note)));
        scan.unreachable.iter().for_each(|place| self.fail(&place.message));
        for found in scan.oldest_first() {
            let is_expected = match found.origin {
                Origin::Named => true,
                _ if !self.done.insert(found.path.clone()) => true,
                Origin::Neighbour if catalog.summary(found).summary.parent.is_none() => false,
                _ => self.file(&found.path, |foreign| may_skip(found, foreign)),
            };
            expected.extend(is_expected.then_some(&found.id));
        }
        for (folder, files) in &scan.folders {
            if !files.iter().any(|id| expected.contains(id)) {
                self.fail(&format!("{} holds no transcripts.", folder.display()));
            }
        }
    }
}

/// Whether nothing is lost by leaving a file of a folder out.
fn may_skip(found: &Found, foreign: Foreign) -> bool {
    match foreign {
        Foreign::Empty => true,
        // An agent may keep journals among its subagents' logs.
        Foreign::Unknown => found.origin == Origin::Companion || !found.should_be_transcript(),
        Foreign::Unreadable => false,
    }
}
