//! Turning shapes into sprites, and sprites into quads.

mod atlas;
mod bitmap;
mod brush;
mod glyph;
mod icon;

pub(crate) use atlas::Atlas;
pub use atlas::{ATLAS_SIZE, AtlasPatch};
pub(crate) use bitmap::Outline;
pub use brush::Brush;
pub(crate) use glyph::GlyphKey;
pub(crate) use icon::RowIcon;
