//! Setting words with the system's fonts, on a 2D canvas that is never shown.

use ringside_typeset::{Rect, SystemFonts, SystemWord};
use wasm_bindgen::{Clamped, prelude::*};

pub const CANVAS: SystemFonts = SystemFonts { measure, draw };

#[wasm_bindgen]
extern "C" {
    type OffscreenCanvas;
    #[wasm_bindgen(constructor)]
    fn new(width: i32, height: i32) -> OffscreenCanvas;
    #[wasm_bindgen(method, js_name = getContext)]
    fn context(this: &OffscreenCanvas, kind: &str, options: &JsValue) -> Context;

    type Context;
    #[wasm_bindgen(method, setter)]
    fn set_font(this: &Context, font: &str);
    #[wasm_bindgen(method, js_name = measureText)]
    fn measure(this: &Context, text: &str) -> TextMetrics;
    #[wasm_bindgen(method, js_name = fillText)]
    fn fill(this: &Context, text: &str, x: i32, y: i32);
    #[wasm_bindgen(method, js_name = getImageData)]
    fn pixels(this: &Context, x: i32, y: i32, width: i32, height: i32) -> ImageData;

    type TextMetrics;
    #[wasm_bindgen(method, getter)]
    fn width(this: &TextMetrics) -> f32;

    type ImageData;
    #[wasm_bindgen(method, getter)]
    fn data(this: &ImageData) -> Clamped<Vec<u8>>;
}

thread_local! {
    static MEASURING: Context = context(1, 1);
}

/// Its pixels are read back at once, so it is kept off the GPU.
fn context(width: i32, height: i32) -> Context {
    let options = js_sys::JSON::parse(r#"{"willReadFrequently":true}"#).unwrap_or_default();
    OffscreenCanvas::new(width, height).context("2d", &options)
}

fn font(word: &SystemWord) -> String {
    format!("{} {}px sans-serif", if word.bold { 600 } else { 400 }, word.size)
}

fn measure(word: &SystemWord) -> f32 {
    MEASURING.with(|measuring| {
        measuring.set_font(&font(word));
        measuring.measure(&word.text).width()
    })
}

fn draw(word: &SystemWord, area: Rect) -> Vec<u8> {
    let context = context(area.width(), area.height());
    context.set_font(&font(word));
    context.fill(&word.text, -area.min.x, -area.min.y);
    let rgba = context.pixels(0, 0, area.width(), area.height()).data();
    rgba.iter().skip(3).step_by(4).copied().collect()
}
