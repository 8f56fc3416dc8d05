//! The fonts there are, and which one draws what.

use std::sync::LazyLock;

use cosmic_text::skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
};
use unicode_width::UnicodeWidthChar;

macro_rules! asset {
    ($include:ident, $name:literal) => {
        $include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/fonts/", $name))
    };
}

/// In the order of [`Cut`].
pub static BUILT_IN: [&[u8]; 4] = [
    asset!(include_bytes, "sans.ttf"),
    asset!(include_bytes, "sans-bold.ttf"),
    asset!(include_bytes, "sans-italic.ttf"),
    asset!(include_bytes, "mono.ttf"),
];

/// It starts with the rest of each built-in font, in the same order.
static LAZY: LazyLock<Vec<&str>> =
    LazyLock::new(|| asset!(include_str, "lazy.txt").lines().collect());

/// A version byte, then for each code point the number of the first lazy file that has it.
static COVERAGE: &[u8] = asset!(include_bytes, "coverage.bin");
const HAS_JAPANESE_FORM: u8 = 0x80;
const _: () = assert!(COVERAGE[0] == 1, "unknown version of coverage.bin");

pub static EMOJI: LazyLock<Option<FaceId>> = LazyLock::new(|| FaceId::named("emoji.woff2"));
static JAPANESE: LazyLock<Option<FaceId>> = LazyLock::new(|| FaceId::named("han-japanese.woff2"));

/// One of the four styles that have fonts of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Regular,
    Bold,
    Italic,
    Mono,
}

impl Cut {
    pub fn built_in(self) -> FaceId {
        FaceId(self as u8)
    }

    pub fn extended(self) -> FaceId {
        FaceId(BUILT_IN.len() as u8 + self as u8)
    }

    /// About how many ems `c` takes, whatever fonts have arrived.
    pub fn nominal_width(self, c: char) -> f32 {
        static ASCII: LazyLock<[[f32; 128]; 4]> = LazyLock::new(|| BUILT_IN.map(ascii_widths));
        match (ASCII[self as usize].get(c as usize), c.width()) {
            (Some(&width), _) => width,
            (None, Some(2)) => 1.2,
            (None, Some(1)) => 0.7,
            (None, _) => 0.0,
        }
    }
}

fn ascii_widths(data: &[u8]) -> [f32; 128] {
    let Ok(font) = FontRef::new(data) else { return [0.6; 128] };
    let metrics = font.glyph_metrics(Size::new(1000.0), LocationRef::default());
    let width = |c: usize| metrics.advance_width(font.charmap().map(c as u32)?);
    std::array::from_fn(|c| width(c).map_or(0.6, |width| width / 1000.0))
}

/// A built-in font or a lazy file, loaded or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaceId(pub u8);

impl FaceId {
    pub fn count() -> usize {
        BUILT_IN.len() + LAZY.len()
    }

    pub fn named(file: &str) -> Option<Self> {
        LAZY.iter().position(|&name| name == file).map(|n| Self((BUILT_IN.len() + n) as u8))
    }

    pub fn file(self) -> Option<&'static str> {
        LAZY.get(self.index().checked_sub(BUILT_IN.len())?).copied()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The style that the face is drawn in. Any other has to be imitated.
    pub fn cut(self) -> Cut {
        match self.0 {
            1 | 5 => Cut::Bold,
            2 | 6 => Cut::Italic,
            3 | 7 => Cut::Mono,
            _ => Cut::Regular,
        }
    }

    /// The lazy file for `c`. Han characters have other forms in `japanese` text.
    pub fn covering(c: char, japanese: bool) -> Option<Self> {
        let entry = *COVERAGE.get(1 + c as usize)?;
        if japanese && entry & HAS_JAPANESE_FORM != 0 {
            return *JAPANESE;
        }
        Some(Self(BUILT_IN.len() as u8 + (entry & !HAS_JAPANESE_FORM).checked_sub(1)?))
    }
}
