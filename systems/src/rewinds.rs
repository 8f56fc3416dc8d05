//! Folds the rows that rewinds took back.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::{Landing, Position},
    layout::Layout,
    live::Live,
    rewinds::UndoneRows,
    ring::Ring,
    row::{Body, RowEntities, SourceKey},
};
use ringside_typeset::{Fold, Spot, Standing, Target};

use crate::{AddToPhase, InitPerTranscript, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<UndoneRows>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Measure, arrange);
}

fn receive(mut live: ResMut<Live>, mut undone: ResMut<UndoneRows>) {
    if let Some(spans) = live.bypass_change_detection().undone.take() {
        undone.spans = spans;
    }
}

fn act(mut undone: ResMut<UndoneRows>, actions: Res<Actions>, ring: Res<Ring>) {
    for action in actions.iter() {
        if let Action::Use(head, Target::Fold(Fold::Undone)) = action {
            undone.toggle(head, ring.rows());
        }
    }
}

fn arrange(
    mut undone: ResMut<UndoneRows>,
    mut bodies: Query<(&SourceKey, &mut Body)>,
    entities: Res<RowEntities>,
    layout: Res<Layout>,
    position: Res<Position>,
    ring: Res<Ring>,
) {
    match &*position {
        Position::Arriving(to) => {
            let is_inside = match to.landing {
                Landing::Line { spot, .. } => spot != Spot::START,
                Landing::Hit(_) | Landing::Opened => true,
                Landing::Share { .. } | Landing::Nearby => false,
            };
            let index = ring.viewed().and_then(|rows| rows.nearest(&to.object, to.row));
            undone.opened.extend(index.filter(|_| is_inside).map(|it| ring.rows()[it].key.clone()));
        }
        // A mark that comes late must not fold away what is being read.
        Position::At(_) if undone.is_changed() || ring.is_changed() => {
            let visible = layout.visible().iter().filter_map(|slot| bodies.get(slot.entity).ok());
            let standing = visible.filter(|(_, body)| body.standing() == Standing::Stands);
            undone.opened.extend(standing.map(|(key, _)| key.clone()));
        }
        _ if undone.is_changed() || ring.is_changed() => {}
        _ => return,
    }
    undone.arrange(ring.rows());
    for (index, &entity) in entities.iter().enumerate() {
        if let Ok((_, mut body)) = bodies.get_mut(entity)
            && body.standing() != undone.standing(index)
        {
            body.set_standing(undone.standing(index));
        }
    }
}
