//! Rows as entities.

use std::hash::{Hash, Hasher};

use bevy::prelude::{Component, Deref, DerefMut, Entity, Resource};
use ringside_protocol::{ObjectId, RawRow};
use ringside_typeset::{Document, Scene, Typesetter};
use serde::Serialize;

/// A row's identity. It stays valid as the transcript grows and across server restarts.
///
/// Keys are equal if they start at the same raw row, because a live tool group grows at its end.
#[derive(Component, Clone, Debug, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceKey {
    /// The first raw row.
    pub raw_start: RawRow,
    /// One past the last raw row.
    pub raw_end: RawRow,
    /// The object that those raw rows belong to.
    pub object_id: ObjectId,
}

impl SourceKey {
    /// Whether a raw row is one of this row's.
    pub fn holds(&self, object: &ObjectId, row: RawRow) -> bool {
        (self.raw_start..self.raw_end).contains(&row) && self.object_id == *object
    }
}

impl PartialEq for SourceKey {
    fn eq(&self, other: &Self) -> bool {
        self.raw_start == other.raw_start && self.object_id == other.object_id
    }
}

impl Hash for SourceKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.raw_start, &self.object_id).hash(state);
    }
}

/// A row's text with its folds and its measured geometry.
#[derive(Component, Deref, DerefMut)]
pub struct Body(pub Document);

/// Marks a row whose [`Body`] holds shaped text, which is released once the reader is far away.
#[derive(Component)]
pub struct Shaped;

/// The entity of each row of the viewed window, in the window's order.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct RowEntities(pub Vec<Entity>);

/// The typesetter, with the fonts and the glyph atlas that rows and chrome share.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Press(pub Typesetter);

/// The quads of the visible rows and of all that moves with them, in the screen's device pixels.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct RowScene(pub Scene);
