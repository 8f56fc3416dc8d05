//! Keeps one entity for each row of the viewed window, and finds what is at a point of the screen.

use std::{collections::HashMap, sync::Arc};

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    action::{Action, Actions},
    anchor::Anchor,
    layout::{Layout, Slot},
    ring::Ring,
    row::{Body, RowEntities, SourceKey},
    screen::{CssPoint, Screen, Viewport},
};
use ringside_typeset::{Bookmarking, Document, Point, Rect, Target};

use crate::{AddToPhase, Phase};

/// CSS pixels that an arrow key scrolls a wide table.
const SIDEWAYS_STEP: f32 = 80.0;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<RowEntities>()
        .add_to_phase(Phase::Act, scroll_sideways)
        .add_to_phase(Phase::SpawnRows, sync_entities);
}

fn scroll_sideways(mut rows: Rows, actions: Res<Actions>) {
    for action in actions.iter() {
        let Action::ScrollSideways(direction) = action else { continue };
        let distance = rows.screen.device(direction.sign() * SIDEWAYS_STEP);
        for slot in rows.layout.visible() {
            if let Ok((_, mut body)) = rows.bodies.get_mut(slot.entity) {
                body.scroll_sideways(-slot.top..rows.viewport.height() - slot.top, distance);
            }
        }
    }
}

fn sync_entities(
    mut commands: Commands,
    ring: Res<Ring>,
    mut entities: ResMut<RowEntities>,
    mut rows: Query<(&mut SourceKey, &mut Body)>,
) {
    if !ring.is_changed() {
        return;
    }
    // A live change leaves most rows where they were, and those need no look-up.
    let key_of = |entity: &Entity| rows.get(*entity).ok().map(|(key, _)| key);
    let pairs = entities.iter().zip(ring.rows());
    let in_place = pairs.take_while(|(entity, held)| key_of(entity) == Some(&held.key)).count();
    let mut displaced: HashMap<_, _> =
        entities.drain(in_place..).filter_map(|entity| Some((key_of(&entity)?, entity))).collect();
    entities.extend(ring.rows().range(in_place..).map(|held| {
        displaced.remove(&held.key).unwrap_or_else(|| {
            let body = Document::new(held.key.object_id.clone(), Arc::clone(&held.row));
            commands.spawn((held.key.clone(), Body(body))).id()
        })
    }));
    for entity in displaced.into_values() {
        commands.entity(entity).despawn();
    }

    for (&entity, held) in entities.iter().zip(ring.rows()) {
        if let Ok((mut key, mut body)) = rows.get_mut(entity)
            && !Arc::ptr_eq(body.row(), &held.row)
            && *body.row() != held.row
        {
            key.raw_end = held.key.raw_end;
            body.update(Arc::clone(&held.row));
        }
    }
}

/// The row entities together with where they were last placed.
#[derive(SystemParam)]
pub struct Rows<'w, 's> {
    bodies: Query<'w, 's, (&'static SourceKey, &'static mut Body)>,
    pub(crate) layout: Res<'w, Layout>,
    pub(crate) viewport: Res<'w, Viewport>,
    pub(crate) screen: Res<'w, Screen>,
}

impl Rows<'_, '_> {
    /// The rows on screen, top first.
    pub fn visible(&self) -> impl Iterator<Item = (&Slot, &SourceKey, &Document)> {
        self.layout.visible().iter().filter_map(|slot| {
            let (key, body) = self.get(slot.entity)?;
            Some((slot, key, body))
        })
    }

    /// Those of them that offer a bookmark and their raw records.
    pub(crate) fn bookmarkable(&self) -> impl Iterator<Item = (&Slot, &SourceKey, &Document)> {
        self.visible().filter(|(.., body)| *body.bookmarking() != Bookmarking::Unavailable)
    }

    pub(crate) fn get(&self, entity: Entity) -> Option<(&SourceKey, &Document)> {
        self.bodies.get(entity).ok().map(|(key, body)| (key, &body.0))
    }

    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<(&SourceKey, &mut Document)> {
        self.bodies.get_mut(entity).ok().map(|(key, body)| (key, &mut body.into_inner().0))
    }

    pub(crate) fn by_key(&mut self, wanted: &SourceKey) -> Option<&mut Document> {
        let (_, body) = self.bodies.iter_mut().find(|(key, _)| *key == wanted)?;
        Some(&mut body.into_inner().0)
    }

    /// The row nearest to a point of the screen, and the point in that row's coordinates.
    pub(crate) fn nearest(&self, point: CssPoint) -> Option<(Entity, Point)> {
        let column = self.viewport.column;
        let mut point = self.screen.device_point(point);
        point.y = point.y.min(column.max.y).max(column.min.y);
        let slot = self.layout.nearest(point.y - column.min.y)?;
        Some((slot.entity, slot.local(&self.viewport, point)))
    }

    /// What a click at a point does, if it is on a fold, link or button of a row.
    pub fn action_at(&self, point: CssPoint) -> Option<Action> {
        let (entity, point) = self.nearest(point)?;
        let (key, body) = self.get(entity)?;
        body.target_at(point).map(|target| Action::Use(key.clone(), target.clone()))
    }

    /// Whether there is selectable text at a point.
    pub fn is_text_at(&self, point: CssPoint) -> bool {
        self.nearest(point).is_some_and(|(entity, point)| {
            self.get(entity).is_some_and(|(_, body)| body.is_text_at(point))
        })
    }

    /// Visits the folds, links and buttons of one visible row: their row-local rectangles and names.
    pub fn targets(&self, slot: &Slot, mut visit: impl FnMut(Rect, &Target, &str)) {
        if let Some((_, body)) = self.get(slot.entity) {
            body.targets(-slot.top..self.viewport.height() - slot.top, &mut visit);
        }
    }

    /// The anchor that keeps the screen as it is.
    pub fn top_line(&self) -> Option<Anchor> {
        self.visible().next().map(|(slot, key, body)| top_line(slot, key, body))
    }
}

/// The line of a row that lies at the viewport's top.
pub(crate) fn top_line(slot: &Slot, key: &SourceKey, body: &Document) -> Anchor {
    let spot = body.spot_at_y((-slot.top).max(0));
    Anchor { key: key.clone(), spot, y: slot.top + body.y_of(spot) }
}
