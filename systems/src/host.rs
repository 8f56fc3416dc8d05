//! What the host tells the viewport, and what it is asked for in return.

use bevy::prelude::*;
use ringside_components::{
    embedding::{Colors, Features},
    host::{Effects, Wake},
    screen::{Screen, Viewport},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Colors>()
        .init_resource::<Effects>()
        .init_resource::<Features>()
        .init_resource::<Screen>()
        .init_resource::<Viewport>()
        .init_resource::<Wake>();
}
