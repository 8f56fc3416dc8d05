//! Writing an object, or creating it unless it exists, on any backend.

use std::{error::Error as _, io, iter::successors, time::Duration};

use bytes::Bytes;
use object_store::{Error, ObjectStoreExt, PutMode, path::Path};
use ringside_model::error::Result;

use crate::{
    backend::{Store, encode, unless_missing},
    folder::{Folder, MARKER},
};

/// A bucket answers 409 while another write to the key is under way. object_store reports that as
/// "exists" and does not retry it.
const CONFLICT_RETRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(50);

impl Store {
    /// Writes an object, durably. False if the mode is to create it and another is there.
    pub(crate) fn put(&self, path: &Path, bytes: Bytes, mode: PutMode) -> Result<bool> {
        self.prepare()?;
        self.write(path, &bytes, &mode)
    }

    /// Nothing is made on disk until there is something to keep.
    fn prepare(&self) -> Result<()> {
        if let Some(folder) = &self.0.folder
            && !folder.is_made()?
        {
            folder.make()?;
            self.write(&MARKER.into(), &encode(serde_json::Map::new()), &PutMode::Create)?;
        }
        Ok(())
    }

    /// False if the mode is to create the object and it exists with other content. With this very
    /// content it counts as created: a write that landed but reported failure meets itself when it
    /// is retried.
    fn write(&self, path: &Path, bytes: &Bytes, mode: &PutMode) -> Result<bool> {
        self.change(async {
            for retry in 0..=CONFLICT_RETRIES {
                let written = match mode {
                    PutMode::Create => self.try_to_create(path, bytes).await,
                    _ => self.objects().put(path, bytes.clone().into()).await.map(drop),
                };
                if !matches!(written, Err(Error::AlreadyExists { .. })) {
                    return written.map(|()| true);
                } else if *mode == PutMode::Create
                    && let Some(found) = self.fetch(path).await?
                {
                    return Ok(found == bytes);
                }
                tokio::time::sleep(FIRST_PAUSE * 2_u32.pow(retry)).await;
            }
            let source = format!("every write of {path} was refused as a conflict (409)").into();
            Err(Error::Generic { store: "S3", source })
        })
    }

    async fn try_to_create(&self, path: &Path, bytes: &Bytes) -> Result<(), Error> {
        let created = self.objects().put_opts(path, bytes.clone().into(), PutMode::Create.into());
        match (created.await, &self.0.folder) {
            (Err(error), Some(folder)) if may_lack_hard_links(&error) => {
                self.create_under_lock(folder, path, bytes).await
            }
            (created, _) => created.map(drop),
        }
    }

    /// object_store creates a file by a hard link, which FAT, exFAT and many network disks lack.
    /// There all writers take one lock, and rename their file into place.
    async fn create_under_lock(
        &self,
        folder: &Folder,
        path: &Path,
        bytes: &Bytes,
    ) -> Result<(), Error> {
        let _lock = folder.lock_creation().map_err(|error| {
            let cause = "neither a hard link nor a lock can be made there";
            let source = format!("{}: {cause}: {error}", folder.path.display()).into();
            Error::Generic { store: "disk", source }
        })?;
        match unless_missing(self.objects().head(path).await)? {
            Some(_) => Err(Error::AlreadyExists { path: path.to_string(), source: "".into() }),
            None => self.objects().put(path, bytes.clone().into()).await.map(drop),
        }
    }
}

/// Systems refuse a link in different words. If the cause is another, the rename reports it.
fn may_lack_hard_links(error: &Error) -> bool {
    use io::ErrorKind::{AlreadyExists, NotFound, QuotaExceeded, StorageFull};
    let mut causes = successors(error.source(), |&cause| cause.source());
    let kind = causes.find_map(|cause| cause.downcast_ref().map(io::Error::kind));
    kind.is_some_and(|kind| !matches!(kind, AlreadyExists | NotFound | QuotaExceeded | StorageFull))
}
