//! Draws a [`Picture`] with `egui_glow`, in place of Bevy's renderer.

#![expect(unsafe_code, reason = "glow marks every call unsafe, though WebGL validates them all")]

use std::sync::Arc;

use bevy_egui::egui::TextureId;
use egui_glow::glow::{self, HasContext, PixelUnpackData, RGBA, TEXTURE_2D, UNSIGNED_BYTE};
use ringside_typeset::{ATLAS_SIZE, ImageId};
use wasm_bindgen::JsError;
use web_sys::{ImageBitmap, WebGl2RenderingContext};

use crate::{ATLAS_TEXTURE, Picture, image_texture};

pub(super) struct Painter {
    inner: egui_glow::Painter,
    gl: Arc<glow::Context>,
}

impl Painter {
    pub fn new(context: WebGl2RenderingContext) -> Result<Self, JsError> {
        #[expect(clippy::arc_with_non_send_sync, reason = "egui_glow asks for an Arc")]
        let gl = Arc::new(glow::Context::from_webgl2_context(context));
        let inner = egui_glow::Painter::new(Arc::clone(&gl), "", None, false)?;
        let mut painter = Self { inner, gl };
        // Allocated on the GPU alone: a blank image of this size would stay in Wasm memory for good.
        painter.create_texture(ATLAS_TEXTURE, glow::LINEAR, |gl| unsafe {
            gl.tex_storage_2d(TEXTURE_2D, 1, glow::RGBA8, ATLAS_SIZE, ATLAS_SIZE);
        });
        painter.clear_atlas();
        Ok(painter)
    }

    /// Firefox warns when the first write to a texture covers only a part of it.
    fn clear_atlas(&self) {
        let (gl, atlas) = (&self.gl, self.inner.texture(ATLAS_TEXTURE));
        let Ok(framebuffer) = (unsafe { gl.create_framebuffer() }) else { return };
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                TEXTURE_2D,
                atlas,
                0,
            );
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
            // This also binds the canvas again.
            gl.delete_framebuffer(framebuffer);
        }
    }

    pub fn add_image(&mut self, image: ImageId, bitmap: &ImageBitmap) {
        self.create_texture(image_texture(image), glow::LINEAR_MIPMAP_LINEAR, |gl| unsafe {
            let format = glow::RGBA8 as i32;
            gl.tex_image_2d_with_image_bitmap(TEXTURE_2D, 0, format, RGBA, UNSIGNED_BYTE, bitmap);
            gl.generate_mipmap(TEXTURE_2D);
        });
    }

    pub fn drop_image(&mut self, image: ImageId) {
        self.inner.free_texture(image_texture(image));
    }

    fn create_texture(&mut self, id: TextureId, shrink: u32, fill: impl FnOnce(&glow::Context)) {
        // This fails only when the context is lost, and a restored one starts over.
        let Ok(texture) = (unsafe { self.gl.create_texture() }) else { return };
        unsafe { self.gl.bind_texture(TEXTURE_2D, Some(texture)) };
        for (parameter, value) in [
            (glow::TEXTURE_MIN_FILTER, shrink),
            (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
            (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
        ] {
            unsafe { self.gl.tex_parameter_i32(TEXTURE_2D, parameter, value as i32) };
        }
        fill(&self.gl);
        self.inner.free_texture(id);
        self.inner.replace_native_texture(id, texture);
    }

    pub fn paint(&mut self, picture: &mut Picture) {
        for patch in picture.atlas_patches.drain(..) {
            let (at, size) = (patch.rect.min, patch.rect.size());
            let pixels = PixelUnpackData::Slice(Some(&patch.rgba));
            unsafe {
                self.gl.bind_texture(TEXTURE_2D, self.inner.texture(ATLAS_TEXTURE));
                self.gl.tex_sub_image_2d(
                    TEXTURE_2D,
                    0,
                    at.x,
                    at.y,
                    size.width,
                    size.height,
                    RGBA,
                    UNSIGNED_BYTE,
                    pixels,
                );
            }
        }

        let size = picture.screen.size.to_u32().to_array();
        self.inner.clear(size, picture.ground.to_normalized_gamma_f32());
        self.inner.paint_primitives(size, 1.0, &picture.rows);
        self.inner.paint_primitives(size, picture.screen.pixel_ratio, &picture.chrome);
    }
}
