//! Draws scenes as the browser's painter does.

use std::{fs::File, path::Path};

use ringside_typeset::{ATLAS_SIZE, AtlasPatch, Color, Scene, Size, Texture};

pub struct Canvas {
    size: Size,
    pub pixels: Vec<[u8; 4]>,
}

impl Canvas {
    pub fn filled(size: Size, color: Color) -> Self {
        Self { size, pixels: vec![color.0; size.area() as usize] }
    }

    pub fn draw(&mut self, scene: &Scene, patches: &[AtlasPatch]) {
        let mut atlas = Self::filled(Size::splat(ATLAS_SIZE), Color([0; 4]));
        for AtlasPatch { rect, rgba } in patches {
            let places = rect.y_range().flat_map(|y| rect.x_range().map(move |x| (x, y)));
            for ((x, y), texel) in places.zip(rgba.as_chunks().0) {
                *atlas.at(x, y) = *texel;
            }
        }
        for quad in &scene.quads {
            let (rect, [u0, v0, u1, v1]) = (quad.rect, quad.uv);
            let sample = |from: f32, to: f32, at: i32, of: i32| {
                ((from + (to - from) * (at as f32 + 0.5) / of as f32) * ATLAS_SIZE as f32) as i32
            };
            for (x, y) in rect.y_range().flat_map(|y| rect.x_range().map(move |x| (x, y))) {
                let u = sample(u0, u1, x - rect.min.x, rect.width());
                let v = sample(v0, v1, y - rect.min.y, rect.height());
                let texel = match quad.texture {
                    Texture::Atlas => *atlas.at(u, v),
                    Texture::Image(_) => [(u / 16) as u8, 90, (v / 16) as u8, 255],
                };
                blend(self.at(x, y), texel, quad.color);
            }
        }
    }

    fn at(&mut self, x: i32, y: i32) -> &mut [u8; 4] {
        &mut self.pixels[(y * self.size.width + x) as usize]
    }

    /// Leaves a picture to look at in cargo's scratch folder.
    pub fn save(&self, name: &str) {
        let file = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)).unwrap();
        let mut encoder = png::Encoder::new(file, self.size.width as u32, self.size.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }
}

fn blend(under: &mut [u8; 4], texel: [u8; 4], Color(tint): Color) {
    let share = |value: u8| f32::from(value) / 255.0;
    let kept = 1.0 - share(texel[3]) * share(tint[3]);
    for channel in 0..3 {
        let added = f32::from(texel[channel]) * share(tint[channel]) * share(tint[3]);
        under[channel] = (added + f32::from(under[channel]) * kept).round() as u8;
    }
}
