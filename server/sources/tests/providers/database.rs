//! A provider whose sessions are rows of one SQLite database.

use std::{fs, path::Path};

use ringside_model::{entry::Entry, error::Result, facts::Fact, json::Fields};
use ringside_sources::{
    Agent, FileRole, Heading, HeldSession, Provider, Providers,
    containers::sqlite::{Database, Schema},
};
use rusqlite::{Connection, params};

use crate::support::{Folder, said, texts};

const PROVIDERS: Providers = Providers(&[&Notes]);
static SCHEMA: Schema = Schema {
    versions: "SELECT id, printf('%s', updated) AS version FROM session",
    session: "SELECT * FROM session WHERE id = ?1",
    heading: |row, _| {
        let (title, parent) = (row.owned(&["title"]), row.owned(&["parent"]));
        Some((
            Heading { title, parent, ..Heading::default() },
            row.get("updated").as_f64().map(|it| it as i64),
        ))
    },
    records: "message WHERE session = ?1",
    key: "rowid",
    record: "json_object('said', text)",
    keys_per_object: 256,
};

struct Notes;

impl Provider for Notes {
    fn name(&self) -> &'static str {
        "notes"
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        path.ends_with("notes.db").then_some(FileRole::Database)
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("notes", "Notes")] }
    }

    fn sessions(&self, path: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
        SCHEMA.sessions(&Self, path, only)
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        said(record)
    }
}

/// A database with two sessions, and its writer, which leaves all rows in the write-ahead log.
fn database() -> (Folder, Connection) {
    let folder = Folder::new(PROVIDERS);
    let writer = Connection::open(folder.path("notes.db")).unwrap();
    let schema =
        "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF;
        CREATE TABLE session (id, title, parent, updated);
        CREATE TABLE message (session, text);
        CREATE INDEX by_session ON message (session);
        INSERT INTO session VALUES ('a', 'First', NULL, 1), ('b', 'Second', 'a', 2);";
    writer.execute_batch(schema).unwrap();
    (folder, writer)
}

fn add(writer: &Connection, session: &str, text: &str) {
    writer.execute("INSERT INTO message VALUES (?1, ?2)", params![session, text]).unwrap();
}

#[test]
fn sessions_are_listed_by_their_native_ids_wherever_the_database_lies() {
    let ((here, writer), (there, other)) = (database(), database());
    for (writer, session) in [(&writer, "a"), (&writer, "b"), (&other, "a"), (&other, "b")] {
        add(writer, session, "Hello");
    }
    let listed = here.listed();
    let shown: Vec<_> = listed.iter().map(|it| (&*it.title, it.updated_at)).collect();
    assert_eq!(shown, [("First", 1), ("Second", 2)]);
    assert_eq!(listed[1].parent.as_ref(), Some(&listed[0].id));
    assert_eq!(there.listed(), listed);
    assert_eq!(texts(&*here.open()), ["Hello"]);
}

#[test]
fn rows_are_paged_by_key_across_those_of_other_sessions() {
    let (folder, writer) = database();
    let is_own = |number: &usize| number.is_multiple_of(3) && !(300..1200).contains(number);
    (0..1500).for_each(|it| add(&writer, if is_own(&it) { "a" } else { "b" }, &it.to_string()));
    let transcript = folder.open();
    let expected: Vec<_> = (0..1500).filter(is_own).map(|it| it.to_string()).collect();
    assert_eq!(texts(&*transcript), expected);
    let (key, row) = transcript.locate(1.0).unwrap();
    assert_eq!(transcript.read(Some(&key)).unwrap().entry(row).unwrap().text, "1497");
    for key in ["6", "-1", "01", "9223372036854775807", "x"] {
        assert!(transcript.read(Some(key)).is_err(), "{key}");
    }
}

#[test]
fn a_reader_sees_the_write_ahead_log_and_neither_writes_nor_blocks() {
    let (folder, writer) = database();
    add(&writer, "a", "one");
    let (catalog, transcript) = (folder.catalog(), folder.open());
    let found = catalog.find(&folder.listed()[0].id).unwrap();
    let (stamps, bytes) = (catalog.stamps(&found).unwrap(), fs::read(&found.path).unwrap());
    assert_eq!(texts(&*transcript), ["one"]);
    add(&writer, "a", "two");
    assert_eq!(texts(&*transcript), ["one", "two"]);
    assert_eq!(
        transcript.read_with_facts(None).unwrap().facts[1],
        Fact::Prompt("two".into()).at(1)
    );
    assert_ne!(catalog.stamps(&found).unwrap(), stamps);
    let reader = Database::open(&found.path).unwrap();
    assert!(reader.query("DELETE FROM message", [], |_| Ok(())).is_err());
    assert_eq!(fs::read(&found.path).unwrap(), bytes);
}

#[test]
fn a_database_that_cannot_be_read_is_named() {
    let folder = Folder::new(PROVIDERS);
    folder.write("notes.db", "This is no database.");
    assert!(folder.catalog().scan().unreachable[0].message.contains("notes.db cannot be read"));
}
