//! A frame's output: textured triangles that any painter can draw.

use bevy::prelude::*;
use bevy_egui::{
    EguiRenderOutput,
    egui::{
        self, ClippedPrimitive, Color32, Mesh, TextureId,
        epaint::{Primitive, Vertex},
        pos2,
    },
};
use ringside_components::{
    row::{Press, RowScene},
    screen::Screen,
};
use ringside_systems::Phase;
use ringside_typeset::{AtlasPatch, Color, ImageId, Quad, Texture};

/// The texture of the glyph atlas, [`ATLAS_SIZE`](ringside_typeset::ATLAS_SIZE) pixels square.
///
/// It takes the id of egui's own texture, of which shapes use only the white first texel. Shapes and
/// labels can then share a mesh, and the whole chrome takes a few draw calls.
pub const ATLAS_TEXTURE: TextureId = TextureId::Managed(0);

/// The texture that a transport fills with an image.
pub fn image_texture(image: ImageId) -> TextureId {
    TextureId::User(image.0.into())
}

/// Everything needed to draw one frame. Colours are premultiplied and blend in gamma space.
#[derive(Resource, Default)]
pub struct Picture {
    /// The canvas that it fills.
    pub screen: Screen,
    /// The colour to clear to.
    pub ground: Color32,
    /// The rows and all that moves with them. Drawn first, in device pixels.
    pub rows: Vec<ClippedPrimitive>,
    /// Drawn second, in CSS pixels. It stays from frame to frame until the chrome changes.
    pub chrome: EguiRenderOutput,
    /// Whether it has changed since a painter last set this back.
    pub is_chrome_new: bool,
    /// Changes to the glyph atlas, which wait here until a painter takes them.
    pub atlas_patches: Vec<AtlasPatch>,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Picture>().add_systems(Update, compose.after(Phase::Finish));
}

fn compose(
    mut picture: ResMut<Picture>,
    mut typesetter: ResMut<Press>,
    scene: Res<RowScene>,
    screen: Res<Screen>,
) {
    picture.screen = *screen;
    picture.ground = color32(typesetter.palette().ground);
    picture.atlas_patches.extend(typesetter.take_atlas_patches());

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

/// Replaces a mesh of quads with others that share a texture, at `pixel_ratio` device pixels to
/// its unit.
pub(crate) fn fill_mesh(mesh: &mut Mesh, quads: &[Quad], pixel_ratio: f32) {
    mesh.texture_id = match quads.first().map(|quad| quad.texture) {
        Some(Texture::Image(image)) => image_texture(image),
        _ => ATLAS_TEXTURE,
    };

    // The indices depend only on the number of quads.
    mesh.indices.truncate(6 * quads.len());
    for quad in mesh.indices.len() as u32 / 6..quads.len() as u32 {
        mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
    }

    mesh.vertices.resize(4 * quads.len(), Vertex::default());
    for (corners, quad) in mesh.vertices.as_chunks_mut().0.iter_mut().zip(quads) {
        let (rect, [u0, v0, u1, v1]) = (quad.rect.to_f32() / pixel_ratio, quad.uv);
        let color = color32(quad.color);
        let corner = |x, y, u, v| Vertex { pos: pos2(x, y), uv: pos2(u, v), color };
        *corners = [
            corner(rect.min.x, rect.min.y, u0, v0),
            corner(rect.max.x, rect.min.y, u1, v0),
            corner(rect.min.x, rect.max.y, u0, v1),
            corner(rect.max.x, rect.max.y, u1, v1),
        ];
    }
}

pub(crate) fn color32(Color([r, g, b, a]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(r, g, b, a)
}
