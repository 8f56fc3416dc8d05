//! Replaying a log whose first line is a chat, and whose later lines change it.
//!
//! One pass notes where the lines about each request lie. Each request is then put together alone.

use ringside_model::{blob::Blob, error::Result};
use serde::Deserialize;
use serde_json::Value;

use crate::containers::{
    conversion::Output,
    document::{Members, Span},
};

const REPLACE: u8 = 0;
const SET: u8 = 1;
const PUSH: u8 = 2;
const DELETE: u8 = 3;

const REQUESTS: &str = "requests";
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

/// A request as it was first written, and the lines that change it.
type Request<'a> = (Span<'a>, Vec<Span<'a>>);

/// Writes the requests, and gives the chat's other members. A line that is damaged or does not fit changes nothing.
pub fn replay<'a>(log: &'a dyn Blob, out: &mut Output) -> Result<Members<'a>> {
    let (mut chat, mut requests) = (Members::default(), Vec::<Request>::new());
    for line in Span::whole(log).lines() {
        let line = line?;
        let patch = line.members()?;
        let number = |name| usize::try_from(patch.get(name).view().as_i64()?).ok();
        let (Some(kind), path, true) = (number("kind"), patch.get("k"), line.is_closed()?) else {
            continue;
        };
        let (kept, added) = match (kind as u8, &path.view().items()[..], patch.span("v")) {
            (REPLACE, _, Some(value)) => {
                chat = value.members()?;
                (0, chat.span(REQUESTS))
            }
            (SET, [key], value) if *key == REQUESTS => (0, value),
            (PUSH, [key], value) if *key == REQUESTS => (number("i").unwrap_or(usize::MAX), value),
            (SET, [key], Some(value)) => {
                chat.set(key.to_text(), value.clone());
                continue;
            }
            (_, [key, index, ..], _) if *key == REQUESTS => {
                let request =
                    index.as_i64().and_then(|index| requests.get_mut(usize::try_from(index).ok()?));
                request.into_iter().for_each(|(_, patches)| patches.push(line.clone()));
                continue;
            }
            _ => continue,
        };
        requests.truncate(kept);
        for request in added.into_iter().flat_map(Span::elements) {
            requests.push((request?, Vec::new()));
        }
    }
    requests.iter().try_for_each(|request| write(request, out))?;
    Ok(chat)
}

fn write((first, patches): &Request, out: &mut Output) -> Result<()> {
    if patches.is_empty() {
        return out.copy(first);
    }
    let Some(mut request) = first.value::<Value>()? else { return out.copy(first) };
    for patch in patches {
        patch.value()?.and_then(|patch| apply(&mut request, patch));
    }
    out.record(&request)
}

fn apply(request: &mut Value, Patch { kind, path, value, length }: Patch) -> Option<()> {
    let mut target = request;
    for step in path.get(2..).filter(|path| path.len() <= DEPTH)? {
        target = match (target, step) {
            (Value::Object(members), Value::String(key)) => {
                members.entry(key).or_insert(Value::Null)
            }
            (items, index) => items.get_mut(usize::try_from(index.as_u64()?).ok()?)?,
        };
    }
    match kind {
        SET => *target = value,
        DELETE => *target = Value::Null,
        PUSH => {
            let [mut items, more] = [target.take(), value]
                .map(|it| if let Value::Array(items) = it { items } else { Vec::new() });
            items.truncate(length.unwrap_or(usize::MAX));
            *target = items.into_iter().chain(more).collect();
        }
        _ => return None,
    }
    Some(())
}
