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

#[cfg(test)]
mod tests {
    use ringside_components::{
        fetch::{Dispatch, Fetch, Pending},
        request::CreateWorkspace,
    };
    use ringside_protocol::SessionId;

    use super::*;

    #[derive(Resource, Default)]
    struct Feature(Option<Pending<SessionId>>);

    #[test]
    fn closing_drops_a_feature_s_state_and_aborts_its_request() {
        let (mut app, mut fetch) = (App::empty(), Fetch::default());
        let pending = fetch.send(CreateWorkspace(default()));
        let ticket = pending.ticket();
        app.init_per_transcript::<Feature>().insert_resource(Feature(Some(pending)));
        close_transcript(app.world_mut());
        assert!(app.world().resource::<Feature>().0.is_none());
        assert!(matches!(fetch.take_outbox()[..], [_, Dispatch::Abort(it)] if it == ticket));
    }
}
