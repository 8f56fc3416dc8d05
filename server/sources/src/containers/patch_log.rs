//! A log whose first line is a document, and whose later lines change it, as VS Code keeps chats.

use ringside_model::error::Result;
use serde::Deserialize;
use serde_json::Value;

use super::document::{JsonDocument, whole_text};
use crate::{provider::Provider, session::SessionFile};

const REPLACE: u8 = 0;
const SET: u8 = 1;
const PUSH: u8 = 2;
const DELETE: u8 = 3;
/// Values are written and dropped by recursion, so paths must not nest them without end.
const DEPTH: usize = 64;

/// One line.
#[derive(Deserialize)]
struct Patch {
    kind: u8,
    /// The keys and indexes that lead to what is changed.
    #[serde(rename = "k", default)]
    path: Vec<Value>,
    #[serde(rename = "v", default)]
    value: Value,
    /// The length that an array is cut to before a push.
    #[serde(rename = "i")]
    length: Option<usize>,
}

/// Replays a patch log from its start. `member` is the document's array of records.
///
/// A line that is damaged, or that does not fit the document, changes nothing.
pub fn read(
    provider: &'static dyn Provider,
    file: &SessionFile,
    member: &str,
) -> Result<JsonDocument> {
    let mut document = Value::Null;
    for line in whole_text(&file.path, &*file.blob, "patch log")?.lines() {
        serde_json::from_str(line).ok().and_then(|patch| apply(&mut document, patch));
    }
    JsonDocument::parse(provider, file, document.to_string(), member)
}

fn apply(document: &mut Value, Patch { kind, path, value, length }: Patch) -> Option<()> {
    if kind == REPLACE {
        *document = value;
        return Some(());
    }
    let (last, parents) = path.split_last().filter(|_| path.len() <= DEPTH)?;
    let parent = parents.iter().try_fold(document, child)?;
    if let (SET | PUSH, Some(members), Some(key)) = (kind, parent.as_object_mut(), last.as_str()) {
        members.entry(key).or_insert(Value::Array(Vec::new()));
    }
    let target = child(parent, last)?;
    match kind {
        SET => *target = value,
        DELETE => *target = Value::Null,
        PUSH => {
            let items = target.as_array_mut()?;
            items.truncate(length.unwrap_or(usize::MAX));
            if let Value::Array(more) = value {
                items.extend(more);
            }
        }
        _ => return None,
    }
    Some(())
}

fn child<'a>(parent: &'a mut Value, step: &Value) -> Option<&'a mut Value> {
    match step.as_str() {
        Some(key) => parent.get_mut(key),
        None => parent.get_mut(usize::try_from(step.as_u64()?).ok()?),
    }
}
