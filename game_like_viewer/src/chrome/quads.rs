//! Painting among the rows, under the chrome, without an egui pass.

use std::fmt::{Display, Write};

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    row::{Press, RowScene},
    screen::{CssPoint, CssRect, Screen},
};
use ringside_typeset::{Brush, Calendar, Color, Palette, Point, Rect};

use crate::{
    strips::CutStrips,
    widget::{BODY, SMALL},
};

/// A rectangle of this size around a point.
pub(super) fn around(centre: CssPoint, width: f32, height: f32) -> CssRect {
    CssRect::new(centre, centre).centred(width, height)
}

/// Paints in CSS pixels. Only a tip allocates.
#[derive(SystemParam)]
pub(super) struct QuadPainter<'w, 's> {
    typesetter: ResMut<'w, Press>,
    scene: ResMut<'w, RowScene>,
    pub screen: Res<'w, Screen>,
    text: Local<'s, String>,
}

impl QuadPainter<'_, '_> {
    pub fn palette(&self) -> Palette {
        self.typesetter.palette()
    }

    pub fn calendar(&self) -> Calendar {
        self.typesetter.calendar()
    }

    fn brush(&mut self) -> Brush<'_> {
        let clip = self.screen.device_rect(self.screen.bounds());
        self.typesetter.brush(Point::zero(), clip, &mut self.scene)
    }

    pub fn fill(&mut self, rect: CssRect, color: Color) {
        let area = self.screen.device_rect(rect);
        self.brush().fill(area, color);
    }

    /// A box with round ends.
    pub fn pill(&mut self, rect: CssRect, color: Color) {
        let area = self.screen.device_rect(rect);
        self.brush().rounded(area, i32::MAX, color);
    }

    /// Takes the Latin text that [`write`](Self::write) will paint, and gives its width.
    pub fn compose(&mut self, text: impl Display) -> f32 {
        self.text.clear();
        // Writing to a string cannot fail.
        _ = write!(self.text, "{text}");
        self.screen.css(self.typesetter.readout_width(&self.text, SMALL.size))
    }

    pub fn write(&mut self, centre: CssPoint, clip: CssRect, color: Color) {
        let (centre, clip) = (self.screen.device_point(centre), self.screen.device_rect(clip));
        let mut brush = self.typesetter.brush(Point::zero(), clip, &mut self.scene);
        brush.readout(&self.text, SMALL.size, centre, color);
    }

    /// A card that ends at a point, as far as `room` allows, with a caption and perhaps a line under it.
    pub fn tip(&mut self, caption: &str, line: Option<&str>, end: CssPoint, room: CssRect) {
        let (palette, px) = (self.palette(), |length| self.screen.device(length));
        let ([pad_x, pad_y, radius, hairline], room, end) = (
            [10.0, 6.0, 8.0, 1.0].map(px),
            self.screen.device_rect(room),
            self.screen.device_point(end),
        );
        let widest = px(340.0).min(end.x - room.min.x - 3 * pad_x);
        let lines = [(caption, SMALL, palette.muted)]
            .into_iter()
            .chain(line.map(|it| (it, BODY, palette.strong)));
        let labels: Vec<_> = lines
            .map(|(words, style, ink)| (self.typesetter.label(words, style, widest), ink))
            .collect();
        let width =
            labels.iter().map(|(label, _)| label.size().width).max().unwrap_or(0) + 2 * pad_x;
        let height = labels.iter().map(|(label, _)| label.size().height).sum::<i32>() + 2 * pad_y;
        let top = (end.y - height / 2).min(room.max.y - height).max(room.min.y);
        let card = Rect::new(Point::new(end.x - width, top), Point::new(end.x, top + height));
        self.brush().rounded(card, radius, palette.raised);
        self.brush().border(card, radius, hairline, palette.border);
        let mut origin = Point::new(card.min.x + pad_x, top + pad_y);
        for (label, ink) in &labels {
            self.typesetter.paint_label(label, origin, *ink, card, &mut self.scene);
            origin.y += label.size().height;
        }
    }
}
