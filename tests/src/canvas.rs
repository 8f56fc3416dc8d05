//! Draws the viewer's real paint output in software, as the WebGL painter would.

use std::{
    collections::HashMap,
    env,
    fs::File,
    io::{BufReader, BufWriter},
    path::Path,
};

use bevy_egui::egui::{
    ClippedPrimitive, Pos2, Rect, TextureId,
    epaint::{Primitive, Vertex},
    pos2,
};
use ringside_typeset::ATLAS_SIZE;
use ringside_viewer::{ATLAS_TEXTURE, Picture};

/// Channels may differ this much between machines, whose floating point may round otherwise.
const TOLERANCE: u8 = 8;

#[derive(Default)]
pub(crate) struct Canvas {
    textures: HashMap<TextureId, Bitmap>,
}

pub(crate) struct Bitmap {
    width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Canvas {
    pub fn update_textures(&mut self, picture: &mut Picture) {
        let side = ATLAS_SIZE as usize;
        let atlas = self.textures.entry(ATLAS_TEXTURE);
        let atlas = atlas.or_insert_with(|| Bitmap::filled([side, side], [0; 4]));
        for patch in picture.atlas_patches.drain(..) {
            let rect = patch.rect.to_usize();
            atlas.paste(rect.min.to_array(), rect.width(), patch.rgba.as_chunks().0);
        }
    }

    pub fn draw(&self, picture: &Picture) -> Bitmap {
        let size = picture.screen.size.to_usize().to_array();
        let mut target = Bitmap::filled(size, picture.ground.to_array());
        let bounds = Rect::from_min_max(Pos2::ZERO, pos2(size[0] as f32, size[1] as f32));
        for (layer, scale) in
            [(&picture.rows, 1.0), (&picture.chrome.paint_jobs, picture.screen.pixel_ratio)]
        {
            for ClippedPrimitive { clip_rect, primitive } in layer {
                let Primitive::Mesh(mesh) = primitive else { continue };
                let clip = (*clip_rect * scale).intersect(bounds);
                for corners in mesh.triangles() {
                    let corners = corners.map(|index| mesh.vertices[index as usize]);
                    let corners = corners.map(|it| Vertex { pos: it.pos * scale, ..it });
                    target.triangle(corners, clip, &self.textures[&mesh.texture_id]);
                }
            }
        }
        target
    }
}

impl Bitmap {
    fn filled([width, height]: [usize; 2], colour: [u8; 4]) -> Self {
        Self { width, pixels: vec![colour; width * height] }
    }

    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    fn paste(&mut self, [x, y]: [usize; 2], width: usize, pixels: &[[u8; 4]]) {
        for (row, line) in (y..).zip(pixels.chunks(width.max(1))) {
            self.pixels[row * self.width + x..][..width].copy_from_slice(line);
        }
    }

    fn nearest(&self, uv: Pos2) -> [u8; 4] {
        let x = ((uv.x * self.width as f32) as usize).min(self.width - 1);
        let y = ((uv.y * self.height() as f32) as usize).min(self.height() - 1);
        self.pixels[y * self.width + x]
    }

    fn triangle(&mut self, [a, b, c]: [Vertex; 3], clip: Rect, texture: &Self) {
        let cross = |p: Pos2, q: Pos2, x: f64, y: f64| {
            let (px, py) = (f64::from(p.x), f64::from(p.y));
            (f64::from(q.x) - px) * (y - py) - (f64::from(q.y) - py) * (x - px)
        };
        let area = cross(a.pos, b.pos, c.pos.x.into(), c.pos.y.into());
        let span = Rect::from_points(&[a.pos, b.pos, c.pos]).expand(1.0).intersect(clip);
        for y in span.min.y.round() as usize..span.max.y.round() as usize {
            for x in span.min.x.round() as usize..span.max.x.round() as usize {
                // Just off centre, so that no pixel lies on the edge that two triangles share.
                let (px, py) = (x as f64 + 0.500_137, y as f64 + 0.500_011);
                let weights = [(b, c), (c, a), (a, b)]
                    .map(|(p, q)| (cross(p.pos, q.pos, px, py) / area) as f32);
                if !weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
                    continue;
                }
                let mix = |of: &dyn Fn(&Vertex) -> f32| {
                    weights[0] * of(&a) + weights[1] * of(&b) + weights[2] * of(&c)
                };
                let texel = texture.nearest(pos2(mix(&|it| it.uv.x), mix(&|it| it.uv.y)));
                let source = |i: usize| mix(&|it| it.color[i].into()) * f32::from(texel[i]) / 255.0;
                let behind = 1.0 - source(3) / 255.0;
                for (i, channel) in self.pixels[y * self.width + x][..3].iter_mut().enumerate() {
                    *channel = (source(i) + f32::from(*channel) * behind).round() as u8;
                }
            }
        }
    }

    /// Like the text snapshots, pictures are rewritten when `INSTA_UPDATE` is `always`.
    pub fn assert_matches(&self, name: &str) {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("headless/pictures/{name}.png"));
        if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
            self.save(&path);
        }
        let decoder = png::Decoder::new(BufReader::new(File::open(&path).unwrap()));
        let mut reader = decoder.read_info().unwrap();
        let mut expected = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut expected).unwrap();

        let drawn = self.pixels.as_flattened();
        let is_close = |(drawn, expected): (&u8, &u8)| drawn.abs_diff(*expected) <= TOLERANCE;
        if drawn.len() != expected.len() || !drawn.iter().zip(&expected).all(is_close) {
            let rejected = path.with_extension("new.png");
            self.save(&rejected);
            panic!("{} differs from {}", rejected.display(), path.display());
        }
    }

    fn save(&self, path: &Path) {
        let file = BufWriter::new(File::create(path).unwrap());
        let mut encoder = png::Encoder::new(file, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }
}
