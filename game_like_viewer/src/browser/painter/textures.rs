//! The glyph atlas and the images, on the GPU.

use bevy::platform::collections::HashMap;
use bevy_egui::egui::TextureId;
use ringside_typeset::{ATLAS_SIZE, AtlasPatch, ImageId};
use web_sys::{ImageBitmap, WebGl2RenderingContext as Gl, WebGlTexture};

use crate::{ATLAS_TEXTURE, image_texture};

const PLANE: u32 = Gl::TEXTURE_2D;

pub struct Textures {
    gl: Gl,
    by_id: HashMap<TextureId, WebGlTexture>,
}

impl Textures {
    pub fn new(gl: Gl) -> Option<Self> {
        let mut textures = Self { gl: gl.clone(), by_id: HashMap::new() };
        // Sprites are drawn pixel for pixel, so blending their texels would only cost time.
        let atlas = textures.create(ATLAS_TEXTURE, [Gl::NEAREST; 2])?;
        // Allocated on the GPU alone: a blank image of this size would stay in Wasm memory for good.
        gl.tex_storage_2d(PLANE, 1, Gl::RGBA8, ATLAS_SIZE, ATLAS_SIZE);

        // Firefox warns when the first write to a texture covers only a part of it.
        let framebuffer = gl.create_framebuffer();
        gl.bind_framebuffer(Gl::FRAMEBUFFER, framebuffer.as_ref());
        gl.framebuffer_texture_2d(Gl::FRAMEBUFFER, Gl::COLOR_ATTACHMENT0, PLANE, Some(&atlas), 0);
        gl.clear_bufferfv_with_f32_array(Gl::COLOR, 0, &[0.0; 4]);
        // This also binds the canvas again.
        gl.delete_framebuffer(framebuffer.as_ref());
        Some(textures)
    }

    /// Makes a texture the one that is drawn with or written to, if it is there.
    pub fn bind(&self, id: TextureId) -> bool {
        self.by_id.get(&id).inspect(|it| self.gl.bind_texture(PLANE, Some(it))).is_some()
    }

    pub fn patch_atlas(&self, patches: impl Iterator<Item = AtlasPatch>) {
        for AtlasPatch { rect, rgba } in patches {
            self.bind(ATLAS_TEXTURE);
            _ = self.gl.tex_sub_image_2d_with_i32_and_i32_and_u32_and_type_and_opt_u8_array(
                PLANE,
                0,
                rect.min.x,
                rect.min.y,
                rect.width(),
                rect.height(),
                Gl::RGBA,
                Gl::UNSIGNED_BYTE,
                Some(&rgba),
            );
        }
    }

    pub fn add_image(&mut self, image: ImageId, bitmap: &ImageBitmap) {
        self.drop_image(image);
        if self.create(image_texture(image), [Gl::LINEAR_MIPMAP_LINEAR, Gl::LINEAR]).is_some() {
            _ = self.gl.tex_image_2d_with_u32_and_u32_and_image_bitmap(
                PLANE,
                0,
                Gl::RGBA8 as i32,
                Gl::RGBA,
                Gl::UNSIGNED_BYTE,
                bitmap,
            );
            self.gl.generate_mipmap(PLANE);
        }
    }

    pub fn drop_image(&mut self, image: ImageId) {
        self.gl.delete_texture(self.by_id.remove(&image_texture(image)).as_ref());
    }

    /// An empty texture, which is left bound.
    fn create(&mut self, id: TextureId, [shrinking, growing]: [u32; 2]) -> Option<WebGlTexture> {
        let texture = self.gl.create_texture()?;
        self.gl.bind_texture(PLANE, Some(&texture));
        for (parameter, value) in [
            (Gl::TEXTURE_MIN_FILTER, shrinking),
            (Gl::TEXTURE_MAG_FILTER, growing),
            (Gl::TEXTURE_WRAP_S, Gl::CLAMP_TO_EDGE),
            (Gl::TEXTURE_WRAP_T, Gl::CLAMP_TO_EDGE),
        ] {
            self.gl.tex_parameteri(PLANE, parameter, value as i32);
        }
        self.by_id.insert(id, texture.clone());
        Some(texture)
    }
}
