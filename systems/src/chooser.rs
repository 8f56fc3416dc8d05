//! Filters what a dialog offers, and turns a choice into its action.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    chooser::Chooser,
    input::Field,
    scroll::Scrolls,
    view::Overlay,
};

use crate::{AddToPhase, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.add_to_phase(Phase::Act, act);
}

fn act(mut actions: ResMut<Actions>, mut overlay: ResMut<Overlay>, mut scrolls: ResMut<Scrolls>) {
    for action in actions.iter_mut() {
        if let (Action::Choose(index), Overlay::Choose(chooser)) = (&*action, &*overlay)
            && let Some(chosen) = chooser.shown().get(*index).map(|it| it.action.clone())
        {
            (*action, *overlay) = (chosen, Overlay::None);
        }
        match action {
            Action::Edit(Field::Choice, text) if let Overlay::Choose(chooser) = &mut *overlay => {
                chooser.filter.clone_from(text);
            }
            Action::Show(Overlay::Choose(_)) => {}
            _ => continue,
        }
        scrolls.rewind(Chooser::SCROLL);
    }
}
