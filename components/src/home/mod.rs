//! Home: the screen that lists and searches all transcripts.

mod item;
mod query;

use std::time::Duration;

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{Filter, FilterName, Overview, Project};

pub use self::{
    item::{Coverage, HITS_PER_SESSION, HomeItem, Link},
    query::{HomeContent, HomeQuery},
};
use crate::{
    paged::{Batch, Listed, Paged},
    route::Route,
    scroll::ScrollKey,
};

/// What Home holds. It stays while a transcript is read, for the reader to come back to.
#[derive(Resource, Default)]
pub struct Home {
    /// What is asked.
    pub query: HomeQuery,
    /// What answers it, or for a moment the query before.
    pub list: Paged<HomeItem, Coverage>,
    /// What kind of answer that is.
    pub content: HomeContent,
    /// When the query is sent, unless the reader types on.
    pub due_at: Duration,
    /// The item that the arrow keys have led to.
    pub selected: Option<Link>,
    /// Whether Enter came before there was anything to open.
    pub opens_first: bool,
    /// The first of the things that the search has had to leave out.
    pub problem: Option<String>,
}

impl Home {
    /// The name of its list's place in [`Scrolls`](crate::scroll::Scrolls).
    pub const SCROLL: ScrollKey = ScrollKey("results");

    /// The index of the item that Enter opens.
    pub fn selection(&self) -> Option<usize> {
        let items = &self.list.items;
        // A transcript's first hit serves better than its end.
        let first = usize::from(items.get(1).is_some_and(|item| item.session().is_none()));
        let selected = self.selected.as_ref().and_then(|link| self.list.position(link));
        selected.or((!items.is_empty()).then_some(first))
    }
}

/// Where the reader is with respect to Home. Opening a transcript resets it.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub enum HomeVisit {
    /// Elsewhere.
    #[default]
    Away,
    /// On Home, with the place that Escape returns to.
    Here(Option<Route>),
    /// On the screen of usage, which Home leads to.
    Usage,
    /// In a transcript that one of Home's results led to.
    InResult,
}

impl HomeVisit {
    /// Whether Home or its screen of usage is shown, and so no transcript.
    pub fn is_here(&self) -> bool {
        matches!(self, Self::Here(_) | Self::Usage)
    }

    /// Whether Home's own list is shown.
    pub fn shows_list(&self) -> bool {
        matches!(self, Self::Here(_))
    }
}

/// The projects, the one that was last worked on first.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Projects(pub Paged<Project, Overview>);

impl Projects {
    /// The name of their place in [`Scrolls`](crate::scroll::Scrolls).
    pub const SCROLL: ScrollKey = ScrollKey("projects");
}

impl From<Overview> for Batch<Project, Overview> {
    fn from(mut about: Overview) -> Self {
        Self { items: std::mem::take(&mut about.projects), cursor: about.cursor.take(), about }
    }
}

impl Listed for Project {
    type Key = String;

    fn key(&self) -> String {
        self.folder.clone()
    }
}

/// What can be done on Home, or to get there.
#[derive(Clone, Debug, PartialEq)]
pub enum HomeAction {
    /// Show it with nothing asked.
    Show,
    /// Show it as it was left, with the caret in its field.
    Search,
    /// Go back from a result.
    Return,
    /// Keep to a filter, in place of any picked one of its kind.
    Pick(Filter),
    /// Drop the picked filter of a kind.
    Unpick(FilterName),
    /// Start a filter in the field, for the reader to finish.
    Type(FilterName),
    /// Add a character that was typed beside the field.
    Append(char),
    /// Switch between text and regular expressions.
    ToggleRegex,
    /// Switch whether case matters.
    ToggleCase,
    /// Switch between transcripts and bookmarks.
    ToggleBookmarks,
    /// Open the selected item.
    Choose,
    /// Open an item.
    Open(Link),
    /// Let the reader choose files to import.
    ChooseFiles,
}
