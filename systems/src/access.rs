//! Signing out, and what is left of a viewer whose browser is not let in: only the reason.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    host::{Effect, Effects},
    library::{Access, Library, Rest},
    view::Overlay,
};

use crate::library::Switchboard;

pub(crate) fn act(
    mut actions: ResMut<Actions>,
    mut board: Switchboard,
    mut effects: ResMut<Effects>,
    mut overlay: ResMut<Overlay>,
) {
    for action in actions.iter() {
        match action {
            Action::SetAccess(access @ Access::Refused(_)) => {
                board.close();
                board.fetch.abort(board.library.awaited);
                *board.library =
                    Library { access: access.clone(), rest: Rest::Nothing, ..default() };
                *overlay = Overlay::None;
            }
            Action::SetAccess(access) => board.library.access = access.clone(),
            Action::SignOut if *overlay == Overlay::SignOut => {
                effects.push(Effect::SignOut);
                *overlay = Overlay::None;
            }
            Action::Retry if board.library.refusal().is_some() => effects.push(Effect::SignIn),
            _ => {}
        }
    }
    if board.library.refusal().is_some() {
        actions.retain(|action| {
            !matches!(action, Action::Open(_) | Action::Restore(_) | Action::New | Action::Retry)
        });
    }
}
