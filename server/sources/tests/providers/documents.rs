//! Providers of documents and of patch logs.

use std::path::Path;

use ringside_model::{
    entry::Entry,
    error::Result,
    facts::{Fact, TitleRank},
    json::Fields,
};
use ringside_sources::{
    FileClaim, FileRole, NativeSession, Provider, Providers, Sample, SessionFile,
    containers::{document::JsonDocument, patch_log},
};
use serde_json::json;

use crate::support::{Folder, lines, said, texts};

const PROVIDERS: Providers = Providers(&[&Chats]);

/// A chat is a `.chat` document or a patch log of one, with a `.meta.json` beside it.
struct Chats;

fn read(file: &SessionFile) -> Result<JsonDocument> {
    match file.path.extension().is_some_and(|it| it == "chat") {
        true => JsonDocument::read(&Chats, file, "requests"),
        false => patch_log::read(&Chats, file, "requests"),
    }
}

impl Provider for Chats {
    fn name(&self) -> &'static str {
        "chats"
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        match path.file_name()?.to_str()?.split_once('.')?.1 {
            "chat" => Some(FileRole::Session),
            "meta.json" => Some(FileRole::Side),
            _ => None,
        }
    }

    fn claim(&self, sample: &Sample) -> Result<Option<FileClaim>> {
        if !sample.opening.has("requests") && !sample.opening.has("kind") {
            return Ok(None);
        }
        let about = read(sample.file)?.about();
        let mut session = NativeSession::new(about, |file| Ok(Box::new(read(file)?)));
        session.other_files.push(sample.file.path.with_extension("meta.json"));
        Ok(Some(FileClaim::Session(Box::new(session))))
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        said(record)
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        Fact::title(TitleRank::Chosen, &record.text("title")).into_iter().collect()
    }
}

#[test]
fn a_document_is_read_in_objects_that_keep_their_rows_as_it_grows() {
    let folder = Folder::new(PROVIDERS);
    let write = |count: usize| {
        let requests: Vec<_> = (0..count).map(|it| json!({"said": it.to_string()})).collect();
        folder.write("a.chat", format!("{:#}", json!({"requests": requests})));
    };
    write(300);
    assert_eq!(folder.listed()[0].title, "0");
    assert_eq!(texts(&*folder.open()), (0..300).map(|it| it.to_string()).collect::<Vec<_>>());
    let last = folder.open().read(None).unwrap();
    write(600);
    assert_eq!(folder.open().read(Some(&last.key)).unwrap().entries[0].text, last.entries[0].text);
    assert_eq!(
        folder.open().read_with_facts(Some("1")).unwrap().facts[1],
        Fact::Prompt("129".into()).at(1)
    );
}

#[test]
fn a_session_of_several_files_is_listed_once_and_changes_with_each() {
    let folder = Folder::new(PROVIDERS);
    folder.write("a.chat", json!({"requests": [{"said": "Hello"}]}).to_string());
    folder.write("a.meta.json", json!({"requests": []}).to_string());
    let (catalog, listed) = (folder.catalog(), folder.listed());
    assert_eq!(listed.len(), 1);
    let found = catalog.find(&listed[0].id).unwrap();
    catalog.content(&found).unwrap();
    let before = catalog.stamps(&found).unwrap();
    folder.write("a.meta.json", "{}");
    assert_ne!(catalog.stamps(&found).unwrap(), before);
}

#[test]
fn a_damaged_document_is_listed_with_its_problem() {
    let folder = Folder::new(PROVIDERS);
    folder.write("a.chat", r#"{"requests": [{"said""#);
    assert!(folder.listed()[0].problem.as_ref().unwrap().contains("a.chat is damaged"));
}

#[test]
fn a_patch_log_is_replayed_past_the_lines_that_do_not_fit() {
    let folder = Folder::new(PROVIDERS);
    let patches = lines([
        json!({"kind": 0, "v": {"requests": [{"said": "one"}, {"said": "cut"}]}}),
        json!({"kind": 2, "k": ["requests"], "i": 1, "v": [{"said": "draft"}, {"said": "gone"}]}),
        json!({"kind": 1, "k": ["requests", 1, "said"], "v": "two"}),
        json!({"kind": 1, "k": ["requests", 99, "said"], "v": "nowhere"}),
        json!({"kind": 9, "k": ["requests"], "v": []}),
        json!("damaged"),
        json!({"kind": 3, "k": ["requests", 2, "said"]}),
        json!({"kind": 2, "k": ["requests"], "v": [{"said": "three"}]}),
        json!({"kind": 1, "k": ["title"], "v": "Counting"}),
    ]);
    folder.write("a.jsonl", patches + r#"{"kind":2,"k":["requ"#);
    assert_eq!(folder.listed()[0].title, "Counting");
    assert_eq!(texts(&*folder.open()), ["one", "two", "three"]);
}
