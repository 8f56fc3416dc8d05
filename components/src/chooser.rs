//! A dialog that offers one of many things.

use crate::{action::Action, scroll::ScrollKey};

/// What the dialog offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Chooser {
    /// Its heading.
    pub title: String,
    /// The text of its filter.
    pub filter: String,
    /// All that can be chosen.
    pub alternatives: Vec<Alternative>,
}

/// One thing that can be chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    /// Its name.
    pub label: String,
    /// A line about it.
    pub detail: String,
    /// Whether it is the one in force.
    pub is_current: bool,
    /// What choosing it does.
    pub action: Action,
}

impl Chooser {
    /// The name under which its list scrolls.
    pub const SCROLL: ScrollKey = ScrollKey("alternatives");

    /// One with an empty filter.
    pub fn new(
        title: impl Into<String>,
        alternatives: impl IntoIterator<Item = Alternative>,
    ) -> Self {
        Self {
            title: title.into(),
            filter: String::new(),
            alternatives: alternatives.into_iter().collect(),
        }
    }

    /// Those that have every word of the filter.
    pub fn shown(&self) -> Vec<&Alternative> {
        let filter = self.filter.to_lowercase();
        let has_words = |it: &&Alternative| {
            let words = format!("{} {}", it.label, it.detail).to_lowercase();
            filter.split_whitespace().all(|word| words.contains(word))
        };
        self.alternatives.iter().filter(has_words).collect()
    }
}
