//! Every transcript that the server knows, behind one list and one way to find them.
//!
//! Nothing here is reached without naming an owner, and what is another's is not found.

mod background;
mod collection;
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
use ringside_store::{Owner, Store};

pub use self::{
    background::keep_digesting,
    collection::{ChangeMark, Focus, KnownSession, SessionHandle, problem_entry},
    demo::is_demo,
    owned::OwnLibrary,
};
use self::{
    collection::Collection, demo::DemoCollection, files::FileCollection, owned::OwnerState,
    store::StoreCollection,
};
use crate::workspace::Workspaces;

pub struct Library {
    pub catalog: Arc<Catalog>,
    pub store: Store,
    pub focus: Focus,
    pub workspaces: Arc<Workspaces>,
    /// Where logs were looked for, whether or not it exists.
    pub places: Vec<PathBuf>,
    /// The folder of the caches.
    pub cache: Option<PathBuf>,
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
        let (places, cache, prices, owners) = Default::default();
        Self { catalog, store, focus, workspaces, places, cache, prices, collections, owners }
    }

    pub fn find(&self, owner: &Owner, id: &SessionId, deadline: Deadline) -> Result<SessionHandle> {
        let mut collections = self.collections.iter();
        let found = collections.find_map(|it| it.find(owner, id, deadline).transpose());
        found.unwrap_or_else(|| Err(no_transcript()))
    }
}
