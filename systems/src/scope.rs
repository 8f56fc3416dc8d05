//! State that lasts for as long as one transcript is open.

use bevy::prelude::*;

/// Declares state as belonging to the open transcript.
pub trait InitPerTranscript {
    /// Adds a resource that is replaced by its default whenever the transcript is closed. That also
    /// aborts every [`Pending`](ringside_components::fetch::Pending) request that it holds.
    fn init_per_transcript<R: Resource + Default>(&mut self) -> &mut Self;
}

impl InitPerTranscript for App {
    fn init_per_transcript<R: Resource + Default>(&mut self) -> &mut Self {
        let reset = |world: &mut World| world.insert_resource(R::default());
        reset(self.world_mut());
        self.world_mut().get_resource_or_init::<Resets>().0.push(reset);
        self
    }
}

#[derive(Resource, Default)]
struct Resets(Vec<fn(&mut World)>);

/// Closes the open transcript, and drops all that belongs to it.
pub(crate) fn close_transcript(world: &mut World) {
    for reset in world.resource::<Resets>().0.clone() {
        reset(world);
    }
}
