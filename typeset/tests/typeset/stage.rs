//! A typesetter with a stand-in for the viewer around it.

use std::{fs, sync::Arc};

use ringside_protocol::{HighlightRequest, Highlights, Row, TokenClass, TokenSpan};
use ringside_typeset::{
    Document, FontData, LoadedImage, Marks, Need, Point, Rect, Scene, Size, Spot, Style, Target,
    Typesetter,
};

pub const SCREEN: i32 = 800;
pub const ALL: std::ops::Range<Spot> = Spot::START..Spot::END;

pub fn document(row: Row) -> Document {
    Document::new("object".into(), Arc::new(row))
}

pub fn targets(document: &Document) -> Vec<(Rect, Target)> {
    let mut found = Vec::new();
    document.targets(0..document.height(), &mut |area, target, _| {
        found.push((area, target.clone()));
    });
    found
}

pub fn font(file: &str) -> Option<FontData> {
    let path = format!("{}/../assets/fonts/lazy/{file}", env!("CARGO_MANIFEST_DIR"));
    Some(FontData::decode(&fs::read(path).unwrap()).unwrap())
}

/// Colours each `fn` and `let`.
pub fn keywords(request: &HighlightRequest) -> Highlights {
    let words = request.text.match_indices("fn").chain(request.text.match_indices("let"));
    let span = |(at, word): (usize, &str)| {
        TokenSpan(at as u32, (at + word.len()) as u32, TokenClass::Keyword)
    };
    let mut spans: Vec<_> = words.map(span).collect();
    spans.sort_by_key(|span| span.0);
    Highlights { spans }
}

pub struct Stage {
    pub t: Typesetter,
    pub scene: Scene,
}

impl Stage {
    pub fn new(width: i32) -> Self {
        let mut t = Typesetter::default();
        t.set_style(Style { width, ..Style::default() });
        Self { t, scene: Scene::default() }
    }

    /// One frame, with the line of `top` at the top of the screen.
    pub fn frame_at(&mut self, document: &mut Document, top: Spot, marks: &Marks) {
        self.t.begin_frame();
        self.scene.quads.clear();
        document.measure(&mut self.t, top, 0, SCREEN);
        let screen = Rect::from_size(Size::new(self.t.style().width, SCREEN));
        let origin = Point::new(0, -document.y_of(top));
        document.paint(&mut self.t, origin, screen, marks, &mut self.scene);
    }

    pub fn frame(&mut self, document: &mut Document) {
        self.frame_at(document, Spot::START, &Marks::default());
    }

    /// Answers every need, and says whether there was one.
    pub fn supply(&mut self) -> bool {
        let needs = self.t.take_needs();
        for need in &needs {
            match need {
                Need::Font(file) => self.t.add_font(file, font(file)),
                Need::Highlight(request) => self.t.add_highlights(request, keywords(request)),
                Need::Image(id, _) => {
                    let image = LoadedImage { natural: [240, 120], texture_bytes: 4 << 20 };
                    self.t.set_image(*id, Some(image));
                }
            }
        }
        !needs.is_empty()
    }

    /// Runs frames until nothing more is needed.
    pub fn settle(&mut self, document: &mut Document) {
        for _ in 0..8 {
            self.frame(document);
            if !self.supply() && !self.t.wants_repaint() {
                return;
            }
        }
        panic!("the row never settles");
    }

    pub fn show(&mut self, row: Row) -> Document {
        let mut document = document(row);
        self.settle(&mut document);
        document
    }
}
