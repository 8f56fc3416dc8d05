//! Colours. Layout names them by [`Ink`], so a change of theme moves nothing.

use ringside_protocol::TokenClass;

/// An sRGB colour with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Leaves a texture as it is.
    pub const WHITE: Self = rgb(0xffffff);

    /// The same colour at another opacity.
    pub const fn with_alpha(self, alpha: u8) -> Self {
        let [r, g, b, _] = self.0;
        Self([r, g, b, alpha])
    }
}

const fn rgb(hex: u32) -> Color {
    Color((hex << 8 | 0xff).to_be_bytes())
}

/// Dark or light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Theme {
    /// Light text on a dark ground.
    #[default]
    Dark,
    /// Dark text on a light ground.
    Light,
}

impl Theme {
    /// The theme's colours.
    pub fn palette(self) -> &'static Palette {
        match self {
            Self::Dark => &DARK,
            Self::Light => &LIGHT,
        }
    }
}

/// The colours of a theme. Every text colour meets WCAG AA on every surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Palette {
    /// The page.
    pub ground: Color,
    /// The sidebar, bars and listings.
    pub panel: Color,
    /// Fields, buttons and cards.
    pub raised: Color,
    /// A control under the pointer.
    pub hover: Color,
    /// Outlines and rules.
    pub border: Color,
    /// Body text.
    pub text: Color,
    /// Headings and bold text.
    pub strong: Color,
    /// Secondary text.
    pub muted: Color,
    /// Links and active controls.
    pub accent: Color,
    /// Text on [`accent`](Self::accent).
    pub on_accent: Color,
    /// Deliberate emphasis.
    pub warm: Color,
    /// Real errors, as marks and outlines.
    pub ember: Color,
    /// Real errors, as text. In the dark it is lighter than [`ember`](Self::ember), for contrast.
    pub ember_text: Color,
    /// Behind selected text; translucent.
    pub selection: Color,
    /// Red, green, yellow, blue, magenta and cyan, for code and terminals.
    hues: [Color; 6],
}

static DARK: Palette = Palette {
    ground: rgb(0x050a0c),
    panel: rgb(0x0a1316),
    raised: rgb(0x102025),
    hover: rgb(0x14272d),
    border: rgb(0x1c3239),
    text: rgb(0xc0e0e4),
    strong: rgb(0xeaf8fa),
    muted: rgb(0x7d9ea4),
    accent: rgb(0x2dd4bf),
    on_accent: rgb(0x03201c),
    warm: rgb(0xd47c2c),
    ember: rgb(0xd4412c),
    ember_text: rgb(0xf2806e),
    selection: rgb(0x2dd4bf).with_alpha(0x48),
    hues: [
        rgb(0xf28b82),
        rgb(0x8fd694),
        rgb(0xe6c07b),
        rgb(0x7fb8f5),
        rgb(0xc8a2f0),
        rgb(0x5fd7d0),
    ],
};

static LIGHT: Palette = Palette {
    ground: rgb(0xfcfefe),
    panel: rgb(0xf2f7f8),
    raised: rgb(0xe7f2f2),
    hover: rgb(0xdfecec),
    border: rgb(0xd0e0e2),
    text: rgb(0x1b3338),
    strong: rgb(0x07191d),
    muted: rgb(0x4d6a70),
    accent: rgb(0x0a7065),
    on_accent: rgb(0xffffff),
    warm: rgb(0x9a500c),
    ember: rgb(0xb82f1c),
    ember_text: rgb(0xb82f1c),
    selection: rgb(0x14b8a6).with_alpha(0x48),
    hues: [
        rgb(0xb3261e),
        rgb(0x1a6e2e),
        rgb(0x805a00),
        rgb(0x1a5cb8),
        rgb(0x7a3db8),
        rgb(0x0a6c75),
    ],
};

/// A colour by its purpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ink {
    #[default]
    Text,
    Strong,
    Muted,
    Accent,
    Warm,
    Error,
    Panel,
    Raised,
    Border,
    /// Behind inline code, on any surface.
    Chip,
    ErrorWash,
    ErrorOutline,
    Hue(Hue),
    /// A faint tint of a hue, to go behind text.
    Wash(Hue),
}

/// In the order of a terminal's colours 1 to 6.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hue {
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
}

impl Hue {
    pub const ALL: [Self; 6] =
        [Self::Red, Self::Green, Self::Yellow, Self::Blue, Self::Magenta, Self::Cyan];
}

impl From<TokenClass> for Ink {
    fn from(class: TokenClass) -> Self {
        match class {
            TokenClass::Comment => Self::Muted,
            TokenClass::Keyword => Self::Hue(Hue::Magenta),
            TokenClass::String | TokenClass::Inserted => Self::Hue(Hue::Green),
            TokenClass::Constant => Self::Hue(Hue::Yellow),
            TokenClass::Function => Self::Hue(Hue::Blue),
            TokenClass::Type | TokenClass::Property => Self::Hue(Hue::Cyan),
            TokenClass::Deleted => Self::Hue(Hue::Red),
            TokenClass::Plain => Self::Text,
        }
    }
}

impl Default for Palette {
    fn default() -> Self {
        *Theme::default().palette()
    }
}

impl Palette {
    /// The text of a line that a diff adds.
    pub fn inserted(&self) -> Color {
        self.ink(Ink::Hue(Hue::Green))
    }

    /// The text of a line that it removes.
    pub fn deleted(&self) -> Color {
        self.ink(Ink::Hue(Hue::Red))
    }

    /// The colour of one of the things that a chart compares. After the fifth, all are alike.
    pub fn series(&self, index: usize) -> Color {
        let hues = [Hue::Blue, Hue::Magenta, Hue::Yellow, Hue::Red].map(Ink::Hue);
        self.ink([Ink::Accent].into_iter().chain(hues).nth(index).unwrap_or(Ink::Muted))
    }

    pub(crate) fn ink(&self, ink: Ink) -> Color {
        match ink {
            Ink::Text => self.text,
            Ink::Strong => self.strong,
            Ink::Muted => self.muted,
            Ink::Accent => self.accent,
            Ink::Warm => self.warm,
            Ink::Error => self.ember_text,
            Ink::Panel => self.panel,
            Ink::Raised => self.raised,
            Ink::Border => self.border,
            Ink::Chip => self.muted.with_alpha(0x24),
            Ink::ErrorWash => self.ember.with_alpha(0x14),
            Ink::ErrorOutline => self.ember.with_alpha(0x70),
            Ink::Hue(hue) => self.hues[hue as usize],
            Ink::Wash(hue) => self.hues[hue as usize].with_alpha(0x1a),
        }
    }

    /// The tint of a match, which is stronger for the one in view.
    pub fn hit(&self, current: bool) -> Color {
        DARK.warm.with_alpha(if current { 0x78 } else { 0x40 })
    }
}

/// Shows through the clear parts of an image, in both themes. Most are drawn for a white page, and
/// white strokes can still be told from this.
pub const BEHIND_IMAGES: Color = Color([0xd4, 0xda, 0xdc, 0xff]);

#[cfg(test)]
mod tests {
    use super::*;

    impl Color {
        /// The WCAG contrast ratio of two opaque colours.
        fn contrast(self, other: Self) -> f32 {
            let (a, b) = (self.luminance() + 0.05, other.luminance() + 0.05);
            a.max(b) / a.min(b)
        }

        /// This colour blended onto an opaque one.
        fn over(self, ground: Self) -> Self {
            let alpha = u32::from(self.0[3]);
            let mix = |i: usize| {
                ((u32::from(self.0[i]) * alpha + u32::from(ground.0[i]) * (255 - alpha)) / 255)
                    as u8
            };
            Self([mix(0), mix(1), mix(2), 255])
        }

        fn luminance(self) -> f32 {
            let linear = |i: usize| match f32::from(self.0[i]) / 255.0 {
                dark @ ..=0.04045 => dark / 12.92,
                light => ((light + 0.055) / 1.055).powf(2.4),
            };
            0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2)
        }
    }

    #[test]
    fn all_text_meets_wcag_aa() {
        for p in [&DARK, &LIGHT] {
            let check = |text: Color, surface: Color| {
                assert!(text.contrast(surface) >= 4.5, "{text:?} on {surface:?}");
            };
            let inks = [p.text, p.strong, p.muted, p.accent, p.warm, p.ember_text];
            let washes = Hue::ALL.map(|hue| p.ink(Ink::Wash(hue)).over(p.panel));
            let tints = [Ink::Chip, Ink::ErrorWash].map(|ink| p.ink(ink).over(p.ground));
            for surface in [&[p.ground, p.panel, p.raised, p.hover][..], &washes, &tints].concat() {
                inks.iter().chain(&p.hues).for_each(|&text| check(text, surface));
            }
            for mark in [p.selection, p.hit(false), p.hit(true)] {
                check(p.text, mark.over(p.raised));
            }
            check(p.on_accent, p.accent);
        }
    }
}
