//! What widgets draw with: shapes, labels and controls, in CSS pixels.

use std::{borrow::Cow, ops::Range};

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui::{self, Mesh, Shape, Stroke, StrokeKind, epaint::ClippedShape, pos2};
use ringside_components::{
    control::{Control, ControlKind, Controls},
    gesture::PointerState,
    host::Wake,
    row::Press,
    screen::{CssPoint, CssRect, CssSize, Screen},
    scroll::Scrolls,
};
use ringside_protocol::TokenSpan;
use ringside_typeset::{Calendar, Color, Label, LabelStyle, Palette, Point, Scene};

use super::{Icon, Node, faded};
use crate::picture::{color32, fill_mesh};

/// A name or a label, which is usually a literal.
pub type Words = Cow<'static, str>;

/// What the panels have drawn so far, back to front.
#[derive(Resource, Default)]
pub struct Shapes(pub(super) Vec<ClippedShape>);

/// The name of the control under the mouse.
#[derive(Resource, Default, PartialEq)]
pub struct Hovered(Option<Words>);

impl Hovered {
    /// Whether it is the control of this name.
    pub fn is(&self, name: &str) -> bool {
        self.0.as_deref() == Some(name)
    }
}

pub(super) fn hovered(controls: Res<Controls>, pointer: Res<PointerState>) -> Hovered {
    Hovered(pointer.hover().and_then(|point| controls.at(point)).map(|it| it.name.clone()))
}

/// All of the typesetter's state that can change how a panel looks.
#[derive(Resource, Default, PartialEq)]
pub struct Appearance {
    palette: Palette,
    /// Goes up when a font arrives or the glyph atlas starts over.
    revision: u64,
}

pub(super) fn appearance(typesetter: Res<Press>) -> Appearance {
    Appearance { palette: typesetter.palette(), revision: typesetter.revision() }
}

/// A panel's means to draw.
#[derive(SystemParam)]
pub struct Ui<'w, 's> {
    shapes: ResMut<'w, Shapes>,
    controls: ResMut<'w, Controls>,
    typesetter: ResMut<'w, Press>,
    wake: ResMut<'w, Wake>,
    appearance: Res<'w, Appearance>,
    hovered: Res<'w, Hovered>,
    screen: Res<'w, Screen>,
    scene: Local<'s, Scene>,
    clip: Local<'s, Option<CssRect>>,
    /// Where each list is scrolled to.
    pub scrolls: ResMut<'w, Scrolls>,
}

impl Ui<'_, '_> {
    /// Lays a node out in a rectangle, and draws it.
    pub fn show<'a>(&mut self, node: impl Into<Node<'a>>, rect: CssRect) {
        let node = node.into();
        let rect = node.place_in(self, rect);
        node.draw(self, rect);
    }

    /// Dims all that is drawn so far, and takes its input.
    pub fn backdrop(&mut self, opacity: f32) {
        let bounds = self.bounds();
        self.fill(bounds, 0.0, faded(Color([0, 6, 8, 255]), opacity));
        self.control("backdrop".into(), "".into(), bounds, ControlKind::Backdrop);
    }

    /// The colours in force.
    pub fn palette(&self) -> Palette {
        self.appearance.palette
    }

    /// The whole canvas.
    pub fn bounds(&self) -> CssRect {
        self.screen.bounds()
    }

    /// Spells moments in the reader's time.
    pub fn calendar(&self) -> Calendar {
        self.typesetter.calendar()
    }

    /// Where a control that has been drawn lies.
    pub fn place_of(&self, name: &str) -> Option<CssRect> {
        self.controls.iter().find(|control| control.name == name).map(|control| control.rect)
    }

    /// Asks for another frame at once.
    pub fn request_frame(&mut self) {
        self.wake.now();
    }

    /// Draws any of egui's shapes.
    pub fn shape(&mut self, shape: impl Into<Shape>) {
        let clip_rect = to_egui(self.clip());
        self.shapes.0.push(ClippedShape { clip_rect, shape: shape.into() });
    }

    /// Confines whatever `draw` draws or registers to a rectangle.
    pub(super) fn clipped(&mut self, clip: CssRect, draw: impl FnOnce(&mut Self)) {
        let within = self.clip().intersection_unchecked(&clip);
        let outer = self.clip.replace(within);
        draw(self);
        *self.clip = outer;
    }

    fn clip(&self) -> CssRect {
        self.clip.unwrap_or(self.bounds())
    }

    pub(super) fn fill(&mut self, rect: CssRect, radius: f32, color: Color) {
        self.shape(Shape::rect_filled(to_egui(rect), radius, color32(color)));
    }

    /// A box with a border.
    pub(super) fn card(&mut self, rect: CssRect, radius: f32, fill: Color, border: Color) {
        let stroke = Stroke::new(1.0, color32(border));
        let (rect, fill) = (to_egui(rect), color32(fill));
        self.shape(egui::epaint::RectShape::new(rect, radius, fill, stroke, StrokeKind::Inside));
    }

    pub(super) fn icon(&mut self, icon: Icon, centre: CssPoint, color: Color) {
        let stroke = Stroke::new(1.6, color32(color));
        self.shape(icon.shapes(pos2(centre.x, centre.y), stroke));
    }

    /// One line of text, cut short to fit `width`.
    pub(super) fn line(&mut self, text: &str, style: LabelStyle, width: f32) -> Label {
        self.typesetter.label(text, style, self.screen.device(width.max(0.0)))
    }

    /// Text wrapped to `width`.
    pub(super) fn paragraph(&mut self, text: &str, style: LabelStyle, width: f32) -> Label {
        self.typesetter.paragraph(text, style, self.screen.device(width.max(0.0)))
    }

    pub(super) fn size(&self, label: &Label) -> CssSize {
        CssSize::new(self.screen.css(label.size().width), self.screen.css(label.size().height))
    }

    fn origin(&self, label: &Label, rect: CssRect, align: f32) -> Point {
        let spare = rect.size() - self.size(label);
        self.screen.device_point(rect.min + CssSize::new(spare.width * align, spare.height / 2.0))
    }

    /// Tints some bytes of a label that is about to be [`place`](Self::place)d at a rectangle's left.
    pub(super) fn tint(&mut self, label: &Label, rect: CssRect, bytes: Range<usize>, color: Color) {
        let origin = self.origin(label, rect, 0.0).to_vector();
        let mut mesh = Mesh::default();
        for area in label.areas(bytes) {
            mesh.add_colored_rect(
                to_egui(self.screen.css_rect(area.translate(origin))),
                color32(color),
            );
        }
        self.shape(mesh);
    }

    /// Puts a label halfway down a rectangle, and `align` of the way across it.
    pub(super) fn place(&mut self, label: &Label, rect: CssRect, align: f32, color: Color) {
        self.place_code(label, rect, align, (color, &[]));
    }

    /// The same, with syntax colours for some of its bytes.
    pub(super) fn place_code(
        &mut self,
        label: &Label,
        rect: CssRect,
        align: f32,
        colors: (Color, &[TokenSpan]),
    ) {
        let (origin, clip) =
            (self.origin(label, rect, align), self.screen.device_rect(self.clip()));
        self.scene.quads.clear();
        self.typesetter.paint_code(label, origin, colors, clip, &mut self.scene);
        let mut mesh = Mesh::default();
        fill_mesh(&mut mesh, &self.scene.quads, self.screen.pixel_ratio);
        self.shape(mesh);
    }

    /// Registers a control, and tells whether the mouse is on it.
    pub(super) fn control(
        &mut self,
        name: Words,
        label: Words,
        rect: CssRect,
        kind: ControlKind,
    ) -> bool {
        let is_hovered = self.hovered.is(&name);
        if let Some(rect) = rect.intersection(&self.clip()) {
            self.controls.push(Control { name, label, rect, kind });
        }
        is_hovered
    }
}

/// The same rectangle as egui's type.
pub fn to_egui(rect: CssRect) -> egui::Rect {
    egui::Rect::from_min_max(pos2(rect.min.x, rect.min.y), pos2(rect.max.x, rect.max.y))
}
