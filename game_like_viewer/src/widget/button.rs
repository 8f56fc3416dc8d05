//! Buttons.

use ringside_components::{
    action::Action,
    control::ControlKind,
    screen::{CssPoint, CssRect, CssSize},
};
use ringside_typeset::{Color, LabelStyle, Palette};

use super::{
    BODY, Icon, Node, RADIUS, TARGET, TextView, Ui, faded, node::Widget, row, stack, ui::Words,
};
use crate::strips::CutStrips;

const ICON_ROOM: f32 = 24.0;

/// A button's name, meaning and look.
pub struct Button {
    name: Words,
    label: Words,
    kind: ControlKind,
    icon: Option<Icon>,
    text: Option<Words>,
    prominent: bool,
    outlined: bool,
    ink: Option<Color>,
}

impl Button {
    /// A button looks smaller than the area that takes a touch, by this much on each side.
    pub const INSET: f32 = 5.0;

    /// A row in which the faces of the outermost buttons line up with what is above and below.
    pub fn row<'a>() -> Node<'a> {
        row().height(TARGET).pad(-Self::INSET, 0.0)
    }

    /// A button that shows nothing yet. Without an action it is disabled.
    pub fn new(
        name: impl Into<Words>,
        label: impl Into<Words>,
        action: impl Into<Option<Action>>,
    ) -> Self {
        let (name, label, kind) = (name.into(), label.into(), ControlKind::Button(action.into()));
        Self {
            name,
            label,
            kind,
            icon: None,
            text: None,
            prominent: false,
            outlined: false,
            ink: None,
        }
    }

    /// A button that shows its label.
    pub fn worded(
        name: impl Into<Words>,
        label: impl Into<Words>,
        action: impl Into<Option<Action>>,
    ) -> Self {
        let button = Self::new(name, label, action);
        Self { text: Some(button.label.clone()), ..button }
    }

    /// A button that is on or off.
    pub fn toggle(
        name: impl Into<Words>,
        label: impl Into<Words>,
        action: Action,
        on: bool,
    ) -> Self {
        Self {
            kind: ControlKind::Toggle(action, on),
            prominent: on,
            ..Self::new(name, label, None)
        }
    }

    /// The button that closes an overlay.
    pub fn close() -> Self {
        Self::new("close", "Close", Action::Dismiss).icon(Icon::Close)
    }

    /// Shows an icon, before any text.
    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Shows a text, which need not be its label.
    pub fn text(self, text: impl Into<Words>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    /// Fills it with the accent colour.
    pub fn prominent(self, prominent: bool) -> Self {
        Self { prominent, ..self }
    }

    /// Gives its icon and text a colour of their own.
    pub fn inked(self, ink: Color) -> Self {
        Self { ink: Some(ink), ..self }
    }

    /// Gives it a border.
    pub fn outlined(self) -> Self {
        Self { outlined: true, ..self }
    }

    /// Its box, as wide as its text needs.
    pub fn node<'a>(self) -> Node<'a> {
        Node::of(self).height(TARGET)
    }

    /// Its box, at a fixed width.
    pub fn wide<'a>(self, width: f32) -> Node<'a> {
        self.node().width(width)
    }
}

/// One of several words, of which one at a time is chosen and underlined.
pub fn tab<'a>(
    name: impl Into<Words>,
    label: impl Into<Words>,
    action: Action,
    is_chosen: bool,
    palette: &Palette,
) -> Node<'a> {
    let (label, ink) = (label.into(), if is_chosen { palette.strong } else { palette.muted });
    let words = TextView::line(label.clone(), LabelStyle { bold: true, ..BODY }, ink).centred();
    let line = is_chosen.then(|| stack().height(2.0).align(0.5, 1.0).fill(1.0, palette.accent));
    stack()
        .height(TARGET)
        .pad(11.0, 0.0)
        .item(name, label, ControlKind::Toggle(action, is_chosen), None, Button::INSET)
        .child(words)
        .children(line)
}

impl From<Button> for Node<'_> {
    fn from(button: Button) -> Self {
        button.node()
    }
}

impl Widget for Button {
    fn size(&self, ui: &mut Ui, room: f32) -> CssSize {
        let style = LabelStyle { bold: true, ..BODY };
        let label = self.text.as_ref().map(|text| ui.line(text, style, room));
        let margins = if self.icon.is_some() { 24.0 + ICON_ROOM } else { 32.0 };
        let width = label.map_or(TARGET, |label| ui.size(&label).width + margins);
        CssSize::new(width.max(TARGET), TARGET)
    }

    fn draw(self: Box<Self>, ui: &mut Ui, rect: CssRect) {
        let palette = ui.palette();
        let enabled = !matches!(self.kind, ControlKind::Button(None));
        let hovered = ui.control(self.name, self.label, rect, self.kind) && enabled;
        let face = rect.centred(rect.width() - 2.0 * Self::INSET, TARGET - 2.0 * Self::INSET);
        let (fill, ink) = match (self.prominent, hovered, enabled) {
            (true, _, true) => (Some(palette.accent), palette.on_accent),
            (_, true, _) => (Some(palette.hover), palette.strong),
            (_, _, true) => (None, palette.text),
            _ => (None, faded(palette.muted, 0.55)),
        };
        let ink = self.ink.unwrap_or(ink);
        match fill {
            Some(fill) => ui.fill(face, RADIUS, fill),
            None if self.outlined || self.prominent => {
                ui.card(face, RADIUS, palette.raised, palette.border);
            }
            None => {}
        }

        let style = LabelStyle { bold: self.prominent, ..BODY };
        let label = self.text.map(|text| ui.line(&text, style, face.width() - 4.0));
        let text_width = label.as_ref().map_or(0.0, |label| ui.size(label).width);
        let icon_width = if self.icon.is_some() { ICON_ROOM } else { 0.0 };
        let mut content = face.centred(icon_width + text_width, face.height());
        if let Some(icon) = self.icon {
            let nudge = if label.is_some() { -3.0 } else { 0.0 };
            let centre = content.cut_left(ICON_ROOM).center();
            ui.icon(icon, CssPoint::new(centre.x + nudge, centre.y), ink);
        }
        if let Some(label) = label {
            ui.place(&label, content, 0.0, ink);
        }
    }
}
