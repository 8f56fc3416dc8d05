//! What any box can be given: a background, a border, and a part in input and in the mirror.

use bevy_egui::egui::{Color32, Shadow};
use ringside_components::{control::ControlKind, screen::CssRect, scroll::ScrollKey};
use ringside_typeset::Color;

use super::{Icon, Node, RADIUS, space, to_egui, ui::Words};
use crate::strips::CutStrips;

/// A side of a box.
#[derive(Clone, Copy)]
pub enum Side {
    Top,
    Right,
    Bottom,
    Left,
}

/// A disc.
pub fn dot<'a>(diameter: f32, color: Color) -> Node<'a> {
    space(diameter).fill(diameter / 2.0, color)
}

impl Node<'_> {
    /// Gives it a background.
    pub fn fill(self, radius: f32, color: Color) -> Self {
        self.behind(move |ui, rect| ui.fill(rect, radius, color))
    }

    /// Gives it a background and a border.
    pub fn card(self, radius: f32, fill: Color, border: Color) -> Self {
        self.behind(move |ui, rect| ui.card(rect, radius, fill, border))
    }

    /// Draws a line inside one of its sides.
    pub fn rule(self, side: Side) -> Self {
        self.behind(move |ui, mut rect: CssRect| {
            let line = match side {
                Side::Top => rect.cut_top(1.0),
                Side::Right => rect.cut_right(1.0),
                Side::Bottom => rect.cut_bottom(1.0),
                Side::Left => rect.cut_left(1.0),
            };
            ui.fill(line, 0.0, ui.palette().border);
        })
    }

    /// Draws an icon in its middle.
    pub fn icon(self, icon: Icon, color: Color) -> Self {
        self.behind(move |ui, rect| ui.icon(icon, rect.center(), color))
    }

    /// Makes it a card that floats over other things, and hides them from the pointer.
    pub fn floating(self, name: &'static str, border: Color) -> Self {
        const CORNER: f32 = 12.0;
        let card = self.behind(move |ui, rect| {
            let color = Color32::from_black_alpha(56);
            let shadow = Shadow { offset: [0, 6], blur: 20, spread: 0, color };
            ui.shape(shadow.as_shape(to_egui(rect), CORNER));
            ui.card(rect, CORNER, ui.palette().raised, border);
        });
        card.opaque(name)
    }

    /// Hides from the pointer what lies beneath it.
    pub fn opaque(self, name: &'static str) -> Self {
        self.control(name, "", ControlKind::Panel)
    }

    /// Lets wheels, fingers and keys on it scroll a list, while its buttons stay where they are.
    pub fn scrolls(self, key: ScrollKey, label: &'static str) -> Self {
        self.control(key.0, label, ControlKind::Scroller { key, moves_buttons: false })
    }

    /// Lets wheels, fingers and keys on it scroll a list of buttons.
    pub fn scrolls_buttons(self, key: ScrollKey, label: &'static str) -> Self {
        self.control(key.0, label, ControlKind::Scroller { key, moves_buttons: true })
    }

    /// Has a screen reader say these words for it, and again whenever they change.
    pub fn status(self, name: impl Into<Words>, words: impl Into<Words>) -> Self {
        let (name, words) = (name.into(), words.into());
        self.in_front(|ui, rect| _ = ui.control(name, words, rect, ControlKind::Status))
    }

    /// Lets a screen reader read these words for it.
    pub fn readable(self, name: impl Into<Words>, words: impl Into<Words>) -> Self {
        self.control(name, words, ControlKind::Text)
    }

    /// Makes it a control that draws nothing of its own.
    pub fn control(
        self,
        name: impl Into<Words>,
        label: impl Into<Words>,
        kind: ControlKind,
    ) -> Self {
        let (name, label) = (name.into(), label.into());
        self.behind(|ui, rect| _ = ui.control(name, label, rect, kind))
    }

    /// Makes it an item of a list or a menu, tinted while it is hovered or has a `selected` colour.
    /// The tint stops `inset` short of its top and bottom.
    pub fn item(
        self,
        name: impl Into<Words>,
        label: impl Into<Words>,
        kind: ControlKind,
        selected: Option<Color>,
        inset: f32,
    ) -> Self {
        let (name, label) = (name.into(), label.into());
        self.behind(move |ui, rect| {
            let is_hovered = ui.control(name, label, rect, kind);
            if let Some(tint) = selected.or(is_hovered.then(|| ui.palette().hover)) {
                ui.fill(rect.inflate(0.0, -inset), RADIUS, tint);
            }
        })
    }
}
