//! The edits to one file, a page of lines at a time.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use ringside_model::{
    edits::FileEdit,
    error::{Result, bad_cursor, bad_request, no_object, not_found},
    facts::Fact,
    transcript::object_id,
};
use ringside_protocol::{
    DiffHeading, DiffItem, DiffLine, DiffQuery, FileDiff, LineChange, LineCounts, RowLink,
};

use super::{
    Reviewer,
    changes::StandingEdit,
    held::PlacedObject,
    net_diff::{hunk_starts, net_diff},
    whole::Part,
    words::prepare,
};

const LINES_PER_PAGE: usize = 400;
/// The objects that one request reads again for their edits.
const OBJECTS: usize = 24;

impl Reviewer<'_> {
    /// One page of a file's edits, or of their net diff. The lines have no colours yet.
    pub fn diff(&self, query: &DiffQuery) -> Result<FileDiff> {
        let cursor = query.cursor.as_deref().unwrap_or("0.0");
        let parsed = cursor
            .split_once('.')
            .and_then(|(edit, line)| Some((edit.parse().ok()?, line.parse().ok()?)));
        let (first, mut skipped): (usize, usize) = parsed.ok_or_else(bad_cursor)?;
        let whole = self.whole(self.open_own()?)?;
        if !whole.is_complete {
            return Ok(FileDiff { cursor: Some(cursor.into()), ..FileDiff::default() });
        }
        let edits = self
            .files(&whole)
            .remove(&self.file_key(&query.path))
            .ok_or_else(|| not_found("This session has no edit of that file."))?;
        let mut read = ReadEdits::default();
        let net = if edits.len() > 1 { read.net(&edits)? } else { None };
        let mut page = FileDiff { has_net: net.is_some(), ..FileDiff::default() };
        if query.net {
            let net = net.ok_or_else(|| {
                bad_request("The log does not hold enough to be sure of one diff of these edits.")
            })?;
            page.cursor = add(&mut page.items, net, skipped).map(|line| format!("0.{line}"));
            return Ok(page);
        }
        for (index, edit) in edits.iter().enumerate().skip(first) {
            let rest = match read.0.len() < OBJECTS || read.has(edit) {
                true => add(
                    &mut page.items,
                    [heading(edit, index, &whole.parts[0])]
                        .into_iter()
                        .chain(lines(&read.get(edit)?.diff))
                        .collect(),
                    std::mem::take(&mut skipped),
                ),
                false => Some(0),
            };
            if let Some(line) = rest {
                page.cursor = Some(format!("{index}.{line}"));
                break;
            }
        }
        Ok(page)
    }
}

/// The edits of the objects that a request has read again.
#[derive(Default)]
struct ReadEdits(HashMap<String, Vec<FileEdit>>);

impl ReadEdits {
    fn key(edit: &StandingEdit) -> String {
        object_id(edit.part.reader.id(), &edit.object().key).to_string()
    }

    fn has(&self, edit: &StandingEdit) -> bool {
        self.0.contains_key(&Self::key(edit))
    }

    fn get(&mut self, edit: &StandingEdit) -> Result<&FileEdit> {
        let edits = match self.0.entry(Self::key(edit)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let facts =
                    edit.part.reader.transcript()?.read_with_facts(Some(&edit.object().key))?.facts;
                slot.insert(
                    facts
                        .into_iter()
                        .filter_map(
                            |it| if let Fact::Edit(edit) = it.fact { Some(edit) } else { None },
                        )
                        .collect(),
                )
            }
        };
        edits.get(edit.index).filter(|it| it.path == edit.place().path).ok_or_else(no_object)
    }

    fn net(&mut self, edits: &[StandingEdit]) -> Result<Option<Vec<DiffItem>>> {
        if edits.iter().map(Self::key).collect::<HashSet<_>>().len() > OBJECTS {
            return Ok(None);
        }
        let all = edits.iter().map(|edit| self.get(edit).cloned()).collect::<Result<Vec<_>>>()?;
        Ok(net_diff(&all).map(|lines| {
            let count = |change| {
                lines
                    .iter()
                    .filter(|it| matches!(it, DiffItem::Line(line) if line.change == change))
                    .count() as u64
            };
            let heading = DiffHeading {
                added: count(LineChange::Added),
                removed: count(LineChange::Removed),
                ..DiffHeading::default()
            };
            [DiffItem::Heading(heading)].into_iter().chain(lines).collect()
        }))
    }
}

fn heading(edit: &StandingEdit, index: usize, session: &Part) -> DiffItem {
    let (place, is_own) = (edit.place(), std::ptr::eq(edit.part, session));
    let prompt = if is_own { Some((edit.object, place.row)) } else { edit.part.call }.and_then(
        |(last, row)| {
            let before = |(index, object): (usize, &PlacedObject)| {
                object.prompts().rfind(|it| index < last || it.row <= row).cloned()
            };
            session.objects[..=last].iter().enumerate().rev().find_map(before)
        },
    );
    let (id, LineCounts { added, removed }) = (edit.part.reader.id(), place.lines);
    DiffItem::Heading(DiffHeading {
        number: Some(index as u64 + 1),
        added,
        removed,
        at: place.at,
        call: Some(RowLink {
            session_id: id.clone(),
            object_id: object_id(id, &edit.object().key),
            row: place.row,
        }),
        prompt: prompt.as_ref().map(|it| RowLink {
            session_id: session.reader.id().clone(),
            object_id: it.object_id.clone(),
            row: it.row,
        }),
        prompt_text: prompt.map(|it| it.text).unwrap_or_default(),
    })
}

fn lines(diff: &str) -> Vec<DiffItem> {
    let (mut items, mut numbers) = (Vec::new(), None);
    for line in diff.lines().filter(|line| !line.starts_with('\\')) {
        if line.starts_with("@@") {
            items.extend((!items.is_empty()).then_some(DiffItem::Gap));
            numbers = hunk_starts(line).map(|(old, new)| (old.., new..));
            continue;
        }
        let (sign, text) = line.split_at(line.ceil_char_boundary(1));
        items.push(DiffItem::Line(DiffLine {
            change: match sign {
                "+" => LineChange::Added,
                "-" => LineChange::Removed,
                _ => LineChange::Kept,
            },
            old: numbers.as_mut().filter(|_| sign != "+").and_then(|(old, _)| old.next()),
            new: numbers.as_mut().filter(|_| sign != "-").and_then(|(_, new)| new.next()),
            text: text.into(),
            ..DiffLine::default()
        }));
    }
    items
}

/// Adds the items of one diff after some, as far as the page has room. Gives how many of them have
/// then been passed, unless that is all.
fn add(page: &mut Vec<DiffItem>, mut items: Vec<DiffItem>, skipped: usize) -> Option<usize> {
    let end = skipped.saturating_add(LINES_PER_PAGE - page.len());
    let is_changed =
        |item: &DiffItem| matches!(item, DiffItem::Line(line) if line.change != LineChange::Kept);
    let mut start = 0;
    for run in items.chunk_by_mut(|a, b| is_changed(a) && is_changed(b)) {
        let length = run.len();
        if start < end && skipped < start + length {
            prepare(run);
        }
        start += length;
    }
    let rest = (end < items.len()).then_some(end);
    page.extend(items.into_iter().take(end).skip(skipped));
    rest
}
