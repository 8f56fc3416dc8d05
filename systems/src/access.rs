//! Signing out, and what is left of a viewer whose browser is not let in: only the reason.

use bevy::prelude::*;
use ringside_components::{
    access::Access,
    action::{Action, Actions},
    home::{Home, Projects},
    host::{Effect, Effects},
    list::TranscriptList,
    paged::Rest,
    view::Overlay,
};

use crate::{AddToPhase, Phase, scope::close_transcript};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Access>().add_to_phase(Phase::Act, act);
}

fn act(
    mut actions: ResMut<Actions>,
    mut access: ResMut<Access>,
    mut commands: Commands,
    mut list: ResMut<TranscriptList>,
    mut effects: ResMut<Effects>,
    mut overlay: ResMut<Overlay>,
) {
    for action in actions.iter() {
        match action {
            Action::SetAccess(told) => {
                *access = told.clone();
                if told.refusal().is_some() {
                    commands.queue(close_transcript);
                    commands.insert_resource(Home::default());
                    commands.insert_resource(Projects::default());
                    *list = TranscriptList::default();
                    list.rest = Rest::Nothing;
                    *overlay = Overlay::None;
                }
            }
            Action::SignOut if *overlay == Overlay::SignOut => {
                effects.push(Effect::SignOut);
                *overlay = Overlay::None;
            }
            Action::Retry if access.refusal().is_some() => effects.push(Effect::SignIn),
            _ => {}
        }
    }
    if access.refusal().is_some() {
        actions.retain(|action| {
            !matches!(
                action,
                Action::Open(_)
                    | Action::Restore(_)
                    | Action::Home(_)
                    | Action::New
                    | Action::Retry
            )
        });
    }
}
