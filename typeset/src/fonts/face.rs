//! One loaded font.

use std::sync::Arc;

use cosmic_text::{
    Attrs, AttrsList, FontSystem, ShapeWord, Shaping,
    fontdb::{Database, Source},
    skrifa::{FontRef, GlyphId, MetadataProvider},
};
use unicode_bidi::Level;

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A decoded font file.
pub struct FontData(Vec<u8>);

impl FontData {
    /// Unpacks a WOFF2 file. That takes milliseconds, so do it between frames.
    pub fn decode(woff2: &[u8]) -> Option<Self> {
        wuff::decompress_woff2(woff2).ok().map(Self)
    }

    pub(super) fn into_face(self) -> Option<Face> {
        Face::new(Arc::new(self.0.into_boxed_slice()))
    }
}

/// A glyph of a shaped word. Lengths are in ems.
#[derive(Clone, Copy, Debug)]
pub struct WordGlyph {
    pub id: u16,
    /// The first byte of its cluster, in the word.
    pub start: u16,
    pub advance: f32,
    pub offset: [f32; 2],
}

/// Each face has a font system to itself. That leaves the choice of face to the catalogue, which
/// also knows the absent ones.
pub struct Face {
    bytes: Bytes,
    system: FontSystem,
}

impl Face {
    pub fn new(bytes: Bytes) -> Option<Self> {
        let mut database = Database::new();
        let id = *database.load_font_source(Source::Binary(bytes.clone())).first()?;
        let mut system = FontSystem::new_with_locale_and_db(String::new(), database);
        // Shaping panics in a system without a usable font.
        system.get_font(id, Attrs::new().weight)?;
        Some(Self { bytes, system })
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn font(&self) -> Option<FontRef<'_>> {
        FontRef::new(self.bytes()).ok()
    }

    pub fn glyph_for(&self, c: char) -> Option<u16> {
        self.font()?.charmap().map(c).map(GlyphId::to_u32)?.try_into().ok()
    }

    /// The glyphs of `word`, from left to right.
    pub fn shape(&mut self, word: &str, rtl: bool) -> Arc<[WordGlyph]> {
        let (attrs, range) = (AttrsList::new(&Attrs::new()), 0..word.len());
        let level = if rtl { Level::rtl() } else { Level::ltr() };
        let shaped =
            ShapeWord::new(&mut self.system, word, &attrs, range, level, false, Shaping::Advanced);
        let glyphs = shaped.glyphs.iter().map(|glyph| WordGlyph {
            id: glyph.glyph_id,
            start: glyph.start as u16,
            advance: glyph.x_advance,
            offset: [glyph.x_offset, glyph.y_offset],
        });
        glyphs.collect()
    }
}
