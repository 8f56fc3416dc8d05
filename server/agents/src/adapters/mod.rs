//! One adapter for each protocol, and what they share.

pub mod acp;
mod ask;
mod http;
mod link;
mod open_asks;
pub mod opencode;
pub mod realtime;

use std::time::Duration;

pub use link::{Command, Link, REPORT_CAPACITY, VoiceCommand};
pub use open_asks::OpenAsks;

use ringside_model::text::one_line;
use ringside_protocol::Offer;

use crate::Problem;

/// The longest that an agent may take to start, or to answer anything but a prompt.
const PATIENCE: Duration = Duration::from_secs(60);

/// Speaks one protocol. What it keeps in itself lasts from one connection to the next.
pub trait Adapter: Send + 'static {
    /// Whether the agent goes on with a turn while nobody is connected.
    const TURNS_OUTLIVE_CONNECTIONS: bool = false;

    /// Connects, and serves `link` until it has no more commands or the connection is lost.
    fn attend(&mut self, link: &mut Link) -> impl Future<Output = Result<(), Problem>> + Send;
}

/// The values of a setting, or the commands, that a status holds.
const MOST_OFFERS: usize = 500;
const OFFER_BYTES: usize = 160;

/// Some things that an agent offers, each as its id, its name and what it is for.
fn offers<S: AsRef<str>>(all: impl Iterator<Item = [S; 3]>) -> Vec<Offer> {
    let offer = |words: [S; 3]| {
        let [id, name, about] = words.each_ref().map(AsRef::as_ref);
        let name = one_line(if name.is_empty() { id } else { name }, OFFER_BYTES);
        Offer { id: id.into(), name, about: one_line(about, OFFER_BYTES) }
    };
    all.map(offer).filter(|offer| !offer.id.is_empty()).take(MOST_OFFERS).collect()
}

/// The media type and the base64 of an image in a prompt.
fn image_parts(address: &str) -> (&str, &str) {
    address.trim_start_matches("data:").split_once(";base64,").unwrap_or_default()
}

async fn patiently<T>(work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
    let silent = |_| Problem(format!("no answer within {} seconds", PATIENCE.as_secs()));
    tokio::time::timeout(PATIENCE, work).await.map_err(silent)?
}
