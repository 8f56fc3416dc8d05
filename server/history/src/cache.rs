//! What is kept between runs, in one SQLite file for each owner.
//!
//! Whatever is read back is checked, and whatever fails is as if it had never been written.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use ringside_model::{hash::fingerprint, sync::lock};
use ringside_protocol::SessionId;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, params};
use serde::{Deserialize, Serialize};

use crate::{
    digest::Digest,
    grams::GramFilter,
    session::{Description, Version},
};

/// How long another server's write is waited for.
const BUSY_TIME: Duration = Duration::from_millis(300);
/// How long the cache is left alone after it has failed.
const REST: Duration = Duration::from_secs(2);

/// A write-ahead log would map a file into memory, and damage to that file would end the process.
const SCHEMA: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS sessions
        (id TEXT PRIMARY KEY, location TEXT, record BLOB, checksum INTEGER) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS filters
        (session TEXT, object TEXT, bits BLOB, PRIMARY KEY (session, object));
    CREATE TABLE IF NOT EXISTS ledgers (session TEXT PRIMARY KEY, ledger BLOB, checksum INTEGER);
";

/// One owner's cache. The default keeps nothing.
#[derive(Default)]
pub struct Cache {
    path: Option<PathBuf>,
    /// Another build may read the same log to other rows.
    build: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    rests_until: Option<Instant>,
}

/// What is known of one transcript.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record<D = Description, G = Digest> {
    /// That of the description. The digest has its own.
    pub version: Version,
    pub description: Option<D>,
    pub digest: Option<G>,
}

impl Record {
    pub fn empty() -> Self {
        Self { version: Version::default(), description: None, digest: None }
    }
}

/// A record to write, with the filters that are new in it.
pub(crate) struct RecordToSave<'a> {
    pub id: &'a SessionId,
    pub location: String,
    pub record: Record<&'a Description, &'a Digest>,
    pub filters: &'a [(Box<str>, GramFilter)],
    /// Whether the filters that it had before no longer count.
    pub starts_over: bool,
}

/// The cache cannot be asked just now.
pub(crate) struct Unavailable;

impl Cache {
    /// The cache in this file, which is made when it is first needed.
    pub fn at(path: PathBuf) -> Self {
        let program = env::current_exe().and_then(fs::metadata).ok();
        let program = program.map(|file| (file.len(), file.modified().ok()));
        let build = fingerprint((env!("CARGO_PKG_VERSION"), program));
        Self { path: Some(path), build, state: Mutex::default() }
    }

    /// Makes a folder that only its user can look into.
    fn make_folder(folder: &Path) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)
    }

    fn connect(path: &Path) -> rusqlite::Result<Connection> {
        let mut file = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        // Where these fail so does the opening, unless the file is there to be read.
        _ = path.parent().map(Self::make_folder);
        _ = file.write(true).create_new(true).open(path);
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIME)?;
        connection.execute_batch(SCHEMA)?;
        Ok(connection)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Unavailable> {
        let (path, mut state) = (self.path.as_ref().ok_or(Unavailable)?, lock(&self.state));
        if state.rests_until.is_some_and(|end| Instant::now() < end) {
            return Err(Unavailable);
        }
        let connection = state.connection.take().map_or_else(|| Self::connect(path), Ok);
        match connection.and_then(|mut it| Ok((work(&mut it)?, it))) {
            Ok((result, connection)) => {
                state.connection = Some(connection);
                Ok(result)
            }
            Err(error) => {
                let is_mended = is_damage(&error) && fs::remove_file(path).is_ok();
                state.rests_until = (!is_mended).then(|| Instant::now() + REST);
                Err(Unavailable)
            }
        }
    }

    fn checksum(&self, id: &SessionId, record: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(fingerprint((self.build, id)) as u32);
        hasher.update(record);
        hasher.finalize()
    }

    /// Whether it is worth making filters for it.
    pub(crate) fn is_available(&self) -> bool {
        self.with(|_| Ok(())).is_ok()
    }

    /// What a statement selects for a transcript, if it has the checksum that comes with it.
    fn checked(&self, select: &str, id: &SessionId) -> Option<Vec<u8>> {
        let read = |connection: &mut Connection| {
            let mut select = connection.prepare_cached(select)?;
            select.query_row([id.as_str()], |row| Ok((row.get(0)?, row.get(1)?))).optional()
        };
        let (bytes, checksum): (Vec<u8>, u32) = self.with(read).ok()??;
        (checksum == self.checksum(id, &bytes)).then_some(bytes)
    }

    pub(crate) fn record(&self, id: &SessionId) -> Option<Record> {
        serde_json::from_slice(
            &self.checked("SELECT record, checksum FROM sessions WHERE id = ?", id)?,
        )
        .ok()
    }

    pub(crate) fn ledger(&self, id: &SessionId) -> Option<Vec<u8>> {
        self.checked("SELECT ledger, checksum FROM ledgers WHERE session = ?", id)
    }

    pub(crate) fn save_ledgers<'a>(
        &self,
        ledgers: impl Iterator<Item = (&'a SessionId, Vec<u8>)>,
    ) -> Result<(), Unavailable> {
        self.with(|connection| {
            let all = connection.transaction()?;
            for (id, ledger) in ledgers {
                run(
                    &all,
                    "REPLACE INTO ledgers VALUES (?, ?, ?)",
                    params![id.as_str(), ledger, self.checksum(id, &ledger)],
                )?;
            }
            all.commit()
        })
    }

    /// `None` unless it is the very filter that has this checksum.
    pub(crate) fn filter(
        &self,
        id: &SessionId,
        object: &str,
        checksum: u32,
    ) -> Result<Option<GramFilter>, Unavailable> {
        let bits: Option<Vec<u8>> = self.with(|connection| {
            let mut select = connection
                .prepare_cached("SELECT bits FROM filters WHERE session = ? AND object = ?")?;
            select.query_row([id.as_str(), object], |row| row.get(0)).optional()
        })?;
        Ok(bits.filter(|bits| crc32fast::hash(bits) == checksum).map(|it| GramFilter(it.into())))
    }

    pub(crate) fn save(&self, entries: &[RecordToSave]) -> Result<(), Unavailable> {
        self.with(|connection| {
            let all = connection.transaction()?;
            for RecordToSave { id, location, record, filters, starts_over } in entries {
                let record = serde_json::to_vec(record).unwrap_or_default();
                let (checksum, id) = (self.checksum(id, &record), id.as_str());
                run(
                    &all,
                    "REPLACE INTO sessions VALUES (?, ?, ?, ?)",
                    params![id, location, record, checksum],
                )?;
                if *starts_over {
                    run(&all, "DELETE FROM filters WHERE session = ?", [id])?;
                }
                for (object, filter) in *filters {
                    run(
                        &all,
                        "REPLACE INTO filters VALUES (?, ?, ?)",
                        params![id, &**object, &*filter.0],
                    )?;
                }
            }
            all.commit()
        })
    }

    pub(crate) fn forget(&self, ids: &[SessionId]) -> Result<(), Unavailable> {
        self.with(|connection| {
            let all = connection.transaction()?;
            for id in ids {
                run(&all, "DELETE FROM sessions WHERE id = ?", [id.as_str()])?;
                run(&all, "DELETE FROM filters WHERE session = ?", [id.as_str()])?;
                run(&all, "DELETE FROM ledgers WHERE session = ?", [id.as_str()])?;
            }
            all.commit()
        })
    }

    /// Every transcript that it knows, and where that lay.
    pub(crate) fn locations(&self) -> Result<Vec<(SessionId, String)>, Unavailable> {
        self.with(|connection| {
            let mut select = connection.prepare("SELECT id, location FROM sessions")?;
            select
                .query_map([], |row| Ok((row.get::<_, String>(0)?.into(), row.get(1)?)))?
                .collect()
        })
    }
}

fn run(connection: &Connection, statement: &str, values: impl Params) -> rusqlite::Result<()> {
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// Whether the fault lies in the file's content, and not in its surroundings.
fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    !matches!(
        error.sqlite_error_code(),
        Some(
            CannotOpen
                | DatabaseBusy
                | DatabaseLocked
                | DiskFull
                | OutOfMemory
                | PermissionDenied
                | ReadOnly
                | SystemIoFailure
        )
    )
}
