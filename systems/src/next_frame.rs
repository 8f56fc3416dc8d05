//! Actions that follow from an answer, which comes after this frame's actions are over.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    action::Action,
    host::Wake,
    input::{Input, Inputs},
};

/// The means to act in the next frame.
#[derive(SystemParam)]
pub(crate) struct NextFrame<'w> {
    inputs: ResMut<'w, Inputs>,
    wake: ResMut<'w, Wake>,
}

impl NextFrame<'_> {
    /// Queues an action, and asks for the frame that carries it out.
    pub(crate) fn act(&mut self, action: Action) {
        self.inputs.push(Input::Act(action));
        self.wake.now();
    }
}
