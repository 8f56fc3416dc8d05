//! A frame's output: textured triangles that any painter can draw.

use bevy::prelude::*;
use bevy_egui::{
    EguiRenderOutput,
    egui::{
        self, ClippedPrimitive, Color32, Mesh, TextureId, TexturesDelta, epaint::Primitive, pos2,
    },
};
use ringside_components::{
    row::{Press, RowScene},
    screen::Screen,
};
use ringside_systems::Phase;
use ringside_typeset::{AtlasPatch, Color, ImageId, Quad, Texture};

/// The texture of the glyph atlas, [`ATLAS_SIZE`](ringside_typeset::ATLAS_SIZE) pixels square.
pub const ATLAS_TEXTURE: TextureId = TextureId::User(0);

/// The texture that a transport fills with an image.
pub fn image_texture(image: ImageId) -> TextureId {
    TextureId::User(u64::from(image.0) + 1)
}

/// Everything needed to draw one frame. Colours are premultiplied and blend in gamma space.
#[derive(Resource, Default)]
pub struct Picture {
    /// The canvas that it fills.
    pub screen: Screen,
    /// The colour to clear to.
    pub ground: Color32,
    /// Drawn first, in device pixels.
    pub rows: Vec<ClippedPrimitive>,
    /// Drawn second, in CSS pixels.
    pub chrome: Vec<ClippedPrimitive>,
    /// Changes to the glyph atlas, which wait here until a painter takes them.
    pub atlas_patches: Vec<AtlasPatch>,
    /// Changes to egui's own texture, likewise.
    pub egui_textures: TexturesDelta,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Picture>().add_systems(Update, compose.after(Phase::Finish));
}

fn compose(
    mut picture: ResMut<Picture>,
    mut chrome: Single<&mut EguiRenderOutput>,
    mut press: ResMut<Press>,
    scene: Res<RowScene>,
    screen: Res<Screen>,
) {
    picture.screen = *screen;
    picture.ground = color32(press.style().theme.palette().ground);
    picture.chrome = std::mem::take(&mut chrome.paint_jobs);
    picture.atlas_patches.extend(press.take_atlas_patches());
    picture.egui_textures.append(std::mem::take(&mut chrome.textures_delta));

    // One mesh for each run of quads with the same texture. The buffers are reused across frames.
    let mut used = 0;
    for run in scene.quads.chunk_by(|a, b| a.texture == b.texture) {
        if used == picture.rows.len() {
            let primitive = Primitive::Mesh(Mesh::default());
            picture.rows.push(ClippedPrimitive { clip_rect: egui::Rect::EVERYTHING, primitive });
        }
        if let Primitive::Mesh(mesh) = &mut picture.rows[used].primitive {
            fill_mesh(mesh, run, 1.0);
        }
        used += 1;
    }
    picture.rows.truncate(used);
}

/// Replaces a mesh with quads that share a texture, at `pixel_ratio` device pixels to its unit.
pub(crate) fn fill_mesh(mesh: &mut Mesh, quads: &[Quad], pixel_ratio: f32) {
    mesh.vertices.clear();
    mesh.indices.clear();
    mesh.texture_id = match quads.first().map(|quad| quad.texture) {
        Some(Texture::Image(image)) => image_texture(image),
        _ => ATLAS_TEXTURE,
    };
    for quad in quads {
        let (rect, [u0, v0, u1, v1]) = (quad.rect.to_f32() / pixel_ratio, quad.uv);
        mesh.add_rect_with_uv(
            egui::Rect::from_min_max(pos2(rect.min.x, rect.min.y), pos2(rect.max.x, rect.max.y)),
            egui::Rect::from_min_max(pos2(u0, v0), pos2(u1, v1)),
            color32(quad.color),
        );
    }
}

pub(crate) fn color32(Color([r, g, b, a]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(r, g, b, a)
}
