//! Reading a whole transcript from its start, an object at a time.

use std::{collections::HashMap, iter};

use ringside_model::{
    entry::Entry,
    error::{Result, too_large},
    hash::digest,
    transcript::{Object, Transcript},
    undone::Undone,
};
use ringside_protocol::{Role, limits::VISITED_OBJECTS};

/// Its objects in order. Their rows keep their numbers, are marked if they were undone, and are blank if they repeat.
pub fn objects(transcript: &dyn Transcript) -> Result<impl Iterator<Item = Result<Object>>> {
    let newest = transcript.read(None)?;
    // The oldest is last.
    let mut keys = match newest.may_repeat {
        true => chain_keys(transcript, newest.key, newest.prev)?,
        false => vec![transcript.locate(0.0)?.0],
    };
    let (undone, mut repeats) = (Undone::of(transcript)?, Repeats::default());
    Ok(iter::from_fn(move || {
        Some(transcript.read(Some(&keys.pop()?)).map(|mut object| {
            undone.mark(&mut object);
            if object.may_repeat {
                repeats.blank_in(&mut object.entries);
            }
            for entry in &mut object.entries {
                (entry.label, entry.source) = (entry.full_label(object.shows_sources), None);
            }
            keys.extend(object.next.clone());
            object
        }))
    }))
}

/// The keys of a chain, the newest first, up to its root or to where it loops.
fn chain_keys(
    transcript: &dyn Transcript,
    newest: String,
    mut prev: Option<String>,
) -> Result<Vec<String>> {
    let mut keys = vec![newest];
    while let Some(key) = prev.filter(|key| !keys.contains(key)) {
        if keys.len() > VISITED_OBJECTS {
            return Err(too_large(format!(
                "The chain goes back more than {VISITED_OBJECTS} steps."
            )));
        }
        prev = transcript.read(Some(&key))?.prev;
        keys.push(key);
    }
    Ok(keys)
}

/// How often each row occurs in the previous snapshot.
#[derive(Default)]
struct Repeats(HashMap<(Role, Option<i64>, String), usize>);

impl Repeats {
    fn blank_in(&mut self, entries: &mut [Entry]) {
        let mut previous = std::mem::take(&mut self.0);
        for entry in entries {
            let row = (entry.role(), entry.at, digest(entry.text.as_bytes(), 32));
            let is_repeat = previous.get_mut(&row).filter(|left| **left > 0).map(|left| *left -= 1);
            *self.0.entry(row).or_default() += 1;
            if is_repeat.is_some() {
                *entry = Entry::message(Role::System, "");
            }
        }
    }
}
