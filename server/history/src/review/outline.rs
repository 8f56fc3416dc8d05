//! The outline, a few objects at a time.

use std::{collections::VecDeque, ops::Range};

use ringside_model::{
    error::{Result, bad_cursor, bad_request},
    transcript::{object_id, object_key},
};
use ringside_protocol::{Outline, OutlineItem, OutlineKind, OutlineQuery, Spend, relative_path};

use super::{
    Reviewer,
    held::{PlacedObject, Reader},
    whole::Part,
};
use crate::usage::Tally;

/// The items that are enough for one answer, and for each side of an object.
const ITEMS_PER_PAGE: usize = 500;
const ITEMS_BESIDE: usize = 60;

impl Reviewer<'_> {
    /// The items from a cursor on, or around an object.
    pub fn outline(&self, query: &OutlineQuery) -> Result<Outline> {
        let (id, mut reader) = (&self.session.id, self.open_own()?);
        let (key, before, after) = match (&query.cursor, &query.around) {
            (Some(_), Some(_)) => return Err(bad_request("Give cursor or around, not both.")),
            (None, Some(object)) => {
                (object_key(id, object)?.to_owned(), ITEMS_BESIDE, ITEMS_BESIDE)
            }
            (Some(cursor), None) => (
                object_key(id, &cursor.as_str().into()).map_err(|_| bad_cursor())?.into(),
                0,
                ITEMS_PER_PAGE,
            ),
            (None, None) => {
                // What was undone shows only in the whole.
                reader = Part::read(reader)?.reader;
                (reader.transcript()?.locate(0.0)?.0, 0, ITEMS_PER_PAGE)
            }
        };
        self.has_read.set(false);
        let mut objects = VecDeque::from_iter(reader.object(&key)?);
        let (mut earlier, mut later) = (0, 0);
        while let Some((first, last)) = objects.front().zip(objects.back()) {
            let prev = if earlier < before { reader.follow(&first.prev)? } else { None };
            let next = if later < after { reader.follow(&last.next)? } else { None };
            if prev.is_none() && next.is_none() {
                break;
            }
            earlier += prev.as_ref().map_or(0, |it| it.items.len());
            later += next.as_ref().map_or(0, |it| it.items.len());
            prev.into_iter().for_each(|prev| objects.push_front(prev));
            objects.extend(next);
        }
        let mut items = Vec::new();
        for object in &objects {
            self.add_items(&reader, object, &mut items)?;
        }
        Ok(Outline {
            items,
            objects: objects.iter().map(|it| object_id(id, &it.key)).collect(),
            has_earlier: objects.front().is_some_and(|it| it.prev.is_some()),
            cursor: objects
                .back()
                .and_then(|it| it.next.as_ref())
                .map(|key| object_id(id, key).to_string()),
        })
    }

    fn add_items(
        &self,
        reader: &Reader,
        object: &PlacedObject,
        items: &mut Vec<OutlineItem>,
    ) -> Result<()> {
        let starts: Vec<_> = object.prompts().map(|it| it.row.0).collect();
        let mut turns = 1..;
        // A call and its result may lie in two objects, and each leads to the subagent.
        let last_started =
            items.iter().rev().take(ITEMS_BESIDE).filter_map(|it| it.session_id.clone());
        let last_started: Vec<_> = last_started.collect();
        let is_new = |item: &&OutlineItem| {
            item.session_id.as_ref().is_none_or(|id| !last_started.contains(id))
        };
        for mut item in object.items.iter().filter(is_new).cloned() {
            if let (OutlineKind::Failure | OutlineKind::Refusal, Some(folder)) =
                (item.kind, &self.session.cwd)
                && let Some((tool, path)) = item.text.split_once(": ")
                && let Some(path) = relative_path(path, folder)
            {
                item.text = format!("{tool}: {path}");
            }
            item.undone |=
                reader.reviewed.undone.get().is_some_and(|it| it.has(&object.key, item.row));
            let mut sum = TurnSum::new(self);
            if let Some(number) = (item.kind == OutlineKind::Prompt).then(|| turns.next()).flatten()
            {
                sum.add_turn(
                    reader,
                    object,
                    number,
                    item.row.0..starts.get(number).copied().unwrap_or(u32::MAX),
                )?;
            }
            sum.add_subagent(&item);
            if sum.is_complete {
                item.duration_ms = sum
                    .ended_at
                    .zip(item.at)
                    .map(|(end, start)| end.saturating_sub(start))
                    .filter(|&it| it > 0);
                item.spend = Some(sum.spend).filter(|spend| spend.tokens() > 0);
            }
            items.push(item);
        }
        Ok(())
    }
}

/// What one turn or one subagent adds up to.
struct TurnSum<'a> {
    reviewer: &'a Reviewer<'a>,
    tally: Tally<'a>,
    spend: Spend,
    ended_at: Option<i64>,
    is_complete: bool,
}

impl<'a> TurnSum<'a> {
    fn new(reviewer: &'a Reviewer) -> Self {
        Self {
            reviewer,
            tally: Tally::new(reviewer.prices),
            spend: Spend::default(),
            ended_at: None,
            is_complete: true,
        }
    }

    /// The turn that starts with an object's prompt of this number, and has these rows in it.
    fn add_turn(
        &mut self,
        reader: &Reader,
        object: &PlacedObject,
        number: usize,
        rows: Range<u32>,
    ) -> Result<()> {
        let (mut object, mut number, mut rows) = (object.clone(), number, rows);
        loop {
            self.add_rows(&object, &rows, number > 0);
            self.ended_at = object.work_ends[number].or(self.ended_at);
            if rows.end < u32::MAX || object.next.is_none() {
                return Ok(());
            }
            let Some(next) = reader.follow(&object.next)? else {
                self.is_complete = false;
                return Ok(());
            };
            let end = next.prompts().next().map_or(u32::MAX, |it| it.row.0);
            (object, number, rows) = (next, 0, 0..end);
        }
    }

    fn add_rows(&mut self, object: &PlacedObject, rows: &Range<u32>, start_with_prompt: bool) {
        // A response with no row of its own is placed at the next, which may be a prompt.
        let (responses, items) = (&object.responses.list, &object.items);
        let after = |row: u32| responses.partition_point(|it| it.row <= row);
        let start = if start_with_prompt { after(rows.start) } else { 0 };
        self.tally.count(
            0,
            &object.responses.models,
            &responses[start..after(rows.end)],
            |_, spend| self.spend += spend,
        );
        let [start, end] =
            [rows.start, rows.end].map(|row| items.partition_point(|it| it.row.0 < row));
        items[start..end].iter().for_each(|item| self.add_subagent(item));
    }

    fn add_subagent(&mut self, item: &OutlineItem) {
        let (reviewer, Some(id)) = (self.reviewer, &item.session_id) else { return };
        match reviewer.open(id).and_then(|reader| reader.map(|it| reviewer.whole(it)).transpose()) {
            Ok(Some(whole)) if whole.is_complete => whole
                .parts
                .iter()
                .for_each(|part| part.count(&mut self.tally, |_, _, _, spend| self.spend += spend)),
            Ok(_) => self.is_complete = false,
            Err(_) => {}
        }
    }
}
