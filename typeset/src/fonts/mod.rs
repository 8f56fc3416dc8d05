//! The fonts in memory, the choice among them, and the words they have shaped.

mod catalogue;
mod face;

use std::{mem, sync::Arc};

pub use catalogue::{Cut, FaceId};
pub use face::{Face, FontData, WordGlyph};
use unicode_width::UnicodeWidthStr;

use crate::{
    cache::TextCache,
    limits::{CACHED_WORDS, FONT_BYTES},
};

#[derive(Default)]
enum State {
    #[default]
    Absent,
    Asked,
    Loaded(Box<Face>),
    Failed,
}

#[derive(Default)]
struct Slot {
    state: State,
    used: u64,
}

/// The face for some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Face(FaceId),
    /// It is on its way. The text gets blank space until then.
    Pending,
}

pub struct Fonts {
    slots: Vec<Slot>,
    wanted: Vec<FaceId>,
    words: TextCache<Arc<[WordGlyph]>>,
    word_key: String,
    frame: u64,
    /// Whether a font has come that no frame has used yet.
    has_news: bool,
}

impl Default for Fonts {
    fn default() -> Self {
        let mut slots: Vec<Slot> = (0..FaceId::count()).map(|_| Slot::default()).collect();
        for (slot, bytes) in slots.iter_mut().zip(catalogue::BUILT_IN) {
            slot.state = Face::new(Arc::new(bytes)).into();
        }
        let words = TextCache::new(CACHED_WORDS);
        Self {
            slots,
            wanted: Vec::new(),
            words,
            word_key: String::new(),
            frame: 0,
            has_news: false,
        }
    }
}

impl From<Option<Face>> for State {
    fn from(face: Option<Face>) -> Self {
        face.map_or(Self::Failed, |face| Self::Loaded(Box::new(face)))
    }
}

impl Fonts {
    /// The face, if it is loaded. Otherwise it is asked for.
    pub fn face(&mut self, id: FaceId) -> Option<&mut Face> {
        let slot = &mut self.slots[id.index()];
        slot.used = self.frame;
        if matches!(slot.state, State::Absent) {
            slot.state = State::Asked;
            self.wanted.push(id);
        }
        if let State::Loaded(face) = &mut slot.state { Some(face) } else { None }
    }

    pub fn is_pending(&self, id: FaceId) -> bool {
        matches!(self.slots[id.index()].state, State::Asked)
    }

    pub fn has_failed(&self, file: &str) -> bool {
        FaceId::named(file).is_some_and(|id| matches!(self.slots[id.index()].state, State::Failed))
    }

    /// The face for one grapheme. If none has it, a built-in one draws a box.
    pub fn choose(&mut self, grapheme: &str, cut: Cut, japanese: bool) -> Choice {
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
                return Choice::Face(id);
            } else if self.is_pending(id) {
                return Choice::Pending;
            }
        }
        Choice::Face(cut.built_in())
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
            let state = font.and_then(FontData::into_face).into();
            self.slots[id.index()] = Slot { state, used: self.frame };
            self.has_news = true;
        }
    }

    /// Marks a face as on screen.
    pub fn touch(&mut self, id: FaceId) {
        self.slots[id.index()].used = self.frame;
    }

    pub fn bytes(&self) -> usize {
        self.slots.iter().map(Slot::bytes).sum()
    }

    /// Frees the lazy faces used longest ago, but none that the last frame used.
    pub fn begin_frame(&mut self) {
        // Text that waits for one font still needs its others, or it would ask in circles.
        let is_filling = mem::take(&mut self.has_news)
            || self.slots.iter().any(|slot| matches!(slot.state, State::Asked));
        while !is_filling && self.bytes() > FONT_BYTES {
            let lazy = self.slots.iter_mut().skip(catalogue::BUILT_IN.len());
            let idle = lazy.filter(|slot| slot.bytes() > 0 && slot.used < self.frame);
            let Some(stalest) = idle.min_by_key(|slot| slot.used) else { break };
            stalest.state = State::Absent;
        }
        self.frame += 1;
    }
}

impl Slot {
    fn bytes(&self) -> usize {
        if let State::Loaded(face) = &self.state { face.bytes().len() } else { 0 }
    }
}
