//! The tables and the chart of a history's usage.

use std::{
    cmp::Ordering,
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
    time::Duration,
};

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use ringside_model::{
    error::{Result, bad_request},
    paging::ListPage,
};
use ringside_protocol::{
    CostBar, CostChart, Grouping, Spend, UsageColumn, UsageGroup, UsageQuery, UsageReport,
    last_name,
};

use super::{Prices, sums::Line};
use crate::{
    filters::period,
    history::History,
    session::{Sessions, Source},
};

/// With more days than this, the chart has a bar for each month, and only the latest of those.
const BARS: usize = 120;
/// More colours could not be told apart.
const CHARTED_MODELS: usize = 5;

/// What a report is asked for.
pub struct UsageRequest<'a> {
    /// What to add up.
    pub query: &'a UsageQuery,
    /// What it costs.
    pub prices: &'a Prices,
    /// The most groups that it may have.
    pub room: usize,
    /// How long it may read transcripts, unless that is for as long as it takes.
    pub time: Option<Duration>,
    /// Is told the share of the transcripts that has been read.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// A source that has failed, so that nothing of it should count.
    pub without: Option<Source>,
}

impl History {
    /// One page of a table of usage.
    pub fn usage(&self, sessions: &dyn Sessions, request: &UsageRequest) -> Result<UsageReport> {
        let UsageQuery { since, until, time_zone, period, cursor, .. } = request.query;
        let zone = time_zone.as_deref().map_or(Ok(TimeZone::system()), TimeZone::get);
        let zone = zone.map_err(|_| bad_request("There is no such time zone."))?;
        let (days, picked) = (days(since, until, &zone)?, days(period, period, &zone)?);
        let page = ListPage::at(cursor.as_deref(), request.room)?;

        let sums = self.sums(sessions, request, &zone);
        let mut lines: Vec<_> = sums
            .lines
            .iter()
            .filter(|it| days.contains(&it.day) && it.is_in(request.query))
            .collect();
        let chart = cursor
            .is_none()
            .then(|| chart(&lines, &days, Timestamp::now().to_zoned_datetime(zone).date()))
            .flatten();
        lines.retain(|line| picked.contains(&line.day));

        let mut groups = groups(&lines, request.query.by);
        sort(&mut groups, request.query.column(), request.query.reverse);
        let mut total = Spend::default();
        groups.iter().for_each(|group| total += group.spend);
        let unpriced: BTreeSet<_> =
            lines.iter().filter(|it| it.spend.unpriced_tokens > 0).map(|it| &*it.model).collect();
        Ok(UsageReport {
            cursor: page.next_cursor(groups.len()),
            groups: page.items(groups).collect(),
            total: Spend {
                cost_usd: total.cost_usd.or((total.tokens() == 0).then_some(0.0)),
                ..total
            },
            prices_date: Prices::date().into(),
            unpriced_models: unpriced.into_iter().map(Into::into).collect(),
            uncounted: sums.uncounted,
            lacking_facts: sums.lacking_facts,
            problems: sums.problems.clone(),
            chart,
        })
    }
}

/// From the day on which one period starts to that on which another ends.
fn days(
    since: &Option<String>,
    until: &Option<String>,
    zone: &TimeZone,
) -> Result<RangeInclusive<Date>> {
    let now = Timestamp::now().to_zoned_datetime(zone.clone());
    let times = |text: &Option<String>| {
        text.as_deref()
            .map(|text| {
                period(text, &now).ok_or_else(|| {
                    bad_request("A date is written like 2026-03-02, 2026-03, today or 7d.")
                })
            })
            .transpose()
    };
    let day = |at: i64| Timestamp::from_millisecond(at).ok().map(|at| zone.to_datetime(at).date());
    let (first, last) =
        (times(since)?.and_then(|it| day(it.start)), times(until)?.and_then(|it| day(it.end - 1)));
    let days = first.unwrap_or(Date::MIN)..=last.unwrap_or(Date::MAX);
    if days.is_empty() {
        Err(bad_request("The first date is later than the last."))
    } else {
        Ok(days)
    }
}

impl Line {
    fn key(&self, by: Grouping) -> String {
        let summary = self.session.summary();
        match by {
            Grouping::Day => self.day.to_string(),
            Grouping::Month => month(self.day),
            Grouping::Project => {
                summary.and_then(|it| it.project_folder()).unwrap_or_default().into()
            }
            Grouping::Model => self.model.to_string(),
            Grouping::Agent => summary.and_then(|it| it.agent.clone()).unwrap_or_default(),
            Grouping::Session => self.session.id.to_string(),
        }
    }

    fn is_in(&self, query: &UsageQuery) -> bool {
        let kept = [
            (Grouping::Project, &query.project),
            (Grouping::Agent, &query.agent),
            (Grouping::Model, &query.model),
        ];
        kept.into_iter().all(|(by, key)| key.as_ref().is_none_or(|key| *key == self.key(by)))
    }
}

fn month(day: Date) -> String {
    day.strftime("%Y-%m").to_string()
}

fn groups(lines: &[&Line], by: Grouping) -> Vec<UsageGroup> {
    let mut groups = HashMap::new();
    for line in lines {
        let is_session = by == Grouping::Session;
        let summary = line.session.summary().filter(|_| is_session);
        let group = groups.entry(line.key(by)).or_insert_with_key(|key| UsageGroup {
            key: key.clone(),
            title: is_session.then(|| line.session.title().into()),
            project: summary.and_then(|it| it.project_name()).map(Into::into),
            updated_at: summary.map(|it| it.updated_at),
            spend: Spend::default(),
        });
        group.spend += line.spend;
    }
    groups.into_values().collect()
}

pub(crate) fn sort(groups: &mut [UsageGroup], column: UsageColumn, reverse: bool) {
    groups.sort_by_cached_key(|group| {
        (group.title.as_deref().unwrap_or(last_name(&group.key)).to_lowercase(), group.key.clone())
    });
    groups.sort_by(|UsageGroup { spend: a, .. }, UsageGroup { spend: b, .. }| match column {
        UsageColumn::Key => Ordering::Equal,
        UsageColumn::Input => b.input_tokens.cmp(&a.input_tokens),
        UsageColumn::Output => b.output_tokens.cmp(&a.output_tokens),
        UsageColumn::CacheRead => b.cache_read_tokens.cmp(&a.cache_read_tokens),
        UsageColumn::CacheWrite => b.cache_write_tokens.cmp(&a.cache_write_tokens),
        UsageColumn::Tokens => b.tokens().cmp(&a.tokens()),
        UsageColumn::Cost => b
            .cost_usd
            .unwrap_or(-1.0)
            .total_cmp(&a.cost_usd.unwrap_or(-1.0))
            .then(b.tokens().cmp(&a.tokens())),
    });
    if reverse {
        groups.reverse();
    }
}

/// It covers the days that were asked for, and at an open end those that have any usage.
fn chart(lines: &[&Line], days: &RangeInclusive<Date>, today: Date) -> Option<CostChart> {
    let (earliest, latest) =
        (lines.iter().map(|it| it.day).min()?, lines.iter().map(|it| it.day).max()?);
    let lines: Vec<_> =
        lines.iter().copied().filter(|line| line.spend.cost_usd.is_some()).collect();
    if lines.is_empty() {
        return None;
    }
    let (first, last) = match (*days.start(), *days.end()) {
        (Date::MIN, _) => (earliest, latest),
        (first, last) => (first, last.min(today).max(latest)),
    };
    let (by, mut periods): (_, Vec<_>) =
        match first.series(1.day()).nth(BARS).is_some_and(|day| day <= last) {
            false => (
                Grouping::Day,
                last.series(-1.day())
                    .take_while(|&day| day >= first)
                    .map(|day| day.to_string())
                    .collect(),
            ),
            true => (
                Grouping::Month,
                last.last_of_month()
                    .series(-1.month())
                    .take_while(|day| day.last_of_month() >= first)
                    .take(BARS)
                    .map(month)
                    .collect(),
            ),
        };
    periods.reverse();

    let mut models = groups(&lines, Grouping::Model);
    sort(&mut models, UsageColumn::Cost, false);
    let others = (models.len() > CHARTED_MODELS).then(String::new);
    let models: Vec<_> =
        models.into_iter().take(CHARTED_MODELS).map(|it| it.key).chain(others).collect();
    let mut bars: Vec<_> = periods
        .into_iter()
        .map(|period| CostBar { period, costs: vec![0.0; models.len()] })
        .collect();
    for line in lines {
        let (period, model) = (line.key(by), models.iter().position(|name| *name == *line.model));
        if let Ok(bar) = bars.binary_search_by(|bar| bar.period.cmp(&period)) {
            bars[bar].costs[model.unwrap_or(models.len() - 1)] +=
                line.spend.cost_usd.unwrap_or(0.0);
        }
    }
    Some(CostChart { models, bars })
}
