//! The list, a page at a time.

use std::{cmp::Reverse, iter::successors, time::Instant};

use ringside_model::error::{Result, bad_cursor, bad_request};
use ringside_protocol::{
    AttentionListing, Query, SessionId, SessionList, SessionSummary, limits::SESSIONS_PER_PAGE,
};

use crate::{
    filters::Filters,
    find::TIME_PER_REQUEST,
    history::History,
    session::{Sessions, Source, Tier},
    table::{Item, Rank, STAR, Signature, Wanted},
};

/// Files looked into for one page of the list.
pub(crate) const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

/// What a page of the list is asked for.
pub struct Listing<'a> {
    /// Words and filters.
    pub query: &'a str,
    /// Where the page before it ended.
    pub cursor: Option<&'a str>,
    /// The most entries that it may have.
    pub room: usize,
    /// A source that has failed, so that nothing of it should show.
    pub without: Option<Source>,
    /// Whether to set apart the sessions that call for attention.
    pub attention: Option<AttentionListing>,
}

/// Words that must all occur, in any case, and the filters that came with them.
pub struct WordFilter {
    words: Vec<String>,
    filters: Filters,
}

impl WordFilter {
    /// Takes a query apart, or says what is wrong with its filters.
    pub fn new(query: &str) -> Result<Self> {
        let Query { text, filters } = Query::parse(query);
        let words = text.to_lowercase().split_whitespace().map(Into::into).collect();
        let filters = Filters::new(&filters)?;
        if filters.name_roles() {
            return Err(bad_request("The filter role: needs some words to search for."));
        }
        Ok(Self { words, filters })
    }

    /// Whether a transcript passes the filters, and `text` has all the words.
    pub fn admits(&self, summary: &SessionSummary, text: &str) -> bool {
        self.filters.admit_session(summary, summary.starred) && self.is_in(&text.to_lowercase())
    }

    fn is_in(&self, lower_case: &str) -> bool {
        self.words.iter().all(|word| lower_case.contains(word))
    }

    /// One that is not described yet may still pass.
    fn may_admit(&self, item: &Item) -> bool {
        let Some(description) = &item.description else { return true };
        // A subagent's edits are its own, so it shows for them.
        (description.is_listed || (description.is_searched && self.filters.name_files()))
            && self.filters.admit_session(&description.summary, item.is_starred())
            && (self.words.is_empty() || self.is_in(&item.words()))
    }
}

impl Filters {
    /// What the signature of a transcript that passes has, beside these words.
    pub(crate) fn signature(&self, words: &[String]) -> Signature {
        let words = words.iter().map(String::as_str).chain(self.needed_names());
        Signature::of(words.chain(self.only_starred.then_some(STAR)))
    }
}

impl History {
    /// Whether some transcript is in this tier.
    pub fn has_tier(&self, tier: Tier) -> bool {
        self.table().has_tier(tier)
    }

    /// One page of the list.
    pub fn list(&self, sessions: &dyn Sessions, listing: &Listing) -> Result<SessionList> {
        let filter = WordFilter::new(listing.query)?;
        // Which files a session edited is known only once all of it has been read.
        let Some(wanted) = listing.attention.filter(|_| !filter.filters.name_files()) else {
            return self.page(sessions, listing, &filter);
        };
        let is_admitted = |summary: &&SessionSummary| {
            let item = self.table().get(&summary.id).cloned();
            item.is_some_and(|it| {
                Some(it.source) != listing.without
                    && filter.may_admit(&self.described(sessions, it))
            })
        };
        let urgent: Vec<_> = self.attention(sessions).iter().filter(is_admitted).cloned().collect();
        let mut list = match wanted {
            AttentionListing::First => self.page(sessions, listing, &filter)?,
            AttentionListing::Only => SessionList::default(),
        };
        let is_set_apart = |it: &SessionSummary| {
            let id = it.parent.as_ref().filter(|_| it.subagent).unwrap_or(&it.id);
            urgent.iter().any(|urgent| urgent.id == *id)
        };
        list.sessions.retain(|it| !is_set_apart(it));
        // One that has just changed must not be shown at the top by its own word.
        list.sessions.iter_mut().for_each(|it| it.attention = false);
        list.sessions.splice(..0, urgent.into_iter().filter(|_| listing.cursor.is_none()));
        Ok(list)
    }

    fn page(
        &self,
        sessions: &dyn Sessions,
        listing: &Listing,
        filter: &WordFilter,
    ) -> Result<SessionList> {
        let start = listing.cursor.map(|it| parse_cursor(it).ok_or_else(bad_cursor)).transpose()?;
        let admits = |item: &Item| Some(item.source) != listing.without && filter.may_admit(item);
        let signature = filter.filters.signature(&filter.words);
        let tiers = TIERS.map(|tier| Wanted { tier: Some(tier), signature, admits: &admits });
        let in_tier = |wanted| {
            let &Wanted { tier: Some(tier), .. } = wanted else { return None };
            let after =
                start.as_ref().filter(|(start, _)| *start == tier).map(|(_, rank)| rank.clone());
            let is_ahead = start.as_ref().is_none_or(|(start, _)| tier <= *start);
            (is_ahead && self.has_tier(tier)).then(|| self.in_order(sessions, after, wanted))
        };
        let until = Instant::now() + TIME_PER_REQUEST;
        let (mut page, mut examined, mut last) = (Vec::new(), 0, listing.cursor.map(String::from));
        for item in tiers.iter().filter_map(in_tier).flatten() {
            // Without a filter, a page goes on until it has something to open.
            let may_stop = !listing.query.trim().is_empty() || !page.is_empty();
            if page.len() == listing.room || (examined >= EXAMINED_PER_PAGE && may_stop) {
                return Ok(finish(page, last));
            }
            examined += usize::from(item.description.is_none());
            let mut item = self.described(sessions, item);
            let mut is_admitted = filter.may_admit(&item);
            if is_admitted && filter.filters.name_files() {
                item = self.digested(sessions, item, until);
                if item.whole_digest().is_none() {
                    return Ok(finish(page, last.or_else(|| Some(FIRST.into()))));
                }
                is_admitted =
                    !self.undone.standing_edits(sessions, &item, &filter.filters).is_empty();
                examined += if Instant::now() > until { EXAMINED_PER_PAGE } else { 0 };
            }
            page.extend(is_admitted.then(|| (item.tier, self.present(sessions, &item))));
            last = Some(cursor_after(&item));
        }
        Ok(finish(page, None))
    }
}

const TIERS: [Tier; 3] = [Tier::Steered, Tier::InFocus, Tier::Other];
/// The cursor before every transcript.
const FIRST: &str = "2.9223372036854775807.0.";

fn cursor_after(item: &Item) -> String {
    format!("{}.{}", item.tier as u8, item.rank())
}

fn parse_cursor(cursor: &str) -> Option<(Tier, Rank)> {
    let (tier, rank) = cursor.split_once('.')?;
    let tier = TIERS.into_iter().find(|&it| tier.parse() == Ok(it as u8))?;
    Some((tier, Rank::parse(rank)?))
}

fn finish(mut page: Vec<(Tier, SessionSummary)>, cursor: Option<String>) -> SessionList {
    // A record may be dated later than its file.
    page.sort_by_key(|(tier, summary)| Reverse((*tier, summary.updated_at)));
    let sessions = under_parents(page.into_iter().map(|(_, summary)| summary).collect());
    SessionList { sessions, cursor, home: false }
}

/// Moves each subagent to just after its parent, if that is on the page.
fn under_parents(page: Vec<SessionSummary>) -> Vec<SessionSummary> {
    let index_of = |id: &SessionId| page.iter().position(|it| it.id == *id);
    let parent =
        |&index: &usize| index_of(page[index].parent.as_ref().filter(|_| page[index].subagent)?);
    let path = |index| {
        // Parents may lead in a circle.
        let mut path: Vec<_> = successors(Some(index), parent).take(page.len()).collect();
        path.reverse();
        path
    };
    let mut order: Vec<_> = (0..page.len()).collect();
    order.sort_by_cached_key(|&index| path(index));
    order.into_iter().map(|index| page[index].clone()).collect()
}
