//! The few things that the chrome is drawn from: boxes, labels, icons and buttons.

use std::borrow::Cow;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::{
    EguiContext,
    egui::{self, LayerId, Mesh, Shape, Stroke, StrokeKind, pos2},
};
use ringside_components::{
    control::{Control, ControlKind, Controls},
    input::Field,
    row::Press,
    screen::{CssPoint, CssRect, CssSize, Screen},
    view::Overlay,
};
use ringside_typeset::{Color, Label, LabelStyle, Palette, Scene};

use super::{arrangement::Arrangement, button::Button, cut::Cut, icon::Icon, situation::Situation};
use crate::picture::{color32, fill_mesh};

pub(super) const TITLE: LabelStyle = LabelStyle { size: 15.0, bold: true, mono: false };
pub(super) const BODY: LabelStyle = LabelStyle { size: 13.5, bold: false, mono: false };
pub(super) const SMALL: LabelStyle = LabelStyle { size: 12.0, bold: false, mono: false };
pub(super) const CODE: LabelStyle = LabelStyle { size: 11.5, bold: false, mono: true };
const FIELD: LabelStyle = LabelStyle { size: 14.0, ..BODY };
pub(super) const RADIUS: f32 = 8.0;

pub(super) fn to_egui(rect: CssRect) -> egui::Rect {
    egui::Rect::from_min_max(pos2(rect.min.x, rect.min.y), pos2(rect.max.x, rect.max.y))
}

/// Draws in CSS pixels and registers controls.
#[derive(SystemParam)]
pub(super) struct Pen<'w, 's> {
    context: Single<'w, 's, &'static mut EguiContext>,
    controls: ResMut<'w, Controls>,
    overlay: Res<'w, Overlay>,
    situation: Res<'w, Situation>,
    scene: Local<'s, Scene>,
    clip: Local<'s, Option<CssRect>>,
    pub press: ResMut<'w, Press>,
    pub screen: Res<'w, Screen>,
    pub regions: ResMut<'w, Arrangement>,
}

impl Pen<'_, '_> {
    pub fn palette(&self) -> Palette {
        self.press.palette()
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
        let hovered = self.situation.hovered.as_ref() == Some(&name);
        if let Some(rect) = rect.intersection(&self.clip()) {
            self.controls.push(Control { name, label: label.into(), rect, kind });
        }
        hovered
    }

    pub fn button(&mut self, button: Button, rect: CssRect) {
        button.draw(self, rect);
    }

    /// The box of a text field. The host page puts the real input on it.
    pub fn field(&mut self, field: Field, label: &'static str, value: &str, rect: CssRect) {
        let palette = self.palette();
        let mut face = rect.inflate(0.0, -4.0);
        self.card(face, RADIUS, palette.ground, palette.border);
        let (name, icon) = match field {
            Field::Filter => ("filter", Some(Icon::Filter)),
            Field::Find => ("query", Some(Icon::Search)),
            Field::Title => ("title", Some(Icon::Pencil)),
            Field::Composer => ("composer", None),
            Field::Queued => ("queued", None),
        };
        if let Some(icon) = icon {
            self.icon(icon, face.cut_left(34.0).center(), palette.muted);
        }
        // Under an overlay the input is taken away, and its words would go with it.
        let is_covered = match *self.overlay {
            Overlay::None => false,
            Overlay::Drawer => field != Field::Filter,
            _ => !matches!(field, Field::Title | Field::Queued),
        };
        if is_covered {
            let line = if icon.is_some() { face } else { face.inflate(-12.0, 0.0).cut_top(37.0) };
            match value {
                "" => self.text(label, FIELD, line, palette.muted),
                _ => self.text(value, FIELD, line, palette.text),
            }
        }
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
