//! Searching every transcript, newest first, a bounded stretch for each request.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_cursor, bad_request},
    pattern::Pattern,
    sync::{CORES, lock},
    transcript::object_id,
};
use ringside_protocol::{
    ErrorCode, HistoryHit, HistoryQuery, HistoryResults, Query, Role, SearchQuery,
};

use crate::{
    digest::Edit,
    filters::Filters,
    find::{Frontier, HITS_PER_REQUEST, Search, Stretch, TIME_PER_REQUEST},
    grams::Needs,
    history::History,
    priority::Priority,
    session::{Sessions, Source},
    table::{Item, Rank, Wanted},
};

/// An outline of the hits has about a screen and a half of them.
const HITS_PER_OUTLINE: usize = 40;
/// Hits that are in hand are sent after this long, without waiting for more.
const TIME_WITH_HITS: Duration = Duration::from_millis(80);
/// Each may hold an object that is several megabytes long.
const THREADS: usize = 8;

/// One request's search.
struct HistorySearch<'a> {
    history: &'a History,
    sessions: &'a dyn Sessions,
    /// `None` asks for the edits of a file.
    pattern: Option<(Pattern, Needs)>,
    filters: Filters,
    per_session: Option<usize>,
    began: Instant,
}

/// What was found in one transcript.
struct Searched {
    item: Arc<Item>,
    stretch: Result<Stretch>,
    has_title_match: bool,
}

impl History {
    /// The next stretch of a search. `without` is a source that has failed.
    pub fn search(
        &self,
        sessions: &dyn Sessions,
        query: &HistoryQuery,
        without: Option<Source>,
    ) -> Result<HistoryResults> {
        let search = HistorySearch::new(self, sessions, query)?;
        self.note_search();
        let (after, within) = query.cursor.as_deref().map(parse_cursor).transpose()?.unzip();
        let admits = |item: &Item| Some(item.source) != without && search.may_admit(item);
        let wanted =
            Wanted { tier: None, signature: search.filters.signature(&[]), admits: &admits };
        // A transcript that is partly searched is finished, even if it has moved since.
        let begun = after.as_ref().and_then(|rank| self.table().get(&rank.2).cloned());
        let begun = begun.filter(|item| admits(item)).zip(within.flatten());
        let others = self.in_order(sessions, after.clone(), &wanted).map(|it| (it, Frontier::END));
        let (resumed, mut queue) = (
            after.filter(|_| begun.is_some()),
            begun.into_iter().chain(others).enumerate().peekable(),
        );
        let searched = search.run(&mut queue);
        search.gather(searched, resumed, queue.peek().is_some())
    }
}

/// A cursor is a place in the list, and perhaps one in the transcript there.
fn parse_cursor(cursor: &str) -> Result<(Rank, Option<Frontier>)> {
    let (rank, within) =
        cursor.split_once('~').map_or((cursor, None), |(rank, it)| (rank, Some(it)));
    let within = within.map(|it| Frontier::parse(it).ok_or_else(bad_cursor)).transpose()?;
    Ok((Rank::parse(rank).ok_or_else(bad_cursor)?, within))
}

impl<'a> HistorySearch<'a> {
    fn new(history: &'a History, sessions: &'a dyn Sessions, query: &HistoryQuery) -> Result<Self> {
        let Query { text: q, filters } = Query::parse(&query.q);
        let (filters, regex, match_case) = (Filters::new(&filters)?, query.regex, query.match_case);
        let compile = |q| -> Result<_> {
            let mut pattern =
                Pattern::new(&SearchQuery { q, regex, match_case, ..SearchQuery::default() })?;
            // Each core has a transcript of its own.
            pattern.threads = 1;
            let needs = Needs::of(&pattern.tree);
            Ok((pattern, needs))
        };
        let pattern =
            Some(q).filter(|q| !q.is_empty() || !filters.name_files()).map(compile).transpose()?;
        if query.per_session.is_some_and(|count| !(1..=HITS_PER_OUTLINE as u32).contains(&count)) {
            return Err(bad_request(format!(
                "perSession must lie between 1 and {HITS_PER_OUTLINE}."
            )));
        }
        let per_session = query.per_session.map(|count| count as usize);
        Ok(Self { history, sessions, pattern, filters, per_session, began: Instant::now() })
    }

    /// One that is not described yet may still pass.
    fn may_admit(&self, item: &Item) -> bool {
        let Some(description) = &item.description else { return true };
        description.is_searched
            && self.filters.admit_session(&description.summary, item.is_starred())
    }

    fn most_hits(&self) -> usize {
        if self.per_session.is_some() { HITS_PER_OUTLINE } else { HITS_PER_REQUEST }
    }

    /// Searches the first transcripts of the queue, which are numbered, and gives them in order.
    fn run(
        &self,
        queue: &mut (impl Iterator<Item = (usize, (Arc<Item>, Frontier))> + Send),
    ) -> Vec<Searched> {
        let (queue, hits) = (Mutex::new(queue), AtomicUsize::new(0));
        let is_over = || match hits.load(Relaxed) {
            0 => self.began.elapsed() > TIME_PER_REQUEST,
            hits => hits >= self.most_hits() || self.began.elapsed() > TIME_WITH_HITS,
        };
        let mut all = Priority::Search.run_on(THREADS.min(*CORES), || {
            let mut own = Vec::new();
            while let Some((number, (item, from))) = { lock(&queue).next() } {
                let searched = self.session(item, from);
                let count = match &searched.stretch {
                    Ok(Stretch { rest: Some(_), .. }) => self.most_hits(),
                    Ok(stretch) => stretch.hits.len().max(searched.has_title_match.into()),
                    Err(_) => 1,
                };
                hits.fetch_add(count, Relaxed);
                own.push((number, searched));
                if is_over() {
                    break;
                }
            }
            own
        });
        all.sort_unstable_by_key(|(number, _)| *number);
        all.into_iter().map(|(_, searched)| searched).collect()
    }

    fn session(&self, item: Arc<Item>, from: Frontier) -> Searched {
        let mut searched = self.unmarked(item, from);
        if let Ok(Stretch { hits, .. }) = &mut searched.stretch {
            self.history.undone.mark(self.sessions, &searched.item, hits);
        }
        searched
    }

    fn unmarked(&self, item: Arc<Item>, from: Frontier) -> Searched {
        let mut item = self.history.described(self.sessions, item);
        let until = self.began + TIME_PER_REQUEST;
        let nothing = |item, rest| Searched {
            item,
            stretch: Ok(Stretch { rest, ..Stretch::default() }),
            has_title_match: false,
        };
        if !self.may_admit(&item) {
            return nothing(item, None);
        }
        let mut edits = Vec::new();
        if self.filters.name_files() {
            item = self.history.digested(self.sessions, item, until);
            if item.whole_digest().is_none() {
                return nothing(item, Some(from));
            }
            let standing = self.history.undone.standing_edits(self.sessions, &item, &self.filters);
            edits.extend(standing.into_iter().map(|edit| hit_of_edit(&item, edit)));
            if edits.is_empty() {
                return nothing(item, None);
            }
        }
        let Some((pattern, needs)) = &self.pattern else {
            return Searched {
                stretch: Ok(Stretch { hits: edits, ..Stretch::default() }),
                ..nothing(item, None)
            };
        };
        let stretch = self.history.with_index(self.sessions, Some(&item), needs, true, |index| {
            let Some(from) = from.past_ruled_out(index, false) else {
                return Ok(Stretch::default());
            };
            let search = Search {
                session: &item.id,
                pattern,
                index,
                forward: false,
                wants: &|role, at| self.filters.admit_row(role, at),
                hits_per_row: self.per_session.map_or(usize::MAX, |_| 1),
                most_hits: self.per_session.unwrap_or(HITS_PER_REQUEST),
                until,
            };
            let mut stretch =
                search.run(&*self.sessions.open(&item.id, Deadline::start())?, from)?;
            stretch.rest.take_if(|_| Some(stretch.hits.len()) == self.per_session);
            Ok(stretch)
        });
        let has_title_match = self.per_session.is_some()
            && !self.filters.name_roles()
            && pattern.regex.is_match(item.title());
        Searched { item, stretch, has_title_match }
    }

    /// The answer, which ends within the first transcript that was not finished. `resumed` is the
    /// place that the first had when its search began.
    fn gather(
        &self,
        all: Vec<Searched>,
        mut resumed: Option<Rank>,
        has_more: bool,
    ) -> Result<HistoryResults> {
        let (mut results, mut all) = (HistoryResults::default(), all.into_iter().peekable());
        while let Some(Searched { item, stretch, has_title_match }) = all.next() {
            let (rank, stretch) = (
                resumed.take(),
                stretch.or_else(|error| match error.code {
                    ErrorCode::BadRequest => Err(error),
                    ErrorCode::NotFound => Ok(Stretch::default()),
                    _ => {
                        results
                            .problems
                            .push(format!("“{}” was not searched. {error}", item.title()));
                        Ok(Stretch::default())
                    }
                })?,
            );
            if has_title_match || !stretch.hits.is_empty() {
                results.sessions.push(self.history.present(self.sessions, &item));
                results.hits.extend(stretch.hits);
            }
            let is_full = results.hits.len() >= self.most_hits();
            let within = match (stretch.rest, all.peek()) {
                (Some(frontier), _) => format!("~{frontier}"),
                (None, Some(_)) if is_full => String::new(),
                (None, None) if has_more => String::new(),
                _ => continue,
            };
            let rank = rank.unwrap_or_else(|| item.rank());
            let progress = self.history.table().share_before(&rank);
            return Ok(HistoryResults {
                cursor: Some(format!("{rank}{within}")),
                progress,
                ..results
            });
        }
        Ok(HistoryResults { progress: 1.0, ..results })
    }
}

fn hit_of_edit(item: &Item, Edit { path, object, row }: &Edit) -> HistoryHit {
    HistoryHit {
        session_id: item.id.clone(),
        object_id: object_id(&item.id, object),
        row: *row,
        role: Role::ToolRun,
        at: None,
        undone: false,
        snippet: path.to_string(),
        mark_start: 0,
        mark_end: path.len() as u32,
        offset: 0,
        length: 0,
        position: None,
    }
}
