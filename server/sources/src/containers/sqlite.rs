//! Sessions that are rows of an SQLite database, which is only ever read.
//!
//! An object is a session's rows within one fixed span of keys. So it is found through an index, in
//! a database of any size, and keeps its rows as the session grows.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use ringside_model::{
    deadline::Deadline,
    entry::Entry,
    error::{Result, no_object, unavailable},
    json::{self, Json},
    transcript::{Object, Transcript},
};
use ringside_protocol::{ApiError, RawRow, Share, limits::OBJECT_BYTES};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, params};

use super::records::ObjectDecoder;
use crate::{provider::Provider, session::SessionFile, side_files::SideFiles};

const KEYS_PER_OBJECT: i64 = 256;
/// Only a writer's recovery, or one that keeps no write-ahead log, makes a reader wait.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);

/// A connection that cannot write. It sees the rows that are still in the write-ahead log.
pub struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    /// Opens a database for reading.
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)
            .and_then(|connection| connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection));
        Ok(Self { connection: connection.map_err(|it| failure(path, &it))?, path: path.into() })
    }

    /// The file that changes in the database's place while an agent has it open.
    pub fn write_ahead_log(&self) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push("-wal");
        path.into()
    }

    /// What `read` makes of each row of a query.
    pub fn query<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = self.connection.prepare(sql);
        let rows = statement.and_then(|mut it| it.query_map(parameters, read)?.collect());
        rows.map_err(|error| failure(&self.path, &error))
    }
}

fn failure(path: &Path, error: &rusqlite::Error) -> ApiError {
    unavailable(format!("{} cannot be read: {error}.", path.display()))
}

/// Where a database keeps records. Each part is SQL.
#[derive(Clone, Copy)]
pub struct RecordTable {
    /// The table, or a join.
    pub from: &'static str,
    /// The column that holds a session's native id. It should have an index.
    pub session: &'static str,
    /// A column of unique integers in reading order, such as `rowid`.
    pub key: &'static str,
    /// An expression that gives a record as JSON.
    pub record: &'static str,
}

/// The rows of one session.
pub struct SessionRows {
    database: Database,
    table: RecordTable,
    native_id: String,
    provider: &'static dyn Provider,
    side_files: SideFiles,
    deadline: Deadline,
}

impl SessionRows {
    /// Opens the session with this native id, in the database that `file` is.
    pub fn open(
        provider: &'static dyn Provider,
        file: &SessionFile,
        table: RecordTable,
        native_id: &str,
    ) -> Result<Self> {
        let (database, native_id) = (Database::open(&file.path)?, native_id.into());
        let (side_files, deadline) = (file.side_files(), file.deadline);
        Ok(Self { database, table, native_id, provider, side_files, deadline })
    }

    /// The object of the session's first key from `start` on.
    fn first_from(&self, start: i64) -> Result<Option<i64>> {
        self.nearest(">=", start, "ASC")
    }

    /// The object of the session's last key before `end`.
    fn last_before(&self, end: i64) -> Result<Option<i64>> {
        self.nearest("<", end, "DESC")
    }

    fn nearest(&self, comparison: &str, bound: i64, order: &str) -> Result<Option<i64>> {
        let RecordTable { from, session, key, .. } = self.table;
        let sql = format!(
            "SELECT {key} FROM {from} WHERE {session} = ?1 AND {key} {comparison} ?2 \
             ORDER BY {key} {order} LIMIT 1"
        );
        let Database { connection, path } = &self.database;
        let found = connection.query_row(&sql, params![self.native_id, bound], |row| row.get(0));
        let found: Option<i64> = found.optional().map_err(|error| failure(path, &error))?;
        Ok(found.map(|key| key.div_euclid(KEYS_PER_OBJECT)))
    }

    /// The first and the last object. A session without rows has one, which is empty.
    fn ends(&self) -> Result<(i64, i64)> {
        Ok(self.first_from(i64::MIN)?.zip(self.last_before(i64::MAX)?).unwrap_or_default())
    }

    fn index(key: Option<&str>, (first, last): (i64, i64)) -> Result<i64> {
        let Some(key) = key else { return Ok(last) };
        let is_object = |index: &i64| (first..=last).contains(index) && index.to_string() == key;
        key.parse().ok().filter(is_object).ok_or_else(no_object)
    }

    fn decode(&self, index: i64, decoder: &mut ObjectDecoder) -> Result<Vec<Entry>> {
        self.deadline.remaining()?;
        let RecordTable { from, session, key, record } = self.table;
        let sql = format!(
            "SELECT {record} FROM {from} WHERE {session} = ?1 AND {key} BETWEEN ?2 AND ?3 \
             ORDER BY {key}"
        );
        let start = index * KEYS_PER_OBJECT;
        let span = params![self.native_id, start, start + (KEYS_PER_OBJECT - 1)];
        let rows = self.database.query(&sql, span, |row| {
            let bytes = row.get_ref(0)?.as_bytes().ok().filter(|it| it.len() <= OBJECT_BYTES);
            Ok(match Json::parse(&json::mend(bytes.unwrap_or_default())) {
                Some(record) => decoder.record(&record.fields()),
                None => vec![decoder.unreadable("A row of the database is damaged or too large.")],
            })
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    fn decoder(&self) -> ObjectDecoder {
        ObjectDecoder::new(self.provider, &self.side_files)
    }

    fn read_through(&self, key: Option<&str>, mut decoder: ObjectDecoder) -> Result<Object> {
        let (first, last) = self.ends()?;
        let index = Self::index(key, (first, last))?;
        let start = index * KEYS_PER_OBJECT;
        let share = |index: i64| (index - first) as f64 / (last + 1 - first) as f64;
        let next = if index < last { self.first_from(start + KEYS_PER_OBJECT)? } else { None };
        Ok(Object {
            key: index.to_string(),
            entries: self.decode(index, &mut decoder)?,
            facts: decoder.take_facts(),
            prev: self.last_before(start)?.map(|prev| prev.to_string()),
            next: next.map(|next| next.to_string()),
            share: Some(Share { start: share(index), end: share(next.unwrap_or(last + 1)) }),
            ..Object::default()
        })
    }
}

impl Transcript for SessionRows {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(key, self.decoder())
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(key, self.decoder().with_facts())
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let (first, last) = self.ends()?;
        let wanted = first + (fraction * (last - first) as f64) as i64;
        let index = self.first_from(wanted.min(last) * KEYS_PER_OBJECT)?.unwrap_or(last);
        let rows = if fraction < 1.0 { 0 } else { self.decode(index, &mut self.decoder())?.len() };
        Ok((index.to_string(), RawRow(rows.saturating_sub(1) as u32)))
    }
}
