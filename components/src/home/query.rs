//! What Home is asked.

use ringside_protocol::{Filter, FilterName, Query};

/// The field's text, and all that was picked beside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HomeQuery {
    /// As typed, perhaps with filters of its own.
    pub text: String,
    /// At most one of each kind.
    pub picked: Vec<Filter>,
    /// Whether the text is a regular expression.
    pub regex: bool,
    /// Whether case matters.
    pub match_case: bool,
    /// Whether bookmarks are asked for, in place of transcripts.
    pub bookmarks: bool,
}

/// What answers a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HomeContent {
    /// Transcripts, by day.
    #[default]
    Sessions,
    /// Hits, under their transcripts.
    Hits,
    /// Bookmarks, under their transcripts.
    Bookmarks,
}

impl HomeQuery {
    /// What answers it.
    pub fn content(&self) -> HomeContent {
        let Query { text, filters } = Query::parse(&self.text);
        let names_file = filters.iter().any(|filter| filter.name == FilterName::File);
        match (self.bookmarks, names_file || !text.trim().is_empty()) {
            (true, _) => HomeContent::Bookmarks,
            (false, true) => HomeContent::Hits,
            (false, false) => HomeContent::Sessions,
        }
    }

    /// The query as the server reads it.
    pub fn spelled(&self) -> String {
        // Only a hit has a speaker.
        let has_hits = self.content() == HomeContent::Hits;
        let picked = self.picked.iter().filter(|it| has_hits || it.name != FilterName::Role);
        picked.map(|filter| format!("{filter} ")).chain([self.text.clone()]).collect()
    }

    /// The picked filter of a kind.
    pub fn picked(&self, kind: FilterName) -> Option<&Filter> {
        self.picked.iter().find(|filter| are_alike(filter.name, kind))
    }

    /// Drops the picked filter of a kind.
    pub fn unpick(&mut self, kind: FilterName) {
        self.picked.retain(|filter| !are_alike(filter.name, kind));
    }
}

/// Both ends of a period are picked in one place.
fn are_alike(a: FilterName, b: FilterName) -> bool {
    let is_date = |name| matches!(name, FilterName::Since | FilterName::Until);
    a == b || (is_date(a) && is_date(b))
}
