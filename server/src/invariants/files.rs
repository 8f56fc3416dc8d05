//! Any file, read in place and imported.

use std::sync::Arc;

use bytes::Bytes;
use ringside_model::{
    deadline::Deadline,
    entry::Entry,
    facts::{Fact, LocatedFact},
    pattern::Pattern,
    transcript::{Object, Transcript},
    undone::Undone,
};
use ringside_protocol::{ErrorCode, SearchQuery};
use ringside_sources::{
    FileKind, Provider, Providers, SessionFile,
    containers::log::{Geometry, Log, LongLines},
    disk::Disk,
    providers::ringside::write_header,
};
use ringside_store::{Owner, Store};

use super::{
    RUNTIME,
    rows::{pages, spelled},
};
use crate::import::import;

/// Checks that a file gives the same rows forward and backward, in slices of any size, imported, and
/// exported and imported again. Returns how many there are.
pub fn check_file(bytes: &[u8]) -> usize {
    let blob = Arc::new(Bytes::copy_from_slice(bytes));
    let imported = imported_rows(bytes);
    let (disk, deadline) = (Disk::default(), Deadline::NEVER);
    let file = SessionFile::new(&disk, "file".as_ref(), blob.clone(), deadline);
    // In memory, only a conversion can fail.
    if !Providers::BUILT_IN.may_hold_sessions(bytes)
        && let Ok(FileKind::Log(log)) = Providers::BUILT_IN.identify(&file)
    {
        let blob = log.converted(&file).expect("it has been converted before").blob;
        let rows = rows_in_place(&blob, log.provider);
        if let Some(imported) = &imported {
            assert_eq!(imported.concat(), rows, "importing changes the rows");
        }
        return rows.len();
    }
    let imported = imported.unwrap_or_default();
    for rows in &imported {
        let mut export = Vec::new();
        write_header(&mut export, None, None).expect("memory can be written");
        export.extend(rows.concat().bytes());
        assert_eq!(imported_rows(&export), Some(vec![rows.clone()]), "exporting changes the rows");
    }
    imported.concat().len()
}

fn rows_in_place(
    blob: &Arc<dyn ringside_model::blob::Blob>,
    provider: &'static dyn Provider,
) -> Vec<String> {
    let open = |slice, line| {
        let geometry = Geometry { slice, line, ..Geometry::STANDARD };
        Log::open(blob.clone(), provider, geometry, LongLines::default()).expect("a log opens")
    };
    let Geometry { slice, line, .. } = Geometry::STANDARD;
    let whole = open(slice, line);
    let objects = walk(&whole);
    objects.iter().for_each(|object| _ = pages(object, &object.entries));
    objects.iter().for_each(|object| check_facts(&whole, object));
    check_search(&whole, &objects[0]);

    // Sizes this small put the edge of a slice, and a line too long to hold, into any file.
    let small = 16 + blob.size() % 241;
    assert_eq!(
        rows(&walk(&open(small, line))),
        rows(&objects),
        "slices of {small} change the rows"
    );
    walk(&open(small, small));
    rows(&objects)
}

/// The rows of each transcript in a file, unless it is refused.
fn imported_rows(bytes: &[u8]) -> Option<Vec<Vec<String>>> {
    let _context = RUNTIME.enter();
    let namespace = Store::open(None).expect("a store in memory opens").namespace(&Owner::Local);
    let imported = import(&namespace, "file", bytes);
    if let Some(failure) = imported.failure {
        assert!([ErrorCode::BadRequest, ErrorCode::TooLarge].contains(&failure.code), "{failure}");
        return None;
    }
    let find = |id| namespace.find(id, Deadline::NEVER).ok().flatten().expect("an import is kept");
    let transcripts = imported.ids.iter().map(find).filter(|stored| !stored.is_workspace());
    let opened = transcripts.map(|stored| stored.open(Deadline::NEVER).expect("an import opens"));
    Some(opened.map(|transcript| rows(&walk(&*transcript))).collect())
}

fn rows(objects: &[Object]) -> Vec<String> {
    spelled(objects.iter().flat_map(|object| &object.entries))
}

/// Every object from the first on, once the walk from the last has given the same rows.
fn walk(transcript: &dyn Transcript) -> Vec<Object> {
    let undone = Undone::of(transcript).expect("a transcript can be read through");
    let follow = |start: Option<&str>, step: fn(&Object) -> Option<&str>| {
        let read = |key: Option<&str>| {
            let mut object = transcript.read(key).expect("a named object can be read");
            undone.mark(&mut object);
            object
        };
        let mut objects = vec![read(start)];
        while let Some(key) = objects.last().and_then(step) {
            assert!(objects.iter().all(|object| object.key != key), "the walk goes round");
            objects.push(read(Some(key)));
        }
        objects
    };
    let (first, _) = transcript.locate(0.0).expect("a transcript has a start");
    let forward = follow(Some(&first), |object| object.next.as_deref());
    let mut backward = follow(None, |object| object.prev.as_deref());
    backward.reverse();
    assert_eq!(rows(&forward), rows(&backward), "the two walks disagree");
    forward
}

/// Search passes over lines without decoding them, but never over one that shows the query.
fn check_search(log: &Log, object: &Object) {
    let searched = object.entries.iter().filter(|entry| entry.is_searched());
    let Some(Entry { text, .. }) = searched.max_by_key(|entry| entry.text.len() % 16) else {
        return;
    };
    let q: String = text[text.floor_char_boundary(text.len() / 2)..].chars().take(8).collect();
    let query = SearchQuery { q, match_case: true, ..SearchQuery::default() };
    if let Ok(pattern) = Pattern::new(&query) {
        let skimmed = log.skim(Some(&object.key), &pattern).expect("an object can be skimmed");
        assert!(!skimmed.entries.is_empty(), "search misses {:?}", query.q);
    }
}

/// Facts are worked out apart from rows, and must still point at them.
fn check_facts(log: &Log, object: &Object) {
    for LocatedFact { row, fact } in
        log.read_with_facts(Some(&object.key)).expect("facts can be read").facts
    {
        assert!(row.0 as usize <= object.entries.len(), "a fact lies outside its object");
        if matches!(fact, Fact::Prompt(_) | Fact::Failure { .. }) {
            assert_eq!(object.entry(row).ok().and_then(Fact::of_row), Some(fact));
        }
    }
}
