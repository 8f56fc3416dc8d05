//! The few things that the chrome is drawn from: boxes, labels, icons and buttons.

use std::borrow::Cow;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{
    EguiContext,
    egui::{self, LayerId, Mesh, Shape, Stroke, StrokeKind, pos2},
};
use ringside_components::{
    action::Action,
    control::{Control, ControlKind, Controls},
    input::Field,
    row::Press,
    screen::{CssPoint, CssRect, CssSize, Screen},
};
use ringside_typeset::{Color, Label, LabelStyle, Palette, Scene};

use super::{arrangement::Arrangement, icon::Icon};
use crate::picture::{color32, fill_mesh};

pub(super) const TITLE: LabelStyle = LabelStyle { size: 15.0, bold: true, mono: false };
pub(super) const BODY: LabelStyle = LabelStyle { size: 13.5, bold: false, mono: false };
pub(super) const SMALL: LabelStyle = LabelStyle { size: 12.0, bold: false, mono: false };
pub(super) const RADIUS: f32 = 8.0;
/// A button looks smaller than the area that takes a touch, by this much on each side.
const BUTTON_INSET: f32 = 5.0;
const ICON_ROOM: f32 = 24.0;

/// The name of the control under the mouse.
#[derive(Resource, Default)]
pub(super) struct Hovered(pub Option<Cow<'static, str>>);

/// Layout by cutting strips off a rectangle.
pub(super) trait Cut {
    fn cut_left(&mut self, width: f32) -> Self;
    fn cut_right(&mut self, width: f32) -> Self;
    fn cut_top(&mut self, height: f32) -> Self;
    fn cut_bottom(&mut self, height: f32) -> Self;
    /// A rectangle of the given size in the middle of this one.
    fn centred(&self, width: f32, height: f32) -> Self;
}

impl Cut for CssRect {
    fn cut_left(&mut self, width: f32) -> Self {
        let min = self.min;
        self.min.x += width;
        Self::new(min, CssPoint::new(self.min.x, self.max.y))
    }

    fn cut_right(&mut self, width: f32) -> Self {
        let max = self.max;
        self.max.x -= width;
        Self::new(CssPoint::new(self.max.x, self.min.y), max)
    }

    fn cut_top(&mut self, height: f32) -> Self {
        let min = self.min;
        self.min.y += height;
        Self::new(min, CssPoint::new(self.max.x, self.min.y))
    }

    fn cut_bottom(&mut self, height: f32) -> Self {
        let max = self.max;
        self.max.y -= height;
        Self::new(CssPoint::new(self.min.x, self.max.y), max)
    }

    fn centred(&self, width: f32, height: f32) -> Self {
        self.inflate((width - self.width()) / 2.0, (height - self.height()) / 2.0)
    }
}

pub(super) fn to_egui(rect: CssRect) -> egui::Rect {
    egui::Rect::from_min_max(pos2(rect.min.x, rect.min.y), pos2(rect.max.x, rect.max.y))
}

/// A button's name, meaning and look.
pub(super) struct Button {
    name: &'static str,
    label: &'static str,
    kind: ControlKind,
    icon: Option<Icon>,
    text: Option<&'static str>,
    prominent: bool,
}

impl Button {
    /// A button that shows nothing yet. Without an action it is disabled.
    pub fn new(name: &'static str, label: &'static str, action: impl Into<Option<Action>>) -> Self {
        let kind = ControlKind::Button(action.into());
        Self { name, label, kind, icon: None, text: None, prominent: false }
    }

    pub fn toggle(name: &'static str, label: &'static str, action: Action, on: bool) -> Self {
        Self {
            kind: ControlKind::Toggle(action, on),
            prominent: on,
            ..Self::new(name, label, None)
        }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn text(self, text: impl Into<Option<&'static str>>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn prominent(self, prominent: bool) -> Self {
        Self { prominent, ..self }
    }
}

/// Draws in CSS pixels and registers controls.
#[derive(SystemParam)]
pub(super) struct Pen<'w, 's> {
    context: Single<'w, 's, &'static mut EguiContext>,
    controls: ResMut<'w, Controls>,
    hovered: Res<'w, Hovered>,
    scene: Local<'s, Scene>,
    clip: Local<'s, Option<CssRect>>,
    pub press: ResMut<'w, Press>,
    pub screen: Res<'w, Screen>,
    pub regions: Res<'w, Arrangement>,
}

impl Pen<'_, '_> {
    pub fn palette(&self) -> &'static Palette {
        self.press.style().theme.palette()
    }

    /// Confines whatever `draw` draws or registers to a rectangle.
    pub fn clipped(&mut self, clip: CssRect, draw: impl FnOnce(&mut Self)) {
        let outer = self.clip.replace(clip);
        draw(self);
        *self.clip = outer;
    }

    fn clip(&self) -> CssRect {
        self.clip.unwrap_or(self.screen.bounds())
    }

    pub fn shape(&mut self, shape: impl Into<Shape>) {
        let clip = to_egui(self.clip());
        let context = self.context.get_mut().clone();
        egui::Painter::new(context, LayerId::background(), clip).add(shape);
    }

    pub fn fill(&mut self, rect: CssRect, radius: f32, color: Color) {
        self.shape(Shape::rect_filled(to_egui(rect), radius, color32(color)));
    }

    /// A box with a border.
    pub fn card(&mut self, rect: CssRect, radius: f32, fill: Color, border: Color) {
        let stroke = Stroke::new(1.0, color32(border));
        let (rect, fill) = (to_egui(rect), color32(fill));
        self.shape(egui::epaint::RectShape::new(rect, radius, fill, stroke, StrokeKind::Inside));
    }

    /// A card that floats over other things, and hides them from the pointer.
    pub fn floating(&mut self, name: &'static str, rect: CssRect, border: Color) {
        let color = egui::Color32::from_black_alpha(56);
        let shadow = egui::Shadow { offset: [0, 6], blur: 20, spread: 0, color };
        self.shape(shadow.as_shape(to_egui(rect), 12.0));
        self.card(rect, 12.0, self.palette().raised, border);
        self.control(name, "", rect, ControlKind::Panel);
    }

    pub fn icon(&mut self, icon: Icon, centre: CssPoint, color: Color) {
        let stroke = Stroke::new(1.6, color32(color));
        self.shape(icon.shapes(pos2(centre.x, centre.y), stroke));
    }

    /// One line of text, cut short to fit `width`.
    pub fn line(&mut self, text: &str, style: LabelStyle, width: f32) -> Label {
        self.press.label(text, style, self.screen.device(width.max(0.0)))
    }

    /// Text wrapped to `width`.
    pub fn paragraph(&mut self, text: &str, style: LabelStyle, width: f32) -> Label {
        self.press.paragraph(text, style, self.screen.device(width.max(0.0)))
    }

    pub fn size(&self, label: &Label) -> CssSize {
        CssSize::new(self.screen.css(label.size().width), self.screen.css(label.size().height))
    }

    /// Puts a label halfway down a rectangle, and `align` of the way across it.
    pub fn place(&mut self, label: &Label, rect: CssRect, align: f32, color: Color) {
        let spare = rect.size() - self.size(label);
        let origin = rect.min + CssSize::new(spare.width * align, spare.height / 2.0);
        let (origin, clip) =
            (self.screen.device_point(origin), self.screen.device_rect(self.clip()));
        self.scene.quads.clear();
        self.press.paint_label(label, origin, color, clip, &mut self.scene);
        let mut mesh = Mesh::default();
        fill_mesh(&mut mesh, &self.scene.quads, self.screen.pixel_ratio);
        self.shape(mesh);
    }

    /// One line of text at the left of a rectangle.
    pub fn text(&mut self, text: &str, style: LabelStyle, rect: CssRect, color: Color) {
        let label = self.line(text, style, rect.width());
        self.place(&label, rect, 0.0, color);
    }

    /// One line of text in the middle of a rectangle.
    pub fn centred_text(&mut self, text: &str, style: LabelStyle, rect: CssRect, color: Color) {
        let label = self.line(text, style, rect.width());
        self.place(&label, rect, 0.5, color);
    }

    /// Registers a control, and tells whether the mouse is on it.
    pub fn control(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        label: impl Into<Cow<'static, str>>,
        rect: CssRect,
        kind: ControlKind,
    ) -> bool {
        let name = name.into();
        let hovered = self.hovered.0.as_ref() == Some(&name);
        if let Some(rect) = rect.intersection(&self.clip()) {
            self.controls.push(Control { name, label: label.into(), rect, kind });
        }
        hovered
    }

    pub fn button(&mut self, button: Button, rect: CssRect) {
        let palette = self.palette();
        let enabled = !matches!(button.kind, ControlKind::Button(None));
        let hovered = self.control(button.name, button.label, rect, button.kind) && enabled;
        let face = rect.centred(rect.width() - 2.0 * BUTTON_INSET, 34.0);
        let (fill, ink) = match (button.prominent, hovered, enabled) {
            (true, _, true) => (Some(palette.accent), palette.on_accent),
            (_, true, _) => (Some(palette.hover), palette.strong),
            (_, _, true) => (None, palette.text),
            _ => (None, faded(palette.muted, 0.55)),
        };
        if let Some(fill) = fill {
            self.fill(face, RADIUS, fill);
        }

        let style = LabelStyle { bold: button.prominent, ..BODY };
        let label = button.text.map(|text| self.line(text, style, face.width()));
        let text_width = label.as_ref().map_or(0.0, |label| self.size(label).width);
        let icon_width = if button.icon.is_some() { ICON_ROOM } else { 0.0 };
        let mut content = face.centred(icon_width + text_width, face.height());
        if let Some(icon) = button.icon {
            let nudge = if label.is_some() { -3.0 } else { 0.0 };
            let centre = content.cut_left(ICON_ROOM).center();
            self.icon(icon, CssPoint::new(centre.x + nudge, centre.y), ink);
        }
        if let Some(label) = label {
            self.place(&label, content, 0.0, ink);
        }
    }

    /// The box of a text field. The host page puts the real input on it.
    pub fn field(&mut self, field: Field, label: &'static str, value: &str, rect: CssRect) {
        let palette = self.palette();
        let mut face = rect.centred(rect.width(), 36.0);
        self.card(face, RADIUS, palette.ground, palette.border);
        let (name, icon) = match field {
            Field::Filter => ("filter", Icon::Filter),
            Field::Find => ("query", Icon::Search),
            Field::Title => ("title", Icon::Pencil),
        };
        self.icon(icon, face.cut_left(34.0).center(), palette.muted);
        self.control(name, label, rect, ControlKind::Field(field, value.to_owned()));
    }

    /// Dims all that is drawn so far, and takes its input.
    pub fn backdrop(&mut self, opacity: f32) {
        let bounds = self.screen.bounds();
        self.fill(bounds, 0.0, faded(Color([0, 6, 8, 255]), opacity));
        self.control("backdrop", "", bounds, ControlKind::Backdrop);
    }
}

/// A colour made partly transparent.
pub(super) fn faded(Color([r, g, b, a]): Color, opacity: f32) -> Color {
    Color([r, g, b, (f32::from(a) * opacity) as u8])
}
