//! Which screen is shown, as the fragment of the page's address spells it.

use bevy::prelude::Resource;
use ringside_protocol::{ObjectId, Query, RawRow, SessionId};
use ringside_typeset::Spot;
use serde::{Deserialize, Serialize};

use crate::{home::HomeQuery, usage::UsageView};

/// A screen and a place in it. Addresses are saved and shared, so their spelling never changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// What is shown, else what the server starts with: at a line, or else at its end.
    Current(Option<TopLine>),
    /// One transcript: at a line, or else at its end.
    Transcript(SessionId, Option<TopLine>),
    /// Home, with what it is asked.
    Home(HomeQuery),
    /// The screen of usage, likewise.
    Usage(UsageView),
}

/// The line of a transcript that an address puts at the top of the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct TopLine {
    /// Its object.
    pub object: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// Its place in the row's text.
    pub spot: Spot,
    /// CSS pixels from the viewport's top to the line's.
    pub y: f32,
}

/// Counts the jumps that the browser's Back button should undo.
#[derive(Resource, Default)]
pub struct Jumps(pub u32);

/// The parameters of a fragment, in the order in which they are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Fragment {
    session: Option<SessionId>,
    object: Option<ObjectId>,
    row: Option<RawRow>,
    section: Option<u32>,
    offset: Option<u32>,
    y: Option<f32>,
}

/// The parameters of a fragment that names Home.
#[derive(Serialize, Deserialize)]
struct HomeFragment {
    home: String,
    filters: Option<String>,
    regex: Option<bool>,
    case: Option<bool>,
    bookmarks: Option<bool>,
}

impl From<HomeFragment> for HomeQuery {
    fn from(HomeFragment { home, filters, regex, case, bookmarks }: HomeFragment) -> Self {
        let picked = Query::parse(&filters.unwrap_or_default()).filters;
        let [regex, match_case, bookmarks] = [regex, case, bookmarks].map(|it| it == Some(true));
        Self { text: home, picked, regex, match_case, bookmarks }
    }
}

impl From<&HomeQuery> for HomeFragment {
    fn from(query: &HomeQuery) -> Self {
        let filters =
            query.picked.iter().map(ToString::to_string).reduce(|all, it| all + " " + &it);
        let [regex, case, bookmarks] =
            [query.regex, query.match_case, query.bookmarks].map(|it| it.then_some(true));
        Self { home: query.text.clone(), filters, regex, case, bookmarks }
    }
}

impl Route {
    /// Reads a fragment, with or without its `#`. One that makes no sense names nothing.
    pub fn from_fragment(fragment: &str) -> Self {
        let fragment = fragment.trim_start_matches('#');
        if let Ok(home) = serde_urlencoded::from_str::<HomeFragment>(fragment) {
            return Self::Home(home.into());
        } else if let Ok(view) = serde_urlencoded::from_str(fragment) {
            return Self::Usage(view);
        }
        let Fragment { session, object, row, section, offset, y } =
            serde_urlencoded::from_str(fragment).unwrap_or_default();
        let line = object.map(|object| TopLine {
            object,
            row: row.unwrap_or_default(),
            spot: Spot { section: section.unwrap_or(0), offset: offset.unwrap_or(0) },
            y: y.unwrap_or(0.0),
        });
        match session {
            Some(session) => Self::Transcript(session, line),
            None => Self::Current(line),
        }
    }

    /// The fragment that leads here, without its `#`.
    pub fn to_fragment(&self) -> String {
        // Strings and numbers always have a spelling.
        if let Self::Home(query) = self {
            return serde_urlencoded::to_string(HomeFragment::from(query)).unwrap_or_default();
        } else if let Self::Usage(view) = self {
            return serde_urlencoded::to_string(view).unwrap_or_default();
        }
        let line = self.line();
        let fragment = Fragment {
            session: self.session().cloned(),
            object: line.map(|line| line.object.clone()),
            row: line.map(|line| line.row),
            section: line.map(|line| line.spot.section),
            offset: line.map(|line| line.spot.offset),
            y: line.map(|line| line.y),
        };
        serde_urlencoded::to_string(fragment).unwrap_or_default()
    }

    /// The transcript that it names.
    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Current(_) | Self::Home(_) | Self::Usage(_) => None,
            Self::Transcript(session, _) => Some(session),
        }
    }

    /// The line that it names.
    pub fn line(&self) -> Option<&TopLine> {
        match self {
            Self::Current(line) | Self::Transcript(_, line) => line.as_ref(),
            Self::Home(_) | Self::Usage(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_addresses_keep_their_spelling() {
        for saved in [
            "",
            "session=a%2Fb",
            "session=a&object=3&row=7&section=1&offset=20&y=-4.5",
            "home=",
            "home=a+%26&filters=agent%3A%22codex%22+since%3A%227d%22&regex=true&case=true&bookmarks=true",
        ] {
            assert_eq!(Route::from_fragment(&format!("#{saved}")).to_fragment(), saved);
        }
    }

    #[test]
    fn any_address_is_settled_by_one_reading() {
        let words = "session object row section offset y home usage filters regex case bookmarks by \
            true 0 7 -4.5 1e99 NaN %22 %FF %26 + agent: since:7d é";
        let words: Vec<_> = words.split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut word = || *random.choice(&words).unwrap();
            let pairs = [(); 5].map(|()| format!("{}={}{}", word(), word(), word()));
            let fragment = format!("#{}", pairs[..random.usize(1..6)].join("&"));
            let settled = Route::from_fragment(&fragment).to_fragment();
            assert_eq!(Route::from_fragment(&settled).to_fragment(), settled, "{fragment}");
        }
    }

    #[test]
    fn nonsense_names_nothing() {
        assert_eq!(Route::from_fragment("#session=a&row=many"), Route::Current(None));
    }
}
