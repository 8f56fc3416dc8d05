//! Tokens, and what they are estimated to cost.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// The tokens of some responses. The four counts do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    /// Input that was neither read from the cache nor written to it.
    pub input_tokens: u64,
    /// Output, with reasoning.
    pub output_tokens: u64,
    /// Input that was read from the cache.
    pub cache_read_tokens: u64,
    /// Input that was written to the cache.
    pub cache_write_tokens: u64,
    /// An estimate for those that have a price, in US dollars. It is null if only unpriced models were used.
    pub cost_usd: Option<f64>,
    /// How many of them are from models that have no price.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unpriced_tokens: u64,
}

impl Spend {
    /// All four counts together.
    pub fn tokens(&self) -> u64 {
        let counts = [
            self.input_tokens,
            self.output_tokens,
            self.cache_read_tokens,
            self.cache_write_tokens,
        ];
        counts.into_iter().fold(0, u64::saturating_add)
    }

    /// Such as "$1.23", or "$1.23+" if some tokens have no price.
    pub fn cost_in_words(&self) -> String {
        match (self.cost_usd, self.unpriced_tokens) {
            (cost, 0) => dollars(cost.unwrap_or(0.0)),
            (Some(cost), _) => dollars(cost) + "+",
            (None, _) => "Unpriced".into(),
        }
    }
}

impl AddAssign for Spend {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
        self.cache_read_tokens += more.cache_read_tokens;
        self.cache_write_tokens += more.cache_write_tokens;
        self.unpriced_tokens += more.unpriced_tokens;
        self.cost_usd = [self.cost_usd, more.cost_usd].into_iter().flatten().reduce(|a, b| a + b);
    }
}

/// Such as "$1,204.50".
pub fn dollars(amount: f64) -> String {
    match (amount * 100.0).round() as u64 {
        0 if amount > 0.0 => "<$0.01".into(),
        cents => format!("${}.{:02}", in_thousands(cents / 100), cents % 100),
    }
}

/// Such as "1,204".
pub fn in_thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", in_thousands(number / 1000), number % 1000),
    }
}

/// The parameters of the `usage` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UsageQuery {
    /// What to add up by. The default is the day.
    #[serde(default)]
    pub by: Grouping,
    /// The first day, spelled as for the filter `since:`.
    pub since: Option<String>,
    /// The last day.
    pub until: Option<String>,
    /// The IANA name of the zone whose days are meant. The default is the server's.
    pub time_zone: Option<String>,
    /// Keeps the group of this key among projects.
    pub project: Option<String>,
    /// Keeps that among agents.
    pub agent: Option<String>,
    /// Keeps that among models.
    pub model: Option<String>,
    /// Keeps one day or month in the groups and the total, while the chart shows them all.
    pub period: Option<String>,
    /// The column to sort by. The default is the key for days and months, and else the cost.
    pub sort: Option<UsageColumn>,
    /// Turns the order around. Keys rise and numbers fall unless it is set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reverse: bool,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

impl UsageQuery {
    /// The column that the groups are sorted by.
    pub fn column(&self) -> UsageColumn {
        self.sort.unwrap_or(match self.by {
            Grouping::Day | Grouping::Month => UsageColumn::Key,
            _ => UsageColumn::Cost,
        })
    }
}

/// What usage is added up by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    /// A key is such as `2026-03-02`.
    #[default]
    Day,
    /// A key is such as `2026-03`.
    Month,
    /// A key is a project's folder, or empty.
    Project,
    /// A key is a model's name, or empty.
    Model,
    /// A key is such as `claude-code`, or empty.
    Agent,
    /// A key is a transcript's id. Subagents count under the session that started them.
    Session,
}

/// A column of a table of usage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is a member of a group, or the sum of its counts")]
pub enum UsageColumn {
    Key,
    Input,
    Output,
    CacheRead,
    CacheWrite,
    Tokens,
    #[default]
    Cost,
}

/// What an owner's transcripts have used. A response that several of them hold counts once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    /// One page of the groups.
    pub groups: Vec<UsageGroup>,
    /// The sum of all groups.
    pub total: Spend,
    /// The day of the built-in prices.
    pub prices_date: String,
    /// The models among those that have no price.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unpriced_models: Vec<String>,
    /// The transcripts that have not been read yet. Unless it is 0, no number is a total: ask again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub uncounted: u64,
    /// The transcripts that were imported by a release that did not keep usage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacking_facts: u64,
    /// A sentence for each thing that could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problems: Vec<String>,
    /// The cost over time. Only the first page has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chart: Option<CostChart>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
}

/// One line of a table of usage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct UsageGroup {
    /// What its responses have in common.
    pub key: String,
    /// A session's title.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// The name of a session's project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub project: Option<String>,
    /// When a session last changed, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub updated_at: Option<i64>,
    /// What they used.
    #[serde(flatten)]
    pub spend: Spend,
}

/// Cost by day, or by month if there are more than 366 days.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CostChart {
    /// The costliest models. If there are more, a last name that is empty stands for the others.
    pub models: Vec<String>,
    /// In order, with none left out.
    pub bars: Vec<CostBar>,
}

/// One day or month.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CostBar {
    /// Its key.
    pub period: String,
    /// In US dollars, for each of the chart's models.
    pub costs: Vec<f64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_no_price_is_never_called_free() {
        let words = |cost_usd, unpriced_tokens| {
            Spend { cost_usd, unpriced_tokens, ..Spend::default() }.cost_in_words()
        };
        assert_eq!(words(Some(1204.499), 0), "$1,204.50");
        assert_eq!(words(Some(0.004), 0), "<$0.01");
        assert_eq!(words(Some(2.0), 7), "$2.00+");
        assert_eq!(words(None, 7), "Unpriced");
        assert_eq!(words(None, 0), "$0.00");
    }
}
