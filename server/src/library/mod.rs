//! Every transcript that the server knows, behind one list and one way to find them.
//!
//! Nothing here is reached without naming an owner, and what is another's is not found.

mod collection;
mod demo;
mod files;
mod list;
mod store;

use std::sync::Arc;

use ringside_model::{
    deadline::Deadline,
    error::{Result, no_transcript},
};
use ringside_protocol::{SessionId, SessionList, SessionsQuery};
use ringside_sources::catalog::Catalog;
use ringside_store::{Owner, Store};

use self::{
    collection::{Candidate, Collection, ListRequest},
    demo::DemoCollection,
    files::FileCollection,
    list::ListCursor,
    store::StoreCollection,
};
pub use self::{
    collection::{ChangeMark, Focus, KnownSession, SessionHandle, problem_entry},
    demo::is_demo,
};
use crate::workspace::Workspaces;

pub struct Library {
    pub catalog: Arc<Catalog>,
    pub store: Store,
    pub focus: Focus,
    pub workspaces: Arc<Workspaces>,
    /// In the order in which they are asked.
    collections: Vec<Box<dyn Collection>>,
}

impl Library {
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
        Self { catalog, store, focus, workspaces, collections }
    }

    pub fn find(&self, owner: &Owner, id: &SessionId, deadline: Deadline) -> Result<SessionHandle> {
        let mut collections = self.collections.iter();
        let found = collections.find_map(|it| it.find(owner, id, deadline).transpose());
        found.unwrap_or_else(|| Err(no_transcript()))
    }

    /// The part of the list that may hang or fail.
    pub fn list_stored(&self, owner: &Owner, deadline: Deadline) -> Result<Vec<Candidate>> {
        let request =
            ListRequest { owner, focus: &self.focus, is_first_page: true, earlier: &[], deadline };
        self.gather(true, &request, Vec::new())
    }

    /// A page of the list. It never asks the store: `stored` is what came of [`Self::list_stored`].
    pub fn list(
        &self,
        owner: &Owner,
        query: &SessionsQuery,
        stored: Result<Vec<Candidate>>,
    ) -> Result<SessionList> {
        let cursor = ListCursor::parse(query.cursor.as_deref())?;
        // Files can be read in place without the store, so its failure is only an entry.
        let (stored, failure) = match stored {
            Ok(stored) => (stored, None),
            Err(error) if *owner != Owner::Local => return Err(error),
            Err(error) => (Vec::new(), Some(error.message)),
        };
        let (focus, is_first_page) = (&self.focus, query.cursor.is_none());
        let request =
            ListRequest { owner, focus, is_first_page, earlier: &[], deadline: Deadline::start() };
        let candidates = self.gather(false, &request, stored)?;
        Ok(cursor.page(candidates, query.q.as_deref().unwrap_or_default(), failure))
    }

    /// Adds the candidates of the remote collections to `all`, or those of the others.
    fn gather(
        &self,
        remote: bool,
        request: &ListRequest,
        mut all: Vec<Candidate>,
    ) -> Result<Vec<Candidate>> {
        for collection in self.collections.iter().filter(|it| it.is_remote() == remote) {
            let offered = collection.candidates(&ListRequest { earlier: &all, ..*request })?;
            all.extend(offered);
        }
        Ok(all)
    }
}
