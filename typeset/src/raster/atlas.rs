//! The one texture that holds every sprite.

use std::mem;

use etagere::{BucketedAtlasAllocator, size2};
use rustc_hash::FxHashMap;

use super::{GlyphKey, RowIcon, bitmap::Bitmap};
use crate::{Rect, geometry::rect};

/// The width and height of the atlas texture. Its first texel is white, for plain fills.
pub const ATLAS_SIZE: i32 = 2048;

/// The white square in the corner. Sprites lie below it.
const WHITE_SIDE: i32 = 2;

/// Sprites remembered, blank ones included.
const SPRITES: usize = 1 << 15;

/// New pixels for a part of the atlas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AtlasPatch {
    /// The part.
    pub rect: Rect,
    /// Its rows from the top, premultiplied.
    pub rgba: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SpriteKey {
    Glyph(GlyphKey),
    Icon { icon: RowIcon, side: i32 },
    Ring { radius: i32, thickness: i32 },
    Outline(u64),
    SystemWord(u64),
}

#[derive(Clone, Copy)]
pub struct Sprite {
    /// Relative to the origin of what it shows.
    pub bounds: Rect,
    pub uv: [f32; 4],
    pub is_colored: bool,
}

/// When it fills, it starts over: one screen's sprites are quick to draw again.
pub struct Atlas {
    allocator: BucketedAtlasAllocator,
    sprites: FxHashMap<SpriteKey, Option<Sprite>>,
    patches: Vec<AtlasPatch>,
    is_full: bool,
    /// Whether this frame began with an empty atlas, so that another try would do no better.
    is_fresh: bool,
    restarts: u64,
}

impl Default for Atlas {
    fn default() -> Self {
        let rgba = vec![255; 4 * (WHITE_SIDE * WHITE_SIDE) as usize];
        Self {
            allocator: BucketedAtlasAllocator::new(size2(ATLAS_SIZE, ATLAS_SIZE - WHITE_SIDE)),
            sprites: FxHashMap::default(),
            patches: vec![AtlasPatch { rect: rect(0, 0, WHITE_SIDE, WHITE_SIDE), rgba }],
            is_full: false,
            is_fresh: true,
            restarts: 0,
        }
    }
}

impl Atlas {
    pub fn clear(&mut self) {
        // Growing the table again each time would leave holes in a heap that never shrinks.
        self.sprites.clear();
        let sprites = mem::take(&mut self.sprites);
        *self = Self { sprites, restarts: self.restarts + 1, ..Self::default() };
    }

    pub fn restarts(&self) -> u64 {
        self.restarts
    }

    pub fn begin_frame(&mut self) {
        if self.is_full {
            self.clear();
        }
        self.is_fresh = self.sprites.is_empty();
    }

    pub fn wants_repaint(&self) -> bool {
        self.is_full && !self.is_fresh
    }

    pub fn len(&self) -> usize {
        self.sprites.len()
    }

    pub fn take_patches(&mut self) -> Vec<AtlasPatch> {
        mem::take(&mut self.patches)
    }

    /// What is known of a sprite: that it is blank, or where it is.
    pub(super) fn get(&self, key: SpriteKey) -> Option<Option<Sprite>> {
        self.sprites.get(&key).copied()
    }

    pub(super) fn sprite(
        &mut self,
        key: SpriteKey,
        draw: impl FnOnce() -> Option<Bitmap>,
    ) -> Option<Sprite> {
        if let Some(known) = self.get(key) {
            return known;
        }
        self.is_full |= self.sprites.len() >= SPRITES;
        if self.is_full {
            return None;
        }
        let sprite = draw().and_then(|bitmap| self.store(bitmap));
        self.sprites.insert(key, sprite);
        sprite
    }

    fn store(&mut self, Bitmap { bounds, rgba, is_colored }: Bitmap) -> Option<Sprite> {
        let allocation = self.allocator.allocate(size2(bounds.width(), bounds.height()));
        self.is_full |= allocation.is_none();
        let corner = allocation?.rectangle.min;
        let place = rect(corner.x, corner.y + WHITE_SIDE, bounds.width(), bounds.height());
        self.patches.push(AtlasPatch { rect: place, rgba });
        let Rect { min, max } = place.inflate(-1, -1);
        let uv = [min.x, min.y, max.x, max.y].map(|edge| edge as f32 / ATLAS_SIZE as f32);
        Some(Sprite { bounds: bounds.inflate(-1, -1), uv, is_colored })
    }
}
