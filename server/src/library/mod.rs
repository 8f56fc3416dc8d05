//! Every transcript that the server knows, behind one list and one way to find them.
//!
//! Nothing here is reached without naming an owner, and what is another's is not found.

mod archive;
mod attention;
mod background;
mod collection;
mod continuing;
mod demo;
mod files;
mod list;
mod marks;
mod owned;
mod review;
mod sessions;
mod store;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ringside_history::Prices;
use ringside_model::{
    deadline::Deadline,
    error::{Result, no_transcript},
};
use ringside_protocol::SessionId;
use ringside_sources::catalog::Catalog;
use ringside_store::{Owner, Store, is_stored_id};

pub use self::{
    archive::Archived,
    background::{digest_round, keep_archiving, keep_digesting},
    collection::{ChangeMark, Focus, KnownSession, SessionHandle, problem_entry},
    demo::is_demo,
    owned::OwnLibrary,
};
use self::{
    collection::Collection, demo::DemoCollection, files::FileCollection, owned::OwnerState,
    store::StoreCollection,
};
use crate::{notes::Notes, workspace::Workspaces};

pub struct Library {
    pub catalog: Arc<Catalog>,
    pub store: Store,
    pub focus: Focus,
    pub workspaces: Arc<Workspaces>,
    /// Where logs were looked for, whether or not it exists.
    pub places: Vec<PathBuf>,
    /// The folder of the caches.
    pub cache: Option<PathBuf>,
    /// What hooks have said, and what has been read.
    pub notes: Notes,
    pub prices: Prices,
    /// In the order in which they are asked.
    collections: Vec<Box<dyn Collection>>,
    owners: Mutex<HashMap<Owner, Arc<OwnerState>>>,
}

impl Library {
    /// A library with no cache.
    pub fn new(catalog: Catalog, store: Store, focus: Focus, workspaces: Workspaces) -> Self {
        let (catalog, workspaces) = (Arc::new(catalog), Arc::new(workspaces));
        let collections: Vec<Box<dyn Collection>> = vec![
            Box::new(StoreCollection {
                store: store.clone(),
                workspaces: workspaces.clone(),
                catalog: catalog.clone(),
            }),
            Box::new(DemoCollection::new(workspaces.clone())),
            Box::new(FileCollection(catalog.clone())),
        ];
        let (places, cache, notes, prices, owners) = Default::default();
        Self {
            catalog,
            store,
            focus,
            workspaces,
            places,
            cache,
            notes,
            prices,
            collections,
            owners,
        }
    }

    pub fn find(
        self: &Arc<Self>,
        owner: &Owner,
        id: &SessionId,
        deadline: Deadline,
    ) -> Result<SessionHandle> {
        let found = self.find_known(owner, id, deadline);
        // Its address may be the first thing that the server is asked.
        let may_be_archived =
            found.as_ref().is_err_and(|it| *it == no_transcript()) && !is_stored_id(id);
        if may_be_archived && self.of(owner).refresh_stored(deadline).is_ok() {
            return self.find_known(owner, id, deadline);
        }
        found
    }

    fn find_known(
        &self,
        owner: &Owner,
        id: &SessionId,
        deadline: Deadline,
    ) -> Result<SessionHandle> {
        let mut collections = self.collections.iter();
        let found = collections.find_map(|it| it.find(owner, id, deadline).transpose());
        found.unwrap_or_else(|| Err(no_transcript()))
    }
}
