//! Meshes that stay on the GPU from frame to frame.

use std::mem::offset_of;

use bevy_egui::egui::{
    ClippedPrimitive, Mesh, Pos2, Rect, TextureId,
    epaint::{Primitive, Vertex},
    pos2,
};
use ringside_typeset::Size;
use web_sys::{WebGl2RenderingContext as Gl, WebGlBuffer, WebGlVertexArrayObject};

use super::textures::Textures;

/// Meshes in the order in which they are drawn. Their buffers are used again by the next ones.
#[derive(Default)]
pub struct Layer {
    buffers: Vec<Buffers>,
    draws: Vec<Draw>,
}

struct Buffers {
    array: WebGlVertexArrayObject,
    vertices: WebGlBuffer,
    /// How many indices the GPU has.
    indices: usize,
}

struct Draw {
    clip: Rect,
    texture: TextureId,
    indices: usize,
}

impl Layer {
    /// Replaces the meshes.
    pub fn set(&mut self, gl: &Gl, primitives: &[ClippedPrimitive]) {
        self.buffers.iter_mut().for_each(|buffers| buffers.indices = 0);
        self.set_quads(gl, primitives);
    }

    /// The same for meshes of quads, whose indices need sending only when there are more of them.
    pub fn set_quads(&mut self, gl: &Gl, primitives: &[ClippedPrimitive]) {
        self.draws.clear();
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            if self.buffers.len() == self.draws.len() {
                self.buffers.extend(Buffers::new(gl));
            }
            let Some(buffers) = self.buffers.get_mut(self.draws.len()) else { return };
            buffers.fill(gl, mesh);
            let (texture, indices) = (mesh.texture_id, mesh.indices.len());
            self.draws.push(Draw { clip: *clip_rect, texture, indices });
        }
    }

    /// Draws onto a canvas of `size` device pixels, of which `ratio` make one of the meshes' units.
    pub fn draw(&self, gl: &Gl, textures: &Textures, size: Size, ratio: f32) {
        let canvas = Rect::from_min_max(Pos2::ZERO, pos2(size.width as f32, size.height as f32));
        for (Draw { clip, texture, indices }, buffers) in self.draws.iter().zip(&self.buffers) {
            let clip = (*clip * ratio).intersect(canvas);
            let [left, top, right, bottom] =
                [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|it| it.round() as i32);
            if left < right && top < bottom && textures.bind(*texture) {
                gl.scissor(left, size.height - bottom, right - left, bottom - top);
                gl.bind_vertex_array(Some(&buffers.array));
                gl.draw_elements_with_i32(Gl::TRIANGLES, *indices as i32, Gl::UNSIGNED_INT, 0);
            }
        }
    }
}

impl Buffers {
    fn new(gl: &Gl) -> Option<Self> {
        let (array, vertices) = (gl.create_vertex_array()?, gl.create_buffer()?);
        gl.bind_vertex_array(Some(&array));
        gl.bind_buffer(Gl::ARRAY_BUFFER, Some(&vertices));
        gl.bind_buffer(Gl::ELEMENT_ARRAY_BUFFER, Some(&gl.create_buffer()?));
        let inputs = [
            (2, Gl::FLOAT, offset_of!(Vertex, pos)),
            (2, Gl::FLOAT, offset_of!(Vertex, uv)),
            (4, Gl::UNSIGNED_BYTE, offset_of!(Vertex, color)),
        ];
        for (location, (length, kind, offset)) in (0..).zip(inputs) {
            let (stride, is_share) = (size_of::<Vertex>() as i32, kind == Gl::UNSIGNED_BYTE);
            gl.vertex_attrib_pointer_with_i32(
                location,
                length,
                kind,
                is_share,
                stride,
                offset as i32,
            );
            gl.enable_vertex_attrib_array(location);
        }
        Some(Self { array, vertices, indices: 0 })
    }

    fn fill(&mut self, gl: &Gl, mesh: &Mesh) {
        let send = |target, bytes| gl.buffer_data_with_u8_array(target, bytes, Gl::DYNAMIC_DRAW);
        gl.bind_buffer(Gl::ARRAY_BUFFER, Some(&self.vertices));
        send(Gl::ARRAY_BUFFER, bytemuck::cast_slice(&mesh.vertices));
        if self.indices < mesh.indices.len() {
            gl.bind_vertex_array(Some(&self.array));
            send(Gl::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&mesh.indices));
            self.indices = mesh.indices.len();
        }
    }
}
