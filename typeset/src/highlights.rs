//! Syntax colours, asked of the server and kept for the listings seen last.

use std::{
    hash::BuildHasher,
    sync::{Arc, LazyLock},
};

use ringside_protocol::{HighlightRequest, TokenSpan, limits::HIGHLIGHT_BYTES};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Need, limits::HIGHLIGHTED_LISTINGS};

static NO_SPANS: LazyLock<Arc<[TokenSpan]>> = LazyLock::new(Arc::default);

/// Code in a named language, shared by the blocks that show it.
#[derive(Debug)]
pub struct Listing {
    request: HighlightRequest,
    key: u64,
}

impl Listing {
    pub fn new(language: &str, code: &str) -> Self {
        let text = code[..code.floor_char_boundary(HIGHLIGHT_BYTES)].to_owned();
        let request = HighlightRequest { language: language.to_owned(), text };
        Self { key: FxBuildHasher.hash_one(&request), request }
    }

    fn continues(&self, earlier: &Self) -> bool {
        self.request.language == earlier.request.language
            && self.request.text.starts_with(&earlier.request.text)
    }
}

struct CachedColors {
    listing: Arc<Listing>,
    /// Until the answer comes, those of a shorter version of a streaming listing.
    spans: Arc<[TokenSpan]>,
    state: ColorState,
    used: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum ColorState {
    Unasked,
    Asked,
    Answered,
}

#[derive(Default)]
pub struct HighlightCache {
    entries: FxHashMap<u64, CachedColors>,
    pub is_hurried: bool,
    pub has_deferred: bool,
}

impl HighlightCache {
    /// The best colours known for `listing`. Asks for better ones if there could be any.
    pub fn spans(
        &mut self,
        listing: &Arc<Listing>,
        frame: u64,
        needs: &mut Vec<Need>,
    ) -> Arc<[TokenSpan]> {
        let state = self.entries.get(&listing.key).map(|entry| entry.state);
        let is_unasked = matches!(state, None | Some(ColorState::Unasked));
        self.has_deferred |= is_unasked && self.is_hurried;
        // A streaming listing has one request in flight, however fast it grows.
        let ask = !self.is_hurried
            && is_unasked
            && !self.beginnings(listing).any(|entry| entry.state == ColorState::Asked);
        if state.is_none() && !self.is_hurried {
            self.insert(listing, frame);
        }
        let Some(entry) = self.entries.get_mut(&listing.key) else { return NO_SPANS.clone() };
        entry.used = frame;
        if ask {
            entry.state = ColorState::Asked;
            needs.push(Need::Highlight(listing.request.clone()));
        }
        entry.spans.clone()
    }

    pub fn answer(&mut self, request: &HighlightRequest, spans: Arc<[TokenSpan]>) {
        let answered = Listing::new(&request.language, &request.text);
        for entry in self.entries.values_mut() {
            if entry.state != ColorState::Answered && entry.listing.continues(&answered) {
                entry.spans = spans.clone();
            }
            if entry.listing.key == answered.key {
                entry.state = ColorState::Answered;
            }
        }
    }

    fn beginnings(&self, listing: &Listing) -> impl Iterator<Item = &CachedColors> {
        self.entries.values().filter(|entry| listing.continues(&entry.listing))
    }

    fn insert(&mut self, listing: &Arc<Listing>, frame: u64) {
        let longest = self.beginnings(listing).max_by_key(|entry| entry.listing.request.text.len());
        let spans = longest.map_or(&*NO_SPANS, |entry| &entry.spans).clone();
        if self.entries.len() >= HIGHLIGHTED_LISTINGS {
            let idle = self.entries.values().filter(|entry| entry.used + 1 < frame);
            let stalest = idle.min_by_key(|entry| (entry.state != ColorState::Unasked, entry.used));
            if let Some(key) = stalest.map(|entry| entry.listing.key) {
                self.entries.remove(&key);
            }
        }
        let entry = CachedColors {
            listing: listing.clone(),
            spans,
            state: ColorState::Unasked,
            used: frame,
        };
        self.entries.insert(listing.key, entry);
    }
}

/// The span that holds a byte of the listing, if one does.
pub fn span_at(spans: &[TokenSpan], byte: u32) -> Option<&TokenSpan> {
    let holds = |span: &&TokenSpan| span.0 <= byte;
    spans.get(spans.partition_point(|span| span.1 <= byte)).filter(holds)
}
