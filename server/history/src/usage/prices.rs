//! What models cost: a table in the program, and the user's own prices over it.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use ringside_protocol::Spend;
use serde::Deserialize;

use super::Response;

const TABLE: &str = include_str!("../../../../assets/prices/prices.json");

static BUILT_IN: LazyLock<(String, HashMap<String, Price>)> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        date: String,
        models: Vec<(String, Price)>,
    }
    let Table { date, models } = serde_json::from_str(TABLE).expect("the table is valid");
    // The earliest stands.
    (date, models.into_iter().rev().map(|(name, price)| (plain_name(&name), price)).collect())
});

/// The prices of all models. The default has only those that are built in.
#[derive(Clone, Debug, Default)]
pub struct Prices(HashMap<String, Price>);

/// In US dollars for a million tokens.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Price {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    cache_write_hour: Option<f64>,
    long: Option<Box<LongPrice>>,
    /// How many times as much the fast mode costs.
    fast: Option<f64>,
}

/// That of a response whose context is above some size.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongPrice {
    above: u64,
    price: Price,
}

impl Prices {
    /// What the list that the built-in prices come from asks to have said.
    pub const NOTICE: &str = include_str!("../../../../assets/prices/LICENSE.txt");

    /// The built-in prices, with those of a user's file in place of any for the same model.
    ///
    /// # Errors
    ///
    /// If the file is not an object of prices. The message says where and why.
    pub fn with_own(json: &str) -> Result<Self, String> {
        let own: HashMap<String, Price> = serde_json::from_str(json.trim_start_matches('\u{FEFF}'))
            .map_err(|it| it.to_string())?;
        match own.iter().find(|(_, price)| !price.is_valid()) {
            Some((name, _)) => Err(format!("a price of {name} is below zero")),
            None => {
                Ok(Self(own.into_iter().map(|(name, price)| (plain_name(&name), price)).collect()))
            }
        }
    }

    /// The day of the built-in prices.
    pub(crate) fn date() -> &'static str {
        &BUILT_IN.0
    }

    /// A price for one dated version of a model comes before that for the model.
    pub(crate) fn of(&self, model: &str) -> Option<&Price> {
        static DATE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$").expect("the pattern is valid")
        });
        let name = plain_name(model);
        let undated = DATE.replace(&name, "");
        [&self.0, &BUILT_IN.1]
            .into_iter()
            .find_map(|all| all.get(&name).or_else(|| all.get(&*undated)))
    }
}

/// Without what gateways and clouds put around it, as in `us.anthropic.claude-x-v1:0` or `openai/gpt-x`.
fn plain_name(model: &str) -> String {
    let name = model.rsplit('/').next().unwrap_or(model).to_ascii_lowercase().replace('@', "-");
    let name = name.trim_end_matches("[1m]");
    match name.split_once("anthropic.") {
        Some((_, name)) => name.rsplit_once("-v").map_or(name, |(name, _)| name).into(),
        None => name.into(),
    }
}

impl Price {
    fn is_valid(&self) -> bool {
        let rates = [
            Some(self.input),
            Some(self.output),
            self.cache_read,
            self.cache_write,
            self.cache_write_hour,
            self.fast,
        ];
        rates.into_iter().flatten().all(|rate| rate >= 0.0)
            && self.long.as_ref().is_none_or(|long| long.price.is_valid())
    }

    fn cost(&self, response: &Response, context: u64) -> f64 {
        let long = self.long.as_ref().filter(|long| context > long.above);
        let rates = long.map_or(self, |long| &long.price);
        let parts = [
            (response.input, rates.input),
            (response.output, rates.output),
            (response.cache_read, rates.cache_read.unwrap_or(rates.input)),
            (
                response.cache_write.saturating_sub(response.cache_write_hour),
                rates.cache_write.unwrap_or(rates.input),
            ),
            (response.cache_write_hour, rates.cache_write_hour.unwrap_or(2.0 * rates.input)),
        ];
        let factor = self.fast.filter(|_| response.is_fast).unwrap_or(1.0);
        parts.iter().map(|&(tokens, rate)| f64::from(tokens) * rate).sum::<f64>() * factor / 1e6
    }
}

/// The tokens of a response and their cost. `context` is the size of all that the model was given.
pub(super) fn spend(response: &Response, context: u64, price: Option<&Price>) -> Spend {
    let spend = Spend {
        input_tokens: response.input.into(),
        output_tokens: response.output.into(),
        cache_read_tokens: response.cache_read.into(),
        cache_write_tokens: response.cache_write.into(),
        cost_usd: price.map(|price| price.cost(response, context)),
        unpriced_tokens: 0,
    };
    Spend { unpriced_tokens: if price.is_some() { 0 } else { spend.tokens() }, ..spend }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_known_under_the_names_that_gateways_give_it() {
        let prices =
            Prices::with_own(r#"{"Mine-1": {"input": 7, "output": 8}}"#).expect("they are valid");
        let input = |model| prices.of(model).map(|price| price.input);
        for model in [
            "claude-sonnet-4-20250514",
            "us.anthropic.claude-sonnet-4-20250514-v1:0",
            "claude-sonnet-4@20250514",
            "anthropic/claude-sonnet-4-5[1m]",
        ] {
            assert_eq!(input(model), Some(3.0), "{model}");
        }
        assert_eq!(
            [input("local/mine-1-2026-03-02"), input("mine-1-mini"), input("")],
            [Some(7.0), None, None]
        );
    }

    #[test]
    fn long_contexts_long_writes_and_the_fast_mode_cost_more() {
        let own = r#"{"m": {"input": 1, "output": 2, "cacheRead": 0.5, "fast": 3, "long": {"above": 5000000, "price": {"input": 10, "output": 20}}}}"#;
        let prices = Prices::with_own(own).expect("they are valid");
        let cost =
            |response: Response| spend(&response, response.context(), prices.of("m")).cost_usd;
        let million = 1_000_000;
        let plain = Response {
            input: million,
            output: million,
            cache_read: million,
            cache_write: million,
            ..Response::default()
        };
        assert_eq!(cost(plain), Some(4.5));
        assert_eq!(cost(Response { cache_write_hour: million, ..plain }), Some(5.5));
        assert_eq!(cost(Response { is_fast: true, ..plain }), Some(13.5));
        assert_eq!(cost(Response { input: 4 * million, ..plain }), Some(80.0));
    }
}
