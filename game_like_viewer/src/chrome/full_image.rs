//! An image at full size.

use bevy::prelude::{App, Res, ResMut, Resource};
use bevy_egui::egui::{self, Color32, Shape, pos2};
use ringside_components::{row::Press, view::Overlay};
use ringside_typeset::BEHIND_IMAGES;

use crate::{
    image_texture,
    picture::color32,
    widget::{AddPanel, Button, RADIUS, TARGET, Ui, space, stack, to_egui},
};

pub(super) fn plugin(app: &mut App) {
    app.add_summary(keep_loaded).add_panel(draw);
}

/// The image's own width and height, once it has a texture.
#[derive(Resource, Default, PartialEq)]
struct ImageSize(Option<[u32; 2]>);

/// A texture stays only for as long as it is asked for in every frame.
fn keep_loaded(mut typesetter: ResMut<Press>, overlay: Res<Overlay>) -> ImageSize {
    ImageSize(match &*overlay {
        Overlay::Image(image, source) if typesetter.show_image(*image, source) => {
            typesetter.image_size(*image)
        }
        _ => None,
    })
}

fn draw(mut ui: Ui, overlay: Res<Overlay>, size: Res<ImageSize>) {
    let Overlay::Image(image, _) = *overlay else { return };
    let screen = ui.bounds();
    ui.backdrop(0.9);
    if let Some([width, height]) = size.0.map(|size| size.map(|side| side as f32)) {
        let room = screen.inflate(-8.0, -TARGET - 8.0);
        let scale = (room.width() / width).min(room.height() / height).min(1.0);
        let picture = stack().size(width * scale, height * scale).behind(|ui, rect| {
            ui.shape(Shape::rect_filled(to_egui(rect), 0.0, color32(BEHIND_IMAGES)));
            let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.shape(Shape::image(image_texture(image), to_egui(rect), whole, Color32::WHITE));
        });
        ui.show(picture, room);
    }
    let face = space(TARGET - 2.0 * Button::INSET).fill(RADIUS, ui.palette().raised);
    let close = space(TARGET).align(1.0, 0.0).child(face).child(Button::close());
    ui.show(close, screen.inflate(-4.0, -4.0));
}
