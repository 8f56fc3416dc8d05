//! Everything between a transcript's [`Row`](ringside_protocol::Row) and coloured quads.
//!
//! A [`Document`] takes one row through three steps, and keeps the result of each:
//!
//! 1. `compose` parses the row into *blocks* of bounded size: styled text, one-line bars, table
//!    rows, pictures. Blocks know neither width nor fonts nor colours.
//! 2. `layout` turns a block into a *drawing* in device pixels, with `text` to shape and wrap.
//!    Only blocks near the screen get one; the others have an estimated height.
//! 3. `document` paints the visible lines of those drawings into a [`Scene`], with sprites that
//!    `raster` keeps in one atlas.
//!
//! The [`Typesetter`] owns what documents share: fonts, shaped words, the atlas, syntax colours and
//! image sizes, each within a ceiling from `limits`. What it lacks it asks for as a [`Need`].
//!
//! This crate knows neither Bevy nor a browser, a GPU, I/O or a clock.

mod block;
mod cache;
mod compose;
mod document;
mod fonts;
mod geometry;
mod highlights;
mod images;
mod label;
mod layout;
mod limits;
mod local_time;
mod raster;
mod readout;
mod scene;
mod target;
mod text;
mod theme;
mod typesetter;

pub use document::{Document, Marks, Reveal};
pub use fonts::{FontData, FormulaSetter, SystemFonts, SystemWord};
pub use geometry::{Device, Point, Rect, Size, Style};
pub use images::{ImageId, ImageSource, LoadedImage};
pub use label::{Label, LabelStyle};
pub use local_time::Calendar;
pub(crate) use raster::RowIcon;
pub use raster::{ATLAS_SIZE, AtlasPatch, Brush};
pub use scene::{Quad, Scene, Texture};
pub use target::{Bookmarking, Fold, Spot, Standing, Surroundings, Target};
pub use theme::{BEHIND_IMAGES, Color, Palette, Theme};
pub use typesetter::{Need, TypesetStats, Typesetter};

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Typesetter, Document, Label)>();
};
