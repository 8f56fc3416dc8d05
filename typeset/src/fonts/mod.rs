//! The fonts in memory, the choice among them, and the words they have shaped.
//!
//! A font stays once it has come. All of them together take 12 MB, and decoding them again and
//! again would fragment the heap by more than evicting them saves.

mod catalogue;
mod face;
mod formulas;
mod system;

use std::sync::Arc;

pub use catalogue::{Cut, FaceId};
pub use face::{Face, FontData, WordGlyph};
pub use formulas::FormulaSetter;
pub use system::{SystemFonts, SystemWord};
use unicode_width::UnicodeWidthStr;

use crate::{cache::TextCache, limits::CACHED_WORDS};

enum FontState {
    Absent,
    Asked,
    Loaded(Box<Face>),
    Failed,
}

/// The face for some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaceChoice {
    Face(FaceId),
    /// It is on its way. The text gets blank space until then.
    Pending,
    /// No bundled font has it, and the host draws it.
    System,
}

pub struct Fonts {
    states: Vec<FontState>,
    wanted: Vec<FaceId>,
    words: TextCache<Arc<[WordGlyph]>>,
    word_key: String,
    pub system: Option<SystemFonts>,
    pub formulas: FormulaSetter,
}

impl Default for Fonts {
    fn default() -> Self {
        let built_in = catalogue::BUILT_IN.map(|bytes| Face::new(Arc::new(bytes)).into());
        let mut states = Vec::from(built_in);
        states.resize_with(FaceId::count(), || FontState::Absent);
        let words = TextCache::new(CACHED_WORDS);
        let (wanted, word_key, system, formulas) = Default::default();
        Self { states, wanted, words, word_key, system, formulas }
    }
}

impl From<Option<Face>> for FontState {
    fn from(face: Option<Face>) -> Self {
        face.map_or(Self::Failed, |face| Self::Loaded(Box::new(face)))
    }
}

impl Fonts {
    /// The face, if it is loaded. Otherwise it is asked for.
    pub fn face(&mut self, id: FaceId) -> Option<&mut Face> {
        let state = &mut self.states[id.index()];
        if matches!(state, FontState::Absent) {
            *state = FontState::Asked;
            self.wanted.push(id);
        }
        if let FontState::Loaded(face) = state { Some(face) } else { None }
    }

    pub fn is_pending(&self, id: FaceId) -> bool {
        matches!(self.states[id.index()], FontState::Asked)
    }

    pub fn has_failed(&self, file: &str) -> bool {
        FaceId::named(file).is_some_and(|id| matches!(self.states[id.index()], FontState::Failed))
    }

    /// The face for one grapheme. If none has it and the host has no fonts, a built-in one draws a box.
    pub fn choose(&mut self, grapheme: &str, cut: Cut, japanese: bool) -> FaceChoice {
        let first = grapheme.chars().next().unwrap_or(' ');
        let covering = FaceId::covering(first, japanese);
        let is_alphabet = covering.is_some_and(|id| id.index() <= Cut::Mono.extended().index());
        // Symbols that are text by default turn wide when they are meant as emoji.
        let is_symbol = is_alphabet || ('\u{2000}'..'\u{2c00}').contains(&first);
        let is_emoji = (is_symbol || grapheme.contains('\u{fe0f}')) && grapheme.width() > 1;
        let has_marks = grapheme.chars().nth(1).is_some_and(|c| c < '\u{2000}');
        let candidates = [
            catalogue::EMOJI.filter(|_| is_emoji),
            (!has_marks).then(|| cut.built_in()),
            is_alphabet.then(|| cut.extended()),
            covering,
        ];
        for id in candidates.into_iter().flatten() {
            if self.face(id).is_some_and(|face| face.glyph_for(first).is_some()) {
                return FaceChoice::Face(id);
            } else if self.is_pending(id) {
                return FaceChoice::Pending;
            }
        }
        self.system.map_or(FaceChoice::Face(cut.built_in()), |_| FaceChoice::System)
    }

    /// The glyphs of `word` in a loaded face, from left to right.
    pub fn shape(&mut self, id: FaceId, word: &str, rtl: bool) -> Arc<[WordGlyph]> {
        self.word_key.clear();
        self.word_key.extend([char::from(id.0), if rtl { '<' } else { '>' }]);
        self.word_key.push_str(word);
        if let Some(glyphs) = self.words.get(&self.word_key) {
            return glyphs;
        }
        let Some(face) = self.face(id) else { return Arc::default() };
        let glyphs = face.shape(word, rtl);
        self.words.insert(self.word_key.as_str().into(), glyphs.clone());
        glyphs
    }

    pub fn take_wanted(&mut self) -> impl Iterator<Item = &'static str> {
        self.wanted.drain(..).filter_map(FaceId::file)
    }

    pub fn add(&mut self, file: &str, font: Option<FontData>) {
        if let Some(id) = FaceId::named(file) {
            self.states[id.index()] = font.and_then(FontData::into_face).into();
        }
    }

    pub fn bytes(&self) -> usize {
        let size = |state: &FontState| {
            if let FontState::Loaded(face) = state { face.bytes().len() } else { 0 }
        };
        self.states.iter().map(size).sum()
    }
}
