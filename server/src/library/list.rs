//! The list: the candidates of all collections in one order, a page at a time.

use std::{cmp::Reverse, collections::BTreeMap, iter::successors};

use ringside_model::error::{Result, bad_request};
use ringside_protocol::{SessionId, SessionList, SessionSummary, limits::SESSIONS_PER_PAGE};

use super::collection::{Candidate, Detail, Examined, problem_entry};

/// Files looked into for one page of the list.
const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

/// Starts a cursor once a page has named the store's failure, so that no later page repeats it.
const STORE_FAILED: &str = "x";

/// A place in the list: what is in focus first, then the newest by its records and by its file, then by id.
type Rank = (Reverse<u8>, Reverse<i64>, Reverse<i64>, SessionId);

/// Where a page starts.
pub struct ListCursor {
    after: Option<Rank>,
    has_named_failure: bool,
}

impl ListCursor {
    pub fn parse(cursor: Option<&str>) -> Result<Self> {
        let after_failure = cursor.and_then(|cursor| cursor.strip_prefix(STORE_FAILED));
        let after = after_failure.or(cursor).map(parse_rank).transpose()?;
        Ok(Self { after, has_named_failure: after_failure.is_some() })
    }

    /// No filter hides the store's `failure`: the missing transcripts might have matched.
    pub fn page(
        self,
        candidates: Vec<Candidate>,
        filter: &str,
        failure: Option<String>,
    ) -> SessionList {
        let failure = failure.filter(|_| !self.has_named_failure);
        let room = SESSIONS_PER_PAGE - usize::from(failure.is_some());
        let mut list = fill(candidates, self.after, &filter.to_lowercase(), room);
        if failure.is_some() || self.has_named_failure {
            list.cursor = list.cursor.map(|cursor| format!("{STORE_FAILED}{cursor}"));
        }
        let title = "Stored transcripts";
        list.sessions.extend(failure.map(|it| problem_entry("store".into(), title.into(), it)));
        list
    }
}

fn fill(candidates: Vec<Candidate>, after: Option<Rank>, filter: &str, room: usize) -> SessionList {
    let mut ranked = in_order(candidates)
        .filter(|(rank, _)| after.as_ref().is_none_or(|after| rank > after))
        .peekable();
    let (mut page, mut examined, mut cursor) = (Vec::new(), 0, None);
    while let Some(((Reverse(tier), Reverse(date), Reverse(changed), id), detail)) = ranked.next() {
        let entry = match detail {
            Detail::Known(summary) => {
                Some(Examined { summary: *summary, file_name: String::new() })
            }
            Detail::Unread(examine) => {
                examined += 1;
                examine()
            }
        };
        page.extend(entry.filter(|it| matches(it, filter)).map(|it| (tier, it.summary)));
        // Without a filter, a page goes on until it has something to open.
        let may_stop = !filter.is_empty() || !page.is_empty();
        if page.len() == room || (examined >= EXAMINED_PER_PAGE && may_stop) {
            cursor = ranked.peek().map(|_| format!("{tier}.{date}.{changed}.{id}"));
            break;
        }
    }
    // A record may be dated later than its file.
    page.sort_by_key(|(tier, summary)| Reverse((*tier, summary.updated_at)));
    SessionList { sessions: under_parents(page.into_iter().map(|(_, it)| it).collect()), cursor }
}

/// A candidate's date is read when it would be next by its file's, so most are never read.
fn in_order(candidates: Vec<Candidate>) -> impl Iterator<Item = (Rank, Detail)> {
    let ranked = |it: Candidate| {
        (
            (Reverse(it.tier as u8), Reverse(it.updated_at), Reverse(it.updated_at), it.id),
            (it.read_date, it.detail),
        )
    };
    let mut waiting: BTreeMap<Rank, _> = candidates.into_iter().map(ranked).collect();
    std::iter::from_fn(move || {
        loop {
            let (mut rank, (read_date, detail)) = waiting.pop_first()?;
            let Some(read_date) = read_date else { return Some((rank, detail)) };
            rank.1 = rank.1.max(Reverse(read_date()));
            waiting.insert(rank, (None, detail));
        }
    })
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

fn matches(Examined { summary, file_name }: &Examined, filter: &str) -> bool {
    let project = summary.project.as_deref().unwrap_or_default();
    let words = format!("{} {project} {file_name}", summary.title).to_lowercase();
    filter.split_whitespace().all(|word| words.contains(word))
}

fn parse_rank(cursor: &str) -> Result<Rank> {
    let parse = || {
        let [tier, date, changed, id] = cursor.splitn(4, '.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let time = |text: &str| text.parse().ok().map(Reverse);
        Some((Reverse(tier.parse().ok()?), time(date)?, time(changed)?, id.into()))
    };
    parse().ok_or_else(|| bad_request("The cursor is not valid."))
}
