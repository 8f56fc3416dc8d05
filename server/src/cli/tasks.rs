//! `import` and `export`.

use std::{
    collections::HashSet,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use ringside_model::{deadline::Deadline, text::printable};
use ringside_protocol::{SessionId, SessionSummary, SessionsQuery};
use ringside_sources::{
    Providers,
    catalog::{Catalog, Found, Origin},
};
use ringside_store::{ImportReason, Importer, Owner, Store};

use super::{
    CliResult,
    folders::{disk, usual_folders},
    terminal::Escaping,
    warn,
};
use crate::{
    export::Format,
    import::{Foreign, import_file},
    library::{Focus, Library, is_demo},
    startup,
};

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
        run.done.extend(path.canonicalize());
    }
    run.found_under(&Catalog::new(Providers::BUILT_IN, paths.to_vec(), disk()));
    store.sweep_temporary_files();
    if let Err(error) = namespace.sweep(jiff::Timestamp::now().as_second()) {
        tracing::warn!("What killed imports left behind was not swept. {error}");
    }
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

pub fn export(store: Store, user: Option<&str>, source: &Path, format: Format) -> CliResult {
    let is_id =
        |name: &&str| is_demo(&(*name).into()) || name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (owner, (library, id)) = match source.to_str().filter(is_id).filter(|_| !source.exists()) {
        Some(id) => (
            store.owner(user)?,
            (
                Arc::new(startup::browse(&store, usual_folders(), disk()).into_library(store)),
                id.into(),
            ),
        ),
        None => (Owner::Local, only_transcript(store, source)?),
    };
    let session = library.find(&owner, &id, Deadline::NEVER)?;
    let own = library.of(&owner);
    // Without the store, a log has its own title.
    _ = own.refresh_stored(Deadline::start());
    let summary = own.summary(&*session, Deadline::NEVER)?;
    let transcript = session.open(Deadline::NEVER)?;
    let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    if io::stdout().is_terminal() {
        return Ok(crate::export::export(&*transcript, &summary, format, &mut Escaping(out))?);
    }
    Ok(crate::export::export(&*transcript, &summary, format, &mut out)?)
}

fn only_transcript(store: Store, path: &Path) -> CliResult<(Arc<Library>, SessionId)> {
    let survey = startup::open(&store, &[path.into()], disk())?;
    let (problems, library) = (survey.problems.clone(), Arc::new(survey.into_library(store)));
    let own = library.of(&Owner::Local);
    let list = own.list(&SessionsQuery::default(), own.refresh_stored(Deadline::NEVER))?;
    let is_named = |summary: &SessionSummary| match &library.focus {
        Focus::Paths(imported) if summary.stored => imported.contains(&summary.id),
        _ => summary.problem.is_none(),
    };
    let ids: Vec<_> = list.sessions.into_iter().filter(is_named).map(|it| it.id).collect();
    match ids.as_slice() {
        _ if !problems.is_empty() => Err(problems.join("\n").into()),
        [] => Err(printable(&format!("{} holds no transcripts.", path.display())).into()),
        [id] => Ok((library, id.clone())),
        _ => {
            let advice =
                "Name one of its files, or an id that `ringside list` or `ringside import` prints.";
            let problem = format!("{} holds several transcripts. {advice}", path.display());
            Err(printable(&problem).into())
        }
    }
}
