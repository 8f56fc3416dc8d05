//! What each session used of each model on each day. Every table of usage is made from that.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use ringside_model::{
    error::Result,
    hash::fingerprint,
    sync::{CORES, lock},
};
use ringside_protocol::{ErrorCode, SessionId, SessionSummary, Spend};

use super::{Tally, UsageRequest, ledger::Ledger};
use crate::{history::History, priority::Priority, session::Sessions, table::Item};

/// Each may hold an object that is several megabytes long.
const THREADS: usize = 8;
/// More steps than this from a session to its first ancestor would be a circle.
const GENERATIONS: usize = 64;
/// How many of a session's latest lines are looked through for one to add to.
const OPEN_LINES: usize = 8;

/// The sums of a history, in one time zone.
#[derive(Default)]
pub struct Sums {
    /// Stands for the state of the history and the zone that they are of.
    state: u64,
    pub(super) lines: Vec<Line>,
    pub(super) uncounted: u64,
    pub(super) lacking_facts: u64,
    pub(super) problems: Vec<String>,
}

pub(super) struct Line {
    /// For a subagent, the session that started it.
    pub session: Arc<Item>,
    pub model: Arc<str>,
    pub day: Date,
    pub spend: Spend,
}

/// `None` if there was no time to look at the transcript.
type Counted = (Arc<Item>, Option<Result<(Arc<Ledger>, bool)>>);

impl History {
    pub(super) fn sums(
        &self,
        sessions: &dyn Sessions,
        request: &UsageRequest,
        zone: &TimeZone,
    ) -> Arc<Sums> {
        let state = fingerprint((
            self.table().revision,
            &request.query.time_zone,
            request.without.is_some(),
        ));
        // One count at a time, so that those who ask meanwhile get its result.
        let mut last = lock(&self.sums);
        if last.state != state || last.uncounted > 0 || !last.problems.is_empty() {
            let counted = self.read_ledgers(sessions, request);
            *last = Arc::new(Sums { state, ..Sums::of(counted, Tally::new(request.prices), zone) });
        }
        last.clone()
    }

    fn read_ledgers(&self, sessions: &dyn Sessions, request: &UsageRequest) -> Vec<Counted> {
        let items: Vec<_> =
            self.table().iter().filter(|it| Some(it.source) != request.without).cloned().collect();
        let (until, next) = (request.time.map(|time| Instant::now() + time), AtomicUsize::new(0));
        let read = |item: &Arc<Item>| {
            if item.description.is_none() && until.is_some_and(|until| Instant::now() > until) {
                return Some((item.clone(), None));
            }
            self.note_search();
            let item = self.described(sessions, item.clone());
            let ledger = item
                .description
                .as_ref()?
                .is_searched
                .then(|| self.ledger(sessions, &item, until))?;
            Some((item, Some(ledger)))
        };
        let counted: Vec<Counted> = Priority::Search.run_on(THREADS.min(*CORES), || {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let numbers = numbers
                .take_while(|&it| it < items.len())
                .inspect(|&it| (request.progress)(it as f64 / items.len() as f64));
            numbers.filter_map(|number| read(&items[number])).collect()
        });
        let changed = counted.iter().filter_map(|(item, ledger)| match ledger {
            Some(Ok((ledger, true))) => Some((item.clone(), ledger.clone())),
            _ => None,
        });
        self.keep_ledgers(sessions, changed.collect());
        counted
    }
}

impl Sums {
    fn of(mut counted: Vec<Counted>, mut tally: Tally, zone: &TimeZone) -> Self {
        let relatives: HashMap<_, _> =
            counted.iter().map(|(item, _)| (item.id.clone(), item.clone())).collect();
        // The earliest is credited with what others repeat. A fork's copies have their old times.
        counted.sort_by_cached_key(|(item, _)| {
            let times =
                item.summary().map(|it| (it.started_at.unwrap_or(it.updated_at), it.updated_at));
            (ancestors(item, &relatives, |_| true).count(), times, item.id.clone())
        });
        let (mut sums, mut days) = (Self::default(), Days { zone, last: None });
        for (item, ledger) in counted {
            match ledger {
                Some(Ok((ledger, _))) => {
                    sums.uncounted += u64::from(!ledger.is_complete);
                    sums.lacking_facts += u64::from(ledger.lacks_facts);
                    sums.add(&item, &ledger, &relatives, &mut tally, &mut days);
                }
                Some(Err(error)) if error.code == ErrorCode::NotFound => {}
                Some(Err(error)) => {
                    sums.problems.push(format!("“{}” was not counted. {error}", item.title()));
                }
                None => sums.uncounted += 1,
            }
        }
        sums
    }

    fn add(
        &mut self,
        item: &Arc<Item>,
        ledger: &Ledger,
        relatives: &Relatives,
        tally: &mut Tally,
        days: &mut Days,
    ) {
        let first = ancestors(item, relatives, |_| true).last().unwrap_or(item);
        let family = fingerprint(
            first.summary().and_then(|it| it.native_id.as_deref()).unwrap_or(first.id.as_str()),
        );
        let session = ancestors(item, relatives, |it| it.subagent).last().unwrap_or(item);
        let (start, undated) = (self.lines.len(), item.summary().map_or(0, |it| it.updated_at));
        for responses in ledger.responses() {
            tally.count(family, &responses.models, &responses.list, |response, spend| {
                let (model, day) = (
                    &*responses.models[response.model as usize],
                    days.of(response.at.unwrap_or(undated)),
                );
                let mut open = self.lines[start..].iter_mut().rev().take(OPEN_LINES);
                match open.find(|line| line.day == day && *line.model == *model) {
                    Some(line) => line.spend += spend,
                    None => self.lines.push(Line {
                        session: session.clone(),
                        model: model.into(),
                        day,
                        spend,
                    }),
                }
            });
        }
    }
}

type Relatives = HashMap<SessionId, Arc<Item>>;

/// A transcript and those that it comes from, for as long as each `goes_on`.
fn ancestors<'a>(
    item: &'a Arc<Item>,
    all: &'a Relatives,
    goes_on: fn(&SessionSummary) -> bool,
) -> impl Iterator<Item = &'a Arc<Item>> {
    let parent =
        move |item: &&Arc<Item>| all.get(item.summary().filter(|it| goes_on(it))?.parent.as_ref()?);
    std::iter::successors(Some(item), parent).take(GENERATIONS)
}

/// Tells the day of a moment, which is usually that of the one before.
struct Days<'a> {
    zone: &'a TimeZone,
    last: Option<(Range<i64>, Date)>,
}

impl Days<'_> {
    fn of(&mut self, at: i64) -> Date {
        /// No zone's day starts within a quarter of an hour.
        const STEP: i64 = 15 * 60 * 1000;
        if let Some((_, day)) = self.last.as_ref().filter(|(times, _)| times.contains(&at)) {
            return *day;
        }
        let day = self.zone.to_datetime(Timestamp::from_millisecond(at).unwrap_or_default()).date();
        let start = at.saturating_sub(at.rem_euclid(STEP));
        self.last.insert((start..start.saturating_add(STEP), day)).1
    }
}
