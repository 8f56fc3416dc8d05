//! One adapter for each protocol, and what they share.

pub mod acp;
mod ask;
mod http;
mod link;
pub mod opencode;
pub mod realtime;

use std::time::Duration;

pub use link::{Command, Link, REPORT_CAPACITY};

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

async fn patiently<T>(work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
    let silent = |_| Problem(format!("no answer within {} seconds", PATIENCE.as_secs()));
    tokio::time::timeout(PATIENCE, work).await.map_err(silent)?
}
