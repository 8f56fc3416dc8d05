//! The logo and the name.

use bevy_egui::egui::{Shape, Stroke, vec2};
use ringside_components::screen::CssRect;
use ringside_typeset::{LabelStyle, Palette};

use crate::{
    picture::color32,
    widget::{Node, TARGET, TITLE, TextView, Ui, row, stack, to_egui},
};

pub(super) fn wordmark<'a>(palette: &Palette) -> Node<'a> {
    let logo = |ui: &mut Ui, rect: CssRect| {
        let (palette, centre) = (ui.palette(), to_egui(rect).center());
        ui.shape(Shape::circle_stroke(centre, 7.0, Stroke::new(2.5, color32(palette.accent))));
        ui.shape(Shape::circle_filled(centre + vec2(8.0, 8.0), 2.5, color32(palette.warm)));
    };
    let name = TextView::line("Ringside", LabelStyle { size: 16.0, ..TITLE }, palette.strong);
    row()
        .height(TARGET)
        .padding([0.0, 12.0, 0.0, 4.0])
        .child(stack().width(34.0).behind(logo))
        .child(name)
}
