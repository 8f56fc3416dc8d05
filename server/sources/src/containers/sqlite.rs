//! Sessions that are rows of an SQLite database, which is only ever read.
//!
//! An object is a session's rows within one fixed span of keys. So it is found through an index, in
//! a database of any size, and keeps its rows as the session grows.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use ringside_model::{
    error::{Result, unavailable},
    hash::fingerprint,
    json::{Fields, Json},
};
use ringside_protocol::ApiError;
use rusqlite::{Connection, OpenFlags, Params, Row, params, params_from_iter, types::ValueRef};
use url::Url;

use super::rows::{RowTranscript, Rows};
use crate::{
    heading::Heading,
    opening::compression,
    provider::Provider,
    session::{HeldSession, NativeSession},
};

/// Every database starts so.
pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";
/// Only a writer's recovery makes a reader wait.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
const PACKED_RECORD_BYTES: usize = 8 << 20;
const RECORD_BYTES: usize = 64 << 20;

/// Whether a file that starts with `head` is a database.
pub fn is_database(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// The file that changes in a database's place while an agent has it open.
pub fn write_ahead_log(database: &Path) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push("-wal");
    path.into()
}

/// A connection that cannot write. It sees the rows that are still in the write-ahead log.
pub struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    /// Opens a database for reading.
    pub fn open(path: &Path) -> Result<Self> {
        let mut address =
            std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
        // With no write-ahead log, a reader would make one in the agent's folder, or lock a writer out.
        let is_shared = write_ahead_log(path).exists();
        address.iter_mut().for_each(|it| it.set_query((!is_shared).then_some("immutable=1")));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_NO_MUTEX
            | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(
            address.as_ref().map_or(path, |it| it.as_str().as_ref()),
            flags,
        )
        .and_then(|connection| connection.busy_timeout(BUSY_TIMEOUT).map(|()| connection));
        Ok(Self { connection: connection.map_err(|it| failure(path, &it))?, path: path.into() })
    }

    /// What `read` makes of each row of a query.
    pub fn query<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = self.connection.prepare_cached(sql);
        let rows = statement.and_then(|mut it| it.query_map(parameters, read)?.collect());
        rows.map_err(|error| failure(&self.path, &error))
    }

    /// The first row of a query about one session, as an object of its columns.
    fn row_as_json(&self, sql: &str, native_id: &str) -> Result<Option<String>> {
        let value = |value: ValueRef| match value {
            ValueRef::Integer(number) => serde_json::Value::from(number),
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            _ => serde_json::Value::Null,
        };
        let rows = self.query(sql, [native_id], |row| {
            let names = row.as_ref().column_names().enumerate();
            names
                .map(|(index, name)| Ok((name, value(row.get_ref(index)?))))
                .collect::<rusqlite::Result<serde_json::Value>>()
        });
        Ok(rows?.first().map(ToString::to_string))
    }
}

fn failure(path: &Path, error: &rusqlite::Error) -> ApiError {
    // The query is of no use to a reader.
    let cause = if let rusqlite::Error::SqlInputError { msg, .. } = error {
        msg.clone()
    } else {
        error.to_string()
    };
    unavailable(format!("{} cannot be read: {cause}.", path.display()))
}

type DatedHeading = (Heading, Option<i64>);

/// Where a database keeps sessions and their records. These are all the parts of it that are ever read.
pub struct Schema {
    /// A query for each session's `id`, and a `version` that differs once it has changed.
    pub versions: &'static str,
    /// A query for what is known of the session `?1`.
    pub session: &'static str,
    /// What the columns of that say, and when the session last changed. `None` if it is no session.
    pub heading: fn(&Fields, &Path) -> Option<DatedHeading>,
    /// The records of the session `?1`: a table or a join, and a `WHERE` clause that an index serves.
    pub records: &'static str,
    /// An expression for unique integers in reading order, such as `rowid`.
    pub key: &'static str,
    /// An expression that gives a record as JSON, which may be packed by Zstandard.
    pub record: &'static str,
    /// The span of keys that makes an object.
    pub keys_per_object: i64,
}

impl Schema {
    /// The sessions in a database, or only the one with this native id.
    pub fn sessions(
        &'static self,
        provider: &'static dyn Provider,
        path: &Path,
        only: Option<&str>,
    ) -> Result<Vec<HeldSession>> {
        let database = Rc::new(Database::open(path)?);
        let filter = if only.is_some() { "id = ?1" } else { "id IS NOT NULL" };
        let sql = format!(
            "SELECT CAST(id AS TEXT), CAST(version AS TEXT) FROM ({}) WHERE {filter}",
            self.versions
        );
        database.query(&sql, params_from_iter(only), |row| {
            let (native_id, database): (String, _) = (row.get(0)?, database.clone());
            let id = native_id.clone();
            let read = Box::new(move || self.session(provider, &database, id));
            Ok(HeldSession {
                native_id,
                version: fingerprint(row.get::<_, Option<String>>(1)?),
                read,
            })
        })
    }

    fn session(
        &'static self,
        provider: &'static dyn Provider,
        database: &Database,
        native_id: String,
    ) -> Result<Option<NativeSession>> {
        let row = database.row_as_json(self.session, &native_id)?;
        let described = row
            .as_deref()
            .and_then(Json::parse)
            .and_then(|row| (self.heading)(&row.fields(), &database.path));
        Ok(described.map(|(heading, updated_at)| {
            let about = Heading { native_id: Some(native_id.clone()), ..heading }.about(provider);
            let mut session = NativeSession::new(about, move |file| {
                let (database, native_id) = (Database::open(&file.path)?, native_id.clone());
                let rows = SessionRows { database, schema: self, native_id };
                Ok(Box::new(RowTranscript { rows, provider, deadline: file.deadline }))
            });
            session.updated_at = updated_at;
            session
        }))
    }
}

/// The rows of one session.
struct SessionRows {
    database: Database,
    schema: &'static Schema,
    native_id: String,
}

impl SessionRows {
    fn nearest(&self, extreme: &str, comparison: &str, object: i64) -> Result<Option<i64>> {
        let &Schema { records, key, keys_per_object, .. } = self.schema;
        let sql = format!("SELECT {extreme}({key}) FROM {records} AND {key} {comparison} ?2");
        let bound = object.saturating_mul(keys_per_object);
        let found: Vec<Option<i64>> =
            self.database.query(&sql, params![self.native_id, bound], |row| row.get(0))?;
        Ok(found.into_iter().flatten().next().map(|key| key.div_euclid(keys_per_object)))
    }
}

impl Rows for SessionRows {
    fn first_from(&self, object: i64) -> Result<Option<i64>> {
        self.nearest("min", ">=", object)
    }

    fn last_before(&self, object: i64) -> Result<Option<i64>> {
        self.nearest("max", "<", object)
    }

    fn records(&self, object: i64) -> Result<Vec<Vec<u8>>> {
        let &Schema { records, key, record, keys_per_object, .. } = self.schema;
        let (start, sql) = (
            object * keys_per_object,
            format!("SELECT {record} FROM {records} AND {key} BETWEEN ?2 AND ?3 ORDER BY {key}"),
        );
        self.database.query(
            &sql,
            params![self.native_id, start, start + (keys_per_object - 1)],
            |row| {
                let bytes = row
                    .get_ref(0)?
                    .as_bytes()
                    .ok()
                    .filter(|it| it.len() <= RECORD_BYTES)
                    .unwrap_or_default();
                let unpacked = compression(bytes)
                    .and_then(|_| zstd::bulk::decompress(bytes, PACKED_RECORD_BYTES).ok());
                Ok(unpacked.unwrap_or_else(|| bytes.into()))
            },
        )
    }
}
