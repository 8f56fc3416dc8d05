//! Cutting what is too long, or never shown, out of an event.

use serde_json::Value;

/// Removes fields from the object at a JSON pointer, if there is one.
pub fn strip(value: &mut Value, pointer: &str, fields: &[&str]) {
    if let Some(Value::Object(object)) = value.pointer_mut(pointer) {
        object.retain(|name, _| !fields.contains(&name.as_str()));
    }
}

/// The start of `text`, marked if that is not all of it.
pub fn clip(text: &str, bytes: usize) -> String {
    let mark = if text.len() > bytes { "…" } else { "" };
    format!("{}{mark}", &text[..text.floor_char_boundary(bytes)])
}

/// Cuts every string in `value` that is longer than `bytes`.
pub fn clip_strings(value: &mut Value, bytes: usize) {
    match value {
        Value::String(text) if text.len() > bytes => *text = clip(text, bytes),
        Value::Array(items) => items.iter_mut().for_each(|item| clip_strings(item, bytes)),
        Value::Object(fields) => fields.values_mut().for_each(|field| clip_strings(field, bytes)),
        _ => {}
    }
}
