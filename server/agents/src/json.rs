//! Lenient access to events. Their shapes drift, so a field that is absent or odd reads as empty.

use ringside_model::json::mend;
use serde_json::Value;

/// Parses JSON as JavaScript writes it, which may be with a string cut inside an emoji.
pub fn parse(json: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(&mend(json))
}

pub trait Lenient {
    /// The string, or nothing.
    fn text(&self) -> &str;
    /// The string, if it has something in it.
    fn some_text(&self) -> Option<&str>;
    /// The array's items, or none.
    fn items(&self) -> &[Value];
    /// A string as it is, and any other value but null as JSON.
    fn to_text(&self) -> String;
    /// Removes fields from the object at a JSON pointer, if there is one.
    fn strip(&mut self, pointer: &str, fields: &[&str]);
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn some_text(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn to_text(&self) -> String {
        match self {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    fn strip(&mut self, pointer: &str, fields: &[&str]) {
        if let Some(Value::Object(object)) = self.pointer_mut(pointer) {
            object.retain(|name, _| !fields.contains(&name.as_str()));
        }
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
