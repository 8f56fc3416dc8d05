//! Tokens and their cost: counting each response once, and pricing it.

mod ledger;
mod prices;
mod report;
mod responses;
mod sums;

pub(crate) use self::{
    ledger::Ledgers,
    report::sort,
    responses::{Response, Responses, Tally},
    sums::Sums,
};
pub use self::{prices::Prices, report::UsageRequest};
