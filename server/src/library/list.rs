//! The list: the candidates of all collections in one order, a page at a time.

use std::cmp::Reverse;

use ringside_model::error::{Result, bad_request};
use ringside_protocol::{SessionId, SessionList, limits::SESSIONS_PER_PAGE};

use super::collection::{Candidate, Detail, Examined, problem_entry};

/// Files looked into for one page of the list.
const EXAMINED_PER_PAGE: usize = 5 * SESSIONS_PER_PAGE;

/// Starts a cursor once a page has named the store's failure, so that no later page repeats it.
const STORE_FAILED: &str = "x";

/// A place in the list: what is in focus first, then the newest, then by id.
type Rank = (Reverse<u8>, Reverse<i64>, SessionId);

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
    let rank = |it: Candidate| ((Reverse(it.tier as u8), Reverse(it.updated_at), it.id), it.detail);
    let mut ranked: Vec<(Rank, _)> = candidates.into_iter().map(rank).collect();
    ranked.retain(|(rank, _)| after.as_ref().is_none_or(|after| rank > after));
    ranked.sort_by(|a, b| a.0.cmp(&b.0));

    let mut list = SessionList::default();
    let (mut ranked, mut examined) = (ranked.into_iter(), 0);
    while let Some((rank, detail)) = ranked.next() {
        let entry = match detail {
            Detail::Known(summary) => {
                Some(Examined { summary: *summary, file_name: String::new() })
            }
            Detail::Unread(examine) => {
                examined += 1;
                examine()
            }
        };
        list.sessions.extend(entry.filter(|it| matches(it, filter)).map(|it| it.summary));
        // Without a filter, a page goes on until it has something to open.
        let may_stop = !filter.is_empty() || !list.sessions.is_empty();
        if list.sessions.len() == room || (examined >= EXAMINED_PER_PAGE && may_stop) {
            let (Reverse(tier), Reverse(updated_at), id) = rank;
            list.cursor = (ranked.len() > 0).then(|| format!("{tier}.{updated_at}.{id}"));
            break;
        }
    }
    list
}

fn matches(Examined { summary, file_name }: &Examined, filter: &str) -> bool {
    let project = summary.project.as_deref().unwrap_or_default();
    let words = format!("{} {project} {file_name}", summary.title).to_lowercase();
    filter.split_whitespace().all(|word| words.contains(word))
}

fn parse_rank(cursor: &str) -> Result<Rank> {
    let parse = || {
        let (tier, rest) = cursor.split_once('.')?;
        let (updated_at, id) = rest.split_once('.')?;
        Some((Reverse(tier.parse().ok()?), Reverse(updated_at.parse().ok()?), id.into()))
    };
    parse().ok_or_else(|| bad_request("The cursor is not valid."))
}
