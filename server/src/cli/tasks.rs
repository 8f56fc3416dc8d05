//! `import` and `export`.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use ringside_protocol::{SessionId, SessionSummary, SessionsQuery};

use super::{Outcome, folders::usual_folders, warn};
use crate::{
    blob::Deadline,
    catalog::{Origin, Scan},
    demo,
    export::Format,
    import::import_file,
    library::{Focus, Library},
    startup,
    store::{Owner, Store},
};

pub fn import(store: &Store, user: Option<&str>, paths: &[PathBuf]) -> Outcome {
    let shelf = store.shelf(&store.owner(user)?);
    let (mut ids, mut failures) = (Vec::new(), 0);
    for path in paths {
        let mut files = vec![path.clone()];
        if path.is_dir() {
            let found =
                Scan::new(&files).files.into_values().filter(|it| it.origin == Origin::Folder);
            files = found.map(|found| found.path.clone()).collect();
            files.sort();
        }
        let mut is_bare = true;
        for file in files {
            let imported = import_file(&shelf, &file);
            // Folders hold all sorts of JSON.
            if imported.is_foreign && path.is_dir() {
                continue;
            }
            is_bare = false;
            ids.extend(imported.ids);
            if let Some(failure) = imported.failure {
                warn(&failure.message);
                failures += 1;
            }
        }
        if is_bare {
            warn(&format!("{} holds no transcripts.", path.display()));
            failures += 1;
        }
    }
    shelf.sweep(jiff::Timestamp::now().as_second())?;
    for summary in shelf.summaries(&ids)? {
        writeln!(io::stdout(), "{}\t{}", summary.id, summary.title)?;
    }
    if failures == 0 { Ok(()) } else { Err(format!("Files that failed: {failures}.").into()) }
}

pub fn export(store: Store, user: Option<&str>, source: &Path, format: Format) -> Outcome {
    let is_id = |name: &&str| {
        demo::is_demo(&(*name).into()) || name.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let (owner, (library, id)) = match source.to_str().filter(is_id).filter(|_| !source.exists()) {
        Some(id) => (store.owner(user)?, (startup::browse(store, usual_folders()), id.into())),
        None => (Owner::Local, only_transcript(store, source)?),
    };
    let source = library.find(&owner, &id, Deadline::NEVER)?;
    let summary = library.summary(&source, Deadline::NEVER)?;
    let transcript = library.open(&source, Deadline::NEVER)?;
    let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    Ok(crate::export::export(&*transcript, &summary, format, &mut out)?)
}

fn only_transcript(store: Store, path: &Path) -> Outcome<(Library, SessionId)> {
    let (library, problems) = startup::open(store, &[path.into()])?;
    let stored = library.list_stored(&Owner::Local, Deadline::NEVER);
    let list = library.list(&Owner::Local, &SessionsQuery::default(), stored)?;
    let is_named = |summary: &SessionSummary| match &library.focus {
        Focus::Paths(imported) if summary.stored => imported.contains(&summary.id),
        _ => summary.problem.is_none(),
    };
    let ids: Vec<_> = list.sessions.into_iter().filter(is_named).map(|it| it.id).collect();
    match ids.as_slice() {
        _ if !problems.is_empty() => Err(problems.join("\n").into()),
        [id] => Ok((library, id.clone())),
        _ => {
            let advice = "Name one of its files, or an id that `ringside import` prints.";
            Err(format!("{} holds several transcripts. {advice}", path.display()).into())
        }
    }
}
