//! What all documents share.

use std::{mem, sync::Arc};

use ringside_protocol::{HighlightRequest, Highlights, SessionId};

use crate::{
    AtlasPatch, Calendar, FontData, FormulaSetter, ImageId, ImageSource, Label, LoadedImage,
    Palette, Style, SystemFonts, cache::TextCache, fonts::Fonts, geometry::Scale,
    highlights::HighlightCache, images::Images, limits::CACHED_LABELS, raster::Atlas,
};

/// Something to fetch and hand to the [`Typesetter`].
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    /// A file in `assets/fonts/lazy`, for [`Typesetter::add_font`].
    Font(&'static str),
    /// Syntax colours, for [`Typesetter::add_highlights`].
    Highlight(HighlightRequest),
    /// An image, for [`Typesetter::set_image`].
    Image(ImageId, ImageSource),
}

/// Work done and memory held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypesetStats {
    /// Times a document first shaped something after being made, updated, released or rewrapped.
    pub rows_shaped: u64,
    /// Blocks laid out.
    pub blocks_shaped: u64,
    /// Bytes of text in those blocks.
    pub bytes_shaped: u64,
    /// Bytes of source parsed for measuring.
    pub bytes_parsed: u64,
    /// Sprites in the atlas.
    pub glyphs_cached: u64,
    /// The size of the fonts held.
    pub font_bytes: u64,
    /// The size of the image textures held.
    pub image_bytes: u64,
}

/// Fonts, the atlas and every other cache that documents share.
pub struct Typesetter {
    style: Style,
    palette: Palette,
    pub(crate) calendar: Calendar,
    pub(crate) frame: u64,
    /// Counts fonts and images, so that a drawing made without one can tell when to try again.
    pub(crate) arrivals: u64,
    /// The last arrival of a font that had failed. Any drawing made before it may hold boxes.
    pub(crate) last_recovery: u64,
    pub(crate) fonts: Fonts,
    pub(crate) atlas: Atlas,
    pub(crate) highlights: HighlightCache,
    pub(crate) images: Images,
    pub(crate) labels: TextCache<Label>,
    pub(crate) label_key: String,
    pub(crate) needs: Vec<Need>,
    pub(crate) work: TypesetStats,
}

impl Default for Typesetter {
    fn default() -> Self {
        Self {
            style: Style::default(),
            palette: Palette::default(),
            calendar: Calendar::default(),
            frame: 0,
            arrivals: 0,
            last_recovery: 0,
            fonts: Fonts::default(),
            atlas: Atlas::default(),
            highlights: HighlightCache::default(),
            images: Images::default(),
            labels: TextCache::new(CACHED_LABELS),
            label_key: String::new(),
            needs: Vec::new(),
            work: TypesetStats::default(),
        }
    }
}

impl Typesetter {
    /// Sets what rows are set for. Documents notice by themselves; a new theme reshapes nothing.
    pub fn set_style(&mut self, style: Style) {
        if style.scale().ratio != self.scale().ratio {
            self.labels.clear();
            self.atlas.clear();
        }
        (self.style, self.palette) = (style, *style.theme.palette());
    }

    /// The colours in force.
    pub fn palette(&self) -> Palette {
        self.palette
    }

    /// Paints with other colours than the theme's, until the style is set again.
    pub fn set_palette(&mut self, palette: Palette) {
        self.palette = palette;
    }

    /// Changes whenever quads that were painted earlier may have gone stale.
    pub fn revision(&self) -> u64 {
        self.arrivals + self.atlas.restarts()
    }

    /// What rows are set for.
    pub fn style(&self) -> Style {
        self.style
    }

    pub(crate) fn scale(&self) -> Scale {
        self.style.scale()
    }

    /// Starts a frame that paints. What the last one did not paint may now be evicted.
    pub fn begin_frame(&mut self) {
        self.images.trim(self.frame);
        self.atlas.begin_frame();
        self.frame += 1;
    }

    /// While hurried, painting makes do with the syntax colours in hand and asks for no more.
    pub fn set_hurried(&mut self, is_hurried: bool) {
        (self.highlights.is_hurried, self.highlights.has_deferred) = (is_hurried, false);
    }

    /// Whether it has since painted code whose colours it would otherwise have asked for.
    pub fn has_deferred(&self) -> bool {
        self.highlights.has_deferred
    }

    /// Whether this frame lacks sprites that the next one would have.
    pub fn wants_repaint(&self) -> bool {
        self.atlas.wants_repaint()
    }

    /// Pixels to copy into the atlas texture, in order, before drawing the scene.
    pub fn take_atlas_patches(&mut self) -> Vec<AtlasPatch> {
        self.atlas.take_patches()
    }

    /// Starts over with blank textures, as after a lost context. Nothing moves.
    pub fn forget_textures(&mut self) {
        self.atlas.clear();
        self.images.forget_textures();
    }

    /// What to fetch. Each need is raised once, and should be answered even if it fails.
    pub fn take_needs(&mut self) -> Vec<Need> {
        self.needs.extend(self.fonts.take_wanted().map(Need::Font));
        mem::take(&mut self.needs)
    }

    /// Answers a [`Need::Font`], with `None` if it failed. One that failed may still be added later.
    pub fn add_font(&mut self, file: &str, font: Option<FontData>) {
        self.arrivals += 1;
        if font.is_some() && self.fonts.has_failed(file) {
            self.last_recovery = self.arrivals;
        }
        self.fonts.add(file, font);
        self.labels.clear();
    }

    /// Says how formulas are set. Say it again when the setter has new answers.
    pub fn set_formulas(&mut self, setter: FormulaSetter) {
        self.arrivals += 1;
        (self.fonts.formulas, self.last_recovery) = (setter, self.arrivals);
    }

    /// Answers a [`Need::Highlight`], with no spans if it failed.
    pub fn add_highlights(&mut self, request: &HighlightRequest, highlights: Highlights) {
        self.highlights.answer(request, highlights.spans.into());
    }

    /// Says whose rows are laid out from now on, since two transcripts may name their images alike.
    pub fn set_transcript(&mut self, id: Option<SessionId>) {
        self.images.transcript = id;
    }

    /// Answers a [`Need::Image`], with `None` if it failed.
    pub fn set_image(&mut self, id: ImageId, loaded: Option<LoadedImage>) {
        self.images.set(id, loaded);
        self.arrivals += 1;
    }

    /// Keeps an image loaded while it is shown outside any row. True if it has a texture.
    pub fn show_image(&mut self, id: ImageId, source: &ImageSource) -> bool {
        self.images.show(id, source, self.frame, &mut self.needs)
    }

    /// An image's own width and height if it has a texture, which then stays for this frame.
    pub fn image_size(&mut self, id: ImageId) -> Option<[u32; 2]> {
        self.images.keep(id, self.frame)
    }

    /// Lets one remote image load, after a click on its [`Target::LoadImage`](crate::Target).
    pub fn allow_remote_image(&mut self, url: &Arc<str>) {
        self.images.allow(url, self.frame);
        self.arrivals += 1;
    }

    /// Asks again for an image that failed, or for all that did.
    pub fn retry_images(&mut self, only: Option<ImageId>) {
        self.images.retry(|id| only.is_none_or(|only| only == id));
        self.arrivals += 1;
    }

    /// Lets the host draw the scripts that no bundled font has. Without it they are boxes.
    pub fn set_system_fonts(&mut self, fonts: SystemFonts) {
        self.fonts.system = Some(fonts);
    }

    /// Images whose textures should be freed.
    pub fn take_evicted_images(&mut self) -> Vec<ImageId> {
        self.images.take_evicted()
    }

    /// Work done so far, and memory held now.
    pub fn stats(&self) -> TypesetStats {
        TypesetStats {
            glyphs_cached: self.atlas.len() as u64,
            font_bytes: self.fonts.bytes() as u64,
            image_bytes: self.images.bytes() as u64,
            ..self.work
        }
    }
}
