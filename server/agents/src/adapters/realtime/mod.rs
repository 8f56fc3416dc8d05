//! OpenAI Realtime, typed to or talked to. A session lasts an hour, and the conversation goes on in the next.

mod functions;
mod history;
mod session;
mod socket;
mod sound;

use std::time::Duration;

use ringside_protocol::Role;
use tokio::time::{Instant, sleep_until};

pub use self::socket::Service;
use self::{
    history::Dialogue,
    session::{Session, SessionEnd},
};
use super::{Adapter, Link};
use crate::{Call, Problem};

/// A service that lets sessions expire at once is asked for one no more often than this.
const SHORTEST_SESSION: Duration = Duration::from_secs(1);

pub struct RealtimeAdapter {
    service: Service,
    history: Dialogue,
    has_coder: bool,
    call: Option<Call>,
}

impl RealtimeAdapter {
    pub fn new(service: Service, said: Vec<(Role, String)>, has_coder: bool) -> Self {
        Self { service, history: Dialogue::of(said), has_coder, call: None }
    }

    async fn converse(&mut self, link: &mut Link) -> Result<(), Problem> {
        loop {
            let began = Instant::now();
            if Session::open(self, link).await?.run().await? == SessionEnd::Shutdown {
                return Ok(());
            }
            link.return_lost_prompt().await;
            if link.has_turn() {
                link.fail("The session expired before the reply was finished.").await;
            }
            sleep_until(began + SHORTEST_SESSION).await;
        }
    }
}

impl Adapter for RealtimeAdapter {
    async fn attend(&mut self, link: &mut Link) -> Result<(), Problem> {
        let outcome = self.converse(link).await;
        if let (Err(problem), Some(call)) = (&outcome, self.call.take()) {
            call.end(&format!("The voice agent is down: {problem}"));
        }
        outcome
    }
}
