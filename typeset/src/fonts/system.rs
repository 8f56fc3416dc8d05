//! Words in scripts that no bundled font has, which the host shapes and draws with its own fonts.

use crate::Rect;

/// A word, and how it is set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SystemWord {
    /// Its characters.
    pub text: Box<str>,
    /// The size of its font, in device pixels.
    pub size: u16,
    /// Whether it is bold.
    pub bold: bool,
}

/// The host's way to set such a word.
#[derive(Clone, Copy)]
pub struct SystemFonts {
    /// Its advance, in device pixels.
    pub measure: fn(&SystemWord) -> f32,
    /// How far it covers each pixel of an area around its origin, row by row.
    pub draw: fn(&SystemWord, Rect) -> Vec<u8>,
}
