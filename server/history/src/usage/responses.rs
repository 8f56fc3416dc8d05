//! The responses of a model, and telling one from its copies.

use std::collections::{HashMap, hash_map::Entry};

use ringside_model::{
    facts::{Fact, LocatedFact, Usage, UsageKind},
    hash::fingerprint,
    text::one_line,
};
use ringside_protocol::Spend;
use serde::{Deserialize, Serialize};

use super::prices::{Price, Prices, spend};

const MODEL_BYTES: usize = 100;

/// One response, in little room: a history has millions.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Response {
    pub(super) identity: Identity,
    /// Tells apart two with one identity, if both have it.
    pub(super) request: Option<u32>,
    pub at: Option<i64>,
    pub row: u32,
    /// An index into the models of its [`Responses`].
    pub model: u32,
    pub input: u32,
    pub output: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub cache_write_hour: u32,
    pub is_fast: bool,
    pub kind: UsageKind,
}

/// What a response shares with its copies.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Identity {
    #[default]
    Unknown,
    /// It holds anywhere.
    Id(u64),
    /// It holds among a session, its forks and its subagents.
    RunningTotal(u64),
}

impl Response {
    fn new(usage: &Usage, row: u32, model: u32) -> Self {
        let (identity, request) = match (&usage.running_total, &usage.response_id) {
            (Some(total), id) => (Identity::RunningTotal(fingerprint(total)), id),
            (None, Some(id)) => (Identity::Id(fingerprint(id)), &usage.request_id),
            (None, None) => (Identity::Unknown, &None),
        };
        let counts = [
            usage.input,
            usage.output,
            usage.cache_read,
            usage.cache_write,
            usage.cache_write_hour,
        ];
        let [input, output, cache_read, cache_write, cache_write_hour] =
            counts.map(|count| count.try_into().unwrap_or(u32::MAX));
        let (request, &Usage { at, is_fast, kind, .. }) =
            (request.as_ref().map(|it| fingerprint(it) as u32), usage);
        Self {
            identity,
            request,
            at,
            row,
            model,
            input,
            output,
            cache_read,
            cache_write,
            cache_write_hour,
            is_fast,
            kind,
        }
    }

    fn less(&self, earlier: &Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            output: self.output.saturating_sub(earlier.output),
            cache_read: self.cache_read.saturating_sub(earlier.cache_read),
            cache_write: self.cache_write.saturating_sub(earlier.cache_write),
            ..*self
        }
    }

    /// The size of all that the model was given.
    pub fn context(&self) -> u64 {
        [self.input, self.cache_read, self.cache_write].into_iter().map(u64::from).sum()
    }
}

/// The responses in one object, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Responses {
    /// A name is empty if the log has none.
    pub models: Vec<String>,
    pub list: Vec<Response>,
}

impl Responses {
    pub fn of(facts: &[LocatedFact]) -> Self {
        let (mut all, mut indexes) = (Self::default(), HashMap::new());
        for LocatedFact { row, fact } in facts {
            let Fact::Usage(usage) = fact else { continue };
            let name = usage.model.as_deref().unwrap_or_default();
            let model = *indexes.entry(name).or_insert_with(|| {
                all.models.push(one_line(name, MODEL_BYTES));
                all.models.len() as u32 - 1
            });
            all.push(Response::new(usage, row.0, model));
        }
        all.list.shrink_to_fit();
        all
    }

    /// Of the lines of one response, the one with the most output is the last word on it.
    fn push(&mut self, next: Response) {
        let is_same = |last: &&mut Response| {
            next.identity != Identity::Unknown
                && (last.identity, last.request) == (next.identity, next.request)
        };
        match self.list.last_mut().filter(is_same) {
            Some(last) if next.output > last.output => {
                *last = Response { row: last.row, at: last.at, ..next }
            }
            Some(_) => {}
            None if next.context() == 0 && next.output == 0 => {}
            None => self.list.push(next),
        }
    }
}

/// Counts each response once, where it is met first.
pub struct Tally<'a> {
    prices: &'a Prices,
    known_prices: HashMap<String, Option<&'a Price>>,
    /// The request of each, and the output that has been counted for it.
    counted: HashMap<u64, (Option<u32>, u32)>,
    /// The last of each sum that a session gives again as it grows.
    sums: HashMap<u64, Response>,
}

impl<'a> Tally<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        Self { prices, known_prices: HashMap::new(), counted: HashMap::new(), sums: HashMap::new() }
    }

    /// Visits each of some responses that adds anything, with what it adds. `family` is the same
    /// for a session, its forks and its subagents.
    pub fn count<'r>(
        &mut self,
        family: u64,
        models: &[String],
        responses: impl IntoIterator<Item = &'r Response>,
        mut visit: impl FnMut(&'r Response, Spend),
    ) {
        let mut price = |name: &String| {
            *self.known_prices.entry(name.clone()).or_insert_with(|| self.prices.of(name))
        };
        let prices: Vec<_> = models.iter().map(&mut price).collect();
        for response in responses {
            if let Some(added) = self.uncounted(family, response) {
                // A sum may be past the size at which one response costs more.
                let context = if response.kind == UsageKind::Sum { 0 } else { response.context() };
                visit(response, spend(&added, context, prices[response.model as usize]));
            }
        }
    }

    fn uncounted(&mut self, family: u64, response: &Response) -> Option<Response> {
        let mut key = match response.identity {
            Identity::Unknown => return Some(*response),
            Identity::Id(id) if response.kind == UsageKind::Sum => {
                let known = self.sums.entry(id).or_default();
                let before = (response.output > known.output || known.context() == 0)
                    .then(|| std::mem::replace(known, *response))?;
                return Some(response.less(&before));
            }
            Identity::Id(id) => id,
            Identity::RunningTotal(total) => total ^ family,
        };
        loop {
            match self.counted.entry(key) {
                Entry::Vacant(slot) => {
                    slot.insert((response.request, response.output));
                    return Some(*response);
                }
                Entry::Occupied(known)
                    if known.get().0.zip(response.request).is_some_and(|(a, b)| a != b) =>
                {
                    key = fingerprint((key, response.request));
                }
                Entry::Occupied(known) => {
                    let (_, counted) = known.into_mut();
                    let output = response.output.checked_sub(*counted).filter(|&more| more > 0)?;
                    *counted = response.output;
                    return Some(Response {
                        output,
                        is_fast: response.is_fast,
                        ..Response::default()
                    });
                }
            }
        }
    }
}
