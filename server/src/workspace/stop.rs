//! Stop, which must reach the agents even while a write to the store holds their workspace up.

use std::{mem, sync::Mutex};

use ringside_agents::Canceller;
use ringside_model::sync::lock;

#[derive(Default)]
pub struct Stop(Mutex<State>);

#[derive(Default)]
struct State {
    agents: Vec<Canceller>,
    /// Whether it was pressed and the queue has yet to be paused.
    is_pending: bool,
}

impl Stop {
    pub fn reach(&self, agents: Vec<Canceller>) {
        lock(&self.0).agents = agents;
    }

    pub fn press(&self) {
        let mut state = lock(&self.0);
        state.is_pending = true;
        state.agents.iter().for_each(Canceller::cancel);
    }

    pub fn take_pending(&self) -> bool {
        mem::take(&mut lock(&self.0).is_pending)
    }

    /// Begins a turn and says so, unless a press is pending. No press can fall in between.
    pub fn unless_pending(&self, begin_turn: impl FnOnce()) -> bool {
        let state = lock(&self.0);
        if !state.is_pending {
            begin_turn();
        }
        !state.is_pending
    }
}
