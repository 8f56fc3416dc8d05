//! Setting formulas would be an eighth of the viewer's download, and few transcripts have one. So it is a
//! module of its own, which `web/src/formulas.js` loads.

use wasm_bindgen::prelude::wasm_bindgen;

/// What [`ringside_math::set`] gives, as JSON.
#[wasm_bindgen]
pub fn set(tex: &str, is_display: bool) -> String {
    serde_json::to_string(&ringside_math::set(tex, is_display)).unwrap_or_default()
}
