//! Draws a [`Picture`] with WebGL2, in place of Bevy's renderer.
//!
//! It asks the context no questions, since each answer waits for the browser's GPU process. Making
//! an object fails only while the context is lost, and a restored one gets a new painter.

mod layer;
mod textures;

use ringside_typeset::ImageId;
use web_sys::{ImageBitmap, WebGl2RenderingContext as Gl};

use self::{layer::Layer, textures::Textures};
use crate::Picture;

/// The shader's input that turns a layer's units into WebGL's. It is the same for all vertices.
const SCALE: u32 = 3;

const VERTEX_SHADER: &str = "#version 300 es
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 scale;
out vec2 texel;
out vec4 tint;
void main() {
    gl_Position = vec4(position * scale + vec2(-1.0, 1.0), 0.0, 1.0);
    texel = uv;
    tint = color;
}";

const FRAGMENT_SHADER: &str = "#version 300 es
precision highp float;
uniform sampler2D image;
in vec2 texel;
in vec4 tint;
out vec4 pixel;
void main() {
    pixel = tint;
    // Plain fills, which are most of the pixels, all name the white first texel.
    if (texel != vec2(0.0)) pixel *= texture(image, texel);
}";

pub(super) struct Painter {
    gl: Gl,
    textures: Textures,
    rows: Layer,
    chrome: Layer,
}

impl Painter {
    pub fn new(gl: Gl) -> Option<Self> {
        let program = gl.create_program()?;
        for (kind, source) in
            [(Gl::VERTEX_SHADER, VERTEX_SHADER), (Gl::FRAGMENT_SHADER, FRAGMENT_SHADER)]
        {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(&shader, source);
            gl.compile_shader(&shader);
            gl.attach_shader(&program, &shader);
        }
        gl.link_program(&program);
        gl.use_program(Some(&program));
        gl.enable(Gl::BLEND);
        gl.blend_func(Gl::ONE, Gl::ONE_MINUS_SRC_ALPHA);
        let textures = Textures::new(gl.clone())?;
        Some(Self { gl, textures, rows: Layer::default(), chrome: Layer::default() })
    }

    pub fn add_image(&mut self, image: ImageId, bitmap: &ImageBitmap) {
        self.textures.add_image(image, bitmap);
    }

    pub fn drop_image(&mut self, image: ImageId) {
        self.textures.drop_image(image);
    }

    pub fn paint(&mut self, picture: &mut Picture) {
        let Self { gl, textures, rows, chrome } = self;
        textures.patch_atlas(picture.atlas_patches.drain(..));
        rows.set_quads(gl, &picture.rows);
        if std::mem::take(&mut picture.is_chrome_new) {
            chrome.set(gl, &picture.chrome.paint_jobs);
        }

        let (size, [red, green, blue, alpha]) =
            (picture.screen.size, picture.ground.to_normalized_gamma_f32());
        gl.viewport(0, 0, size.width, size.height);
        gl.disable(Gl::SCISSOR_TEST);
        gl.clear_color(red, green, blue, alpha);
        gl.clear(Gl::COLOR_BUFFER_BIT);
        gl.enable(Gl::SCISSOR_TEST);
        for (layer, ratio) in [(rows, 1.0), (chrome, picture.screen.pixel_ratio)] {
            let units = size.to_f32() / ratio;
            gl.vertex_attrib2f(SCALE, 2.0 / units.width, -2.0 / units.height);
            layer.draw(gl, textures, size, ratio);
        }
    }
}
