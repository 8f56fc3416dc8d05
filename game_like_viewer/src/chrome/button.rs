//! Buttons.

use std::borrow::Cow;

use ringside_components::{
    action::Action,
    control::ControlKind,
    screen::{CssPoint, CssRect},
};
use ringside_typeset::LabelStyle;

use super::{
    arrangement::TARGET,
    cut::Cut,
    icon::Icon,
    pen::{BODY, Pen, RADIUS, faded},
};

/// A button looks smaller than the area that takes a touch, by this much on each side.
const INSET: f32 = 5.0;
const ICON_ROOM: f32 = 24.0;

type Text = Cow<'static, str>;

/// A button's name, meaning and look.
pub(super) struct Button {
    name: Text,
    label: Text,
    kind: ControlKind,
    icon: Option<Icon>,
    text: Option<Text>,
    prominent: bool,
    outlined: bool,
}

impl Button {
    /// A button that shows nothing yet. Without an action it is disabled.
    pub fn new(
        name: impl Into<Text>,
        label: impl Into<Text>,
        action: impl Into<Option<Action>>,
    ) -> Self {
        let (name, label, kind) = (name.into(), label.into(), ControlKind::Button(action.into()));
        Self { name, label, kind, icon: None, text: None, prominent: false, outlined: false }
    }

    /// A button that shows its label.
    pub fn worded(
        name: impl Into<Text>,
        label: impl Into<Text>,
        action: impl Into<Option<Action>>,
    ) -> Self {
        let button = Self::new(name, label, action);
        Self { text: Some(button.label.clone()), ..button }
    }

    pub fn toggle(name: &'static str, label: &'static str, action: Action, on: bool) -> Self {
        Self {
            kind: ControlKind::Toggle(action, on),
            prominent: on,
            ..Self::new(name, label, None)
        }
    }

    pub fn close() -> Self {
        Self::new("close", "Close", Action::Dismiss).icon(Icon::Close)
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn text(self, text: impl Into<Text>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    pub fn prominent(self, prominent: bool) -> Self {
        Self { prominent, ..self }
    }

    pub fn outlined(self) -> Self {
        Self { outlined: true, ..self }
    }

    /// The width at which its text fits.
    pub fn width(&self, pen: &mut Pen) -> f32 {
        let style = LabelStyle { bold: true, ..BODY };
        let label =
            self.text.as_ref().map(|text| pen.line(text, style, pen.regions.column.width()));
        label.map_or(TARGET, |label| (pen.size(&label).width + 32.0).max(TARGET))
    }

    pub fn draw(self, pen: &mut Pen, rect: CssRect) {
        let palette = pen.palette();
        let enabled = !matches!(self.kind, ControlKind::Button(None));
        let hovered = pen.control(self.name, self.label, rect, self.kind) && enabled;
        let face = rect.centred(rect.width() - 2.0 * INSET, TARGET - 2.0 * INSET);
        let (fill, ink) = match (self.prominent, hovered, enabled) {
            (true, _, true) => (Some(palette.accent), palette.on_accent),
            (_, true, _) => (Some(palette.hover), palette.strong),
            (_, _, true) => (None, palette.text),
            _ => (None, faded(palette.muted, 0.55)),
        };
        match fill {
            Some(fill) => pen.fill(face, RADIUS, fill),
            None if self.outlined || self.prominent => {
                pen.card(face, RADIUS, palette.raised, palette.border);
            }
            None => {}
        }

        let style = LabelStyle { bold: self.prominent, ..BODY };
        let label = self.text.map(|text| pen.line(&text, style, face.width() - 4.0));
        let text_width = label.as_ref().map_or(0.0, |label| pen.size(label).width);
        let icon_width = if self.icon.is_some() { ICON_ROOM } else { 0.0 };
        let mut content = face.centred(icon_width + text_width, face.height());
        if let Some(icon) = self.icon {
            let nudge = if label.is_some() { -3.0 } else { 0.0 };
            let centre = content.cut_left(ICON_ROOM).center();
            pen.icon(icon, CssPoint::new(centre.x + nudge, centre.y), ink);
        }
        if let Some(label) = label {
            pen.place(&label, content, 0.0, ink);
        }
    }
}
