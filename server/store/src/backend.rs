//! Reading, listing and deleting objects, with deadlines and retries.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{Error, ObjectMeta, ObjectStore, ObjectStoreExt, path::Path};
use ringside_model::{
    deadline::Deadline,
    error::{Result, store_timeout, unavailable},
    sync::lock,
};
use ringside_sources::{containers::log::LongLines, providers::ringside::VERSION};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::runtime::Handle;

use crate::folder::Folder;

/// Small objects fetched at once, which hides a bucket's latency.
pub(crate) const CONCURRENT_READS: usize = 32;

tokio::task_local! {
    /// Set by [`Store::wait`] for the requests that it waits for.
    static MAY_RETRY: bool;
}

/// The store of every owner. Its clones share one backend.
#[derive(Clone)]
pub struct Store(pub(crate) Arc<Backend>);

pub(crate) struct Backend {
    pub objects: Arc<dyn ObjectStore>,
    /// The same objects, through a client that retries.
    pub retrying: Arc<dyn ObjectStore>,
    /// Where it lies. One in memory lies nowhere.
    pub location: OnceLock<String>,
    /// For a store on disk.
    pub folder: Option<Folder>,
    runtime: Handle,
    pub long_lines: LongLines,
    /// The small objects that lists are made from, each with the listing that it was read under.
    listed: Mutex<HashMap<Path, (ObjectMeta, Bytes)>>,
    /// By the first batch of an updated import, the latest revision that this process has met.
    pub known_revisions: Mutex<HashMap<String, u64>>,
    /// How often this process has written or deleted.
    pub changes: AtomicU64,
}

/// A small JSON object, which starts with its format's version.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    ringside: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn encode(content: impl Serialize) -> Bytes {
    serde_json::to_vec(&Versioned { ringside: VERSION, content }).unwrap_or_default().into()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match serde_json::from_slice(bytes) {
        Ok(Versioned { ringside: VERSION, content }) => Ok(content),
        _ => Err(unavailable("This was stored by a newer Ringside, or is damaged.")),
    }
}

impl Store {
    pub(crate) fn new(objects: Arc<dyn ObjectStore>, folder: Option<Folder>) -> Self {
        Self::with_retries(objects.clone(), objects, folder)
    }

    pub(crate) fn with_retries(
        objects: Arc<dyn ObjectStore>,
        retrying: Arc<dyn ObjectStore>,
        folder: Option<Folder>,
    ) -> Self {
        Self(Arc::new(Backend {
            objects,
            retrying,
            location: OnceLock::new(),
            folder,
            runtime: Handle::current(),
            long_lines: LongLines::default(),
            listed: Mutex::default(),
            known_revisions: Mutex::default(),
            changes: AtomicU64::new(0),
        }))
    }

    /// The client for a request that is made within [`Self::wait`].
    pub(crate) fn objects(&self) -> &dyn ObjectStore {
        let may_retry = MAY_RETRY.try_with(|&may| may).unwrap_or(false);
        if may_retry { &*self.0.retrying } else { &*self.0.objects }
    }

    /// Work without a deadline retries: every write, and the reads of an import or export. A reader
    /// at a screen hears of a failure at once.
    pub(crate) fn wait<T>(
        &self,
        deadline: Deadline,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T> {
        let time = deadline.remaining().map_err(|_| store_timeout())?;
        let work = MAY_RETRY.scope(time == Duration::MAX, work);
        let finished = self.0.runtime.block_on(async { tokio::time::timeout(time, work).await });
        // Without its folder, every object would seem to be missing and every write to have worked.
        self.0.folder.as_ref().map(Folder::is_made).transpose()?;
        finished
            .map_err(|_| store_timeout())?
            .map_err(|it| unavailable(format!("The store failed: {it}")))
    }

    pub(crate) async fn fetch(&self, path: &Path) -> Result<Option<Bytes>, Error> {
        unless_missing(async { self.objects().get(path).await?.bytes().await }.await)
    }

    pub(crate) fn get<T: DeserializeOwned>(
        &self,
        path: &Path,
        deadline: Deadline,
    ) -> Result<Option<T>> {
        self.wait(deadline, self.fetch(path))?.map(|bytes| decode(&bytes)).transpose()
    }

    /// The objects directly in `folder`, and the folders in it.
    pub(crate) fn list(
        &self,
        folder: &Path,
        deadline: Deadline,
    ) -> Result<(Vec<ObjectMeta>, Vec<Path>)> {
        let listing =
            self.wait(deadline, async { self.objects().list_with_delimiter(Some(folder)).await })?;
        Ok((listing.objects, listing.common_prefixes))
    }

    /// The content of every object in `folder`. Only those that have changed are read.
    pub(crate) fn read_all(
        &self,
        folder: &Path,
        deadline: Deadline,
    ) -> Result<HashMap<Path, Bytes>> {
        let read = async |meta: ObjectMeta| {
            let path = meta.location.clone();
            let known = lock(&self.0.listed).get(&path).filter(|it| it.0 == meta).cloned();
            if let Some((_, bytes)) = known {
                return Ok(Some((path, bytes)));
            }
            let Some(bytes) = self.fetch(&path).await? else { return Ok(None) };
            // A copy, since what a client returns may keep a whole network buffer alive.
            lock(&self.0.listed).insert(path.clone(), (meta, Bytes::copy_from_slice(&bytes)));
            Ok(Some((path, bytes)))
        };
        let reads = stream::iter(self.list(folder, deadline)?.0).map(read);
        let all: Vec<_> =
            self.wait(deadline, reads.buffer_unordered(CONCURRENT_READS).try_collect())?;
        let all: HashMap<_, _> = all.into_iter().flatten().collect();
        lock(&self.0.listed)
            .retain(|path, _| !path.prefix_matches(folder) || all.contains_key(path));
        Ok(all)
    }

    /// Deletes objects, whether or not they are still there.
    pub(crate) fn delete(&self, paths: Vec<Path>) -> Result<()> {
        let deleted = self.0.retrying.delete_stream(stream::iter(paths).map(Ok).boxed());
        self.change(deleted.map(unless_missing).try_for_each(async |_| Ok(())))
    }

    /// Waits for a write or a deletion, which may have taken effect even if it fails.
    pub(crate) fn change<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T> {
        let result = self.wait(Deadline::NEVER, work);
        self.0.changes.fetch_add(1, Ordering::SeqCst);
        result
    }

    pub(crate) fn delete_folder(&self, folder: &Path) -> Result<()> {
        let (objects, folders) = self.list(folder, Deadline::NEVER)?;
        if let Some(on_disk) = &self.0.folder {
            // No listing shows them, and they hold a part of what is being deleted.
            on_disk.remove_temporary_files(folder, Duration::ZERO);
        }
        folders.iter().try_for_each(|folder| self.delete_folder(folder))?;
        self.delete(objects.into_iter().map(|meta| meta.location).collect())
    }
}

pub(crate) fn unless_missing<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        result => result.map(Some),
    }
}
