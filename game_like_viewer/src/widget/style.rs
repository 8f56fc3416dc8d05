//! The sizes and type styles that all widgets share.

use ringside_typeset::{Color, LabelStyle, Palette};

/// The smallest side of anything that a finger must hit.
pub const TARGET: f32 = 44.0;
/// The corners of buttons, fields and list items.
pub const RADIUS: f32 = 8.0;

/// Headings.
pub const TITLE: LabelStyle = LabelStyle { size: 15.0, bold: true, mono: false };
/// Sentences and buttons.
pub const BODY: LabelStyle = LabelStyle { size: 13.5, bold: false, mono: false };
/// Captions and statuses.
pub const SMALL: LabelStyle = LabelStyle { size: 12.0, bold: false, mono: false };
/// The headings of lists and charts.
pub const SMALL_BOLD: LabelStyle = LabelStyle { bold: true, ..SMALL };
/// Keys and recorded events.
pub const CODE: LabelStyle = LabelStyle { size: 11.5, bold: false, mono: true };

/// A colour made partly transparent.
pub fn faded(Color([r, g, b, a]): Color, opacity: f32) -> Color {
    Color([r, g, b, (f32::from(a) * opacity) as u8])
}

/// The background of the selected item of a list.
pub fn selected_tint(palette: &Palette) -> Color {
    faded(palette.accent, 0.12)
}
