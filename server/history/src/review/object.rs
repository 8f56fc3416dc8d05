//! What a review keeps of one object.

use std::collections::HashMap;

use ringside_model::{
    entry::Kind,
    facts::{Fact, LocatedFact},
    rewinds::TurnMark,
    transcript::Object,
};
use ringside_protocol::{
    FileChange, LineCounts, OutlineItem, OutlineKind, RawRow, Role, SessionId,
};

use super::items::outline_items;
use crate::usage::Responses;

pub struct ObjectReview {
    pub key: String,
    pub prev: Option<String>,
    pub next: Option<String>,
    /// Where the transcript's stream was, if this was its last object.
    pub cursor: String,
    pub rows: u32,
    pub turns: Vec<(u32, TurnMark)>,
    /// In order, and without what a whole turn adds up to.
    pub items: Vec<OutlineItem>,
    /// In order. Their lines are read again when they are shown.
    pub edits: Vec<EditPlace>,
    pub responses: Responses,
    /// The times of its first and its last row.
    pub times: Option<(i64, i64)>,
    /// When the agent was last at work before each prompt, and after the last.
    pub work_ends: Vec<Option<i64>>,
}

pub struct EditPlace {
    pub path: String,
    pub lines: LineCounts,
    pub change: Option<FileChange>,
    /// That of its call.
    pub row: RawRow,
    pub at: Option<i64>,
    pub is_undone: bool,
}

impl ObjectReview {
    /// `calls` are the rows that lead to subagents.
    pub fn new(
        id: &SessionId,
        object: Object,
        calls: Vec<(usize, SessionId)>,
        is_subagent: bool,
    ) -> Self {
        let items = outline_items(id, &object, calls, is_subagent);
        let mut times = object.entries.iter().filter_map(|entry| entry.at);
        let first = times.next();
        Self {
            cursor: object.end_cursor(),
            rows: object.entries.len() as u32,
            edits: edits(&object),
            responses: Responses::of(&object.facts),
            times: first.zip(times.next_back().or(first)),
            work_ends: work_ends(&object, &items),
            items,
            key: object.key,
            prev: object.prev,
            next: object.next,
            turns: object.turns,
        }
    }

    pub fn prompts(&self) -> impl DoubleEndedIterator<Item = &OutlineItem> {
        self.items.iter().filter(|item| item.kind == OutlineKind::Prompt)
    }
}

fn edits(Object { entries, facts, .. }: &Object) -> Vec<EditPlace> {
    let mut calls = HashMap::<_, Vec<_>>::new();
    for (row, entry) in entries.iter().enumerate() {
        if let Kind::Call(call) = &entry.kind {
            calls.entry(&call.id).or_default().push(row);
        }
    }
    let place = |located: &LocatedFact| {
        let (Fact::Edit(edit), own) = (&located.fact, located.row.0 as usize) else { return None };
        let call = calls
            .get(&edit.call_id)
            .and_then(|rows| rows[..rows.partition_point(|&row| row <= own)].last());
        let row = call.copied().unwrap_or(own.min(entries.len().saturating_sub(1)));
        let (at, is_undone) = entries.get(row).map_or((None, false), |it| (it.at, it.undone));
        Some(EditPlace {
            path: edit.path.clone(),
            lines: edit.lines,
            change: edit.change,
            row: RawRow(row as u32),
            at,
            is_undone,
        })
    };
    facts.iter().filter_map(place).collect()
}

fn work_ends(object: &Object, items: &[OutlineItem]) -> Vec<Option<i64>> {
    let prompts = items
        .iter()
        .filter(|item| item.kind == OutlineKind::Prompt)
        .map(|item| item.row.0 as usize);
    let bounds: Vec<_> = [0].into_iter().chain(prompts).chain([object.entries.len()]).collect();
    // A notice may come hours after the work.
    let end = |&[start, end]: &[usize; 2]| {
        object.entries[start..end]
            .iter()
            .rev()
            .filter(|it| !matches!(it.role(), Role::User | Role::System | Role::SkillAttached))
            .find_map(|it| it.at)
    };
    bounds.array_windows().map(end).collect()
}
