//! The screen that adds up the usage of all transcripts.

use std::time::Duration;

use bevy::prelude::Resource;
use ringside_protocol::{CostChart, Grouping, UsageColumn, UsageGroup, UsageQuery, UsageReport};
use serde::{Deserialize, Serialize};

use crate::{
    paged::{Batch, Listed, Paged},
    scroll::ScrollKey,
};

/// What the screen holds. It stays while a transcript is read, for the reader to come back to.
#[derive(Resource, Default)]
pub struct Usage {
    /// What is asked.
    pub view: UsageView,
    /// The groups, and all else that the last answer said.
    pub table: Paged<UsageGroup, UsageReport>,
    /// What those groups are by, which for a moment may not be what is asked.
    pub shown_by: Grouping,
    /// That of the first page.
    pub chart: Option<CostChart>,
    /// When the next request may be sent.
    pub due_at: Duration,
    /// The IANA name of the reader's time zone, if the host knows it.
    pub time_zone: Option<String>,
}

impl Usage {
    /// The name of its place in [`Scrolls`](crate::scroll::Scrolls).
    pub const SCROLL: ScrollKey = ScrollKey("usageTable");
}

/// What the screen is asked. It is also the parameters of its address, so their names never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsageView {
    /// What the table adds up by.
    #[serde(rename = "usage")]
    pub by: Grouping,
    /// As typed: one period, an age such as `30d`, or two dates with "to" between them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub dates: String,
    /// The only project that counts.
    pub project: Option<String>,
    /// The only agent.
    pub agent: Option<String>,
    /// The only model.
    pub model: Option<String>,
    /// The bar of the chart that the table is about.
    pub period: Option<String>,
    /// The column that the reader has sorted by.
    pub sort: Option<UsageColumn>,
    /// Whether they have turned that order around.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reverse: bool,
}

impl Default for UsageView {
    fn default() -> Self {
        let (dates, project, agent, model, period, sort, reverse) = Default::default();
        Self { by: Grouping::Project, dates, project, agent, model, period, sort, reverse }
    }
}

impl UsageView {
    /// The query of its first page, in the server's time zone.
    pub fn query(&self) -> UsageQuery {
        let Self { by, dates, project, agent, model, period, sort, reverse } = self.clone();
        let is_age = dates.trim().ends_with(['h', 'd', 'w']);
        let range = dates.split_once(" to").or(dates.split_once(".."));
        let (since, until) = range.unwrap_or((&dates, if is_age { "" } else { &dates }));
        let [since, until] =
            [since, until].map(|date| Some(date.trim().to_owned()).filter(|it| !it.is_empty()));
        UsageQuery {
            by,
            since,
            until,
            project,
            agent,
            model,
            period,
            sort,
            reverse,
            ..UsageQuery::default()
        }
    }

    /// The group of a kind that it keeps to, which for days and months is its period.
    pub fn kept(&mut self, kind: Grouping) -> &mut Option<String> {
        match kind {
            Grouping::Project => &mut self.project,
            Grouping::Agent => &mut self.agent,
            Grouping::Model => &mut self.model,
            Grouping::Day | Grouping::Month | Grouping::Session => &mut self.period,
        }
    }
}

impl From<UsageReport> for Batch<UsageGroup, UsageReport> {
    fn from(mut about: UsageReport) -> Self {
        Self { items: std::mem::take(&mut about.groups), cursor: about.cursor.take(), about }
    }
}

impl Listed for UsageGroup {
    type Key = String;

    fn key(&self) -> String {
        self.key.clone()
    }
}

/// What can be done on that screen, or to get there.
#[derive(Clone, Debug, PartialEq)]
pub enum UsageAction {
    /// Show it as it was left.
    Show,
    /// Add up by something else.
    GroupBy(Grouping),
    /// Sort by a column, or turn the order around if it is sorted by that one.
    Sort(UsageColumn),
    /// Keep to one group, and show its sessions.
    Narrow(Grouping, String),
    /// Stop keeping to a group of that kind.
    Widen(Grouping),
    /// Keep to the bar at a share of the chart.
    PickBar(f32),
}
