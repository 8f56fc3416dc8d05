//! What a whole session adds up to: its cost, its context over time, and the marks of its rail.

use std::collections::{HashMap, HashSet};

use ringside_model::{error::Result, facts::UsageKind, transcript::object_id};
use ringside_protocol::{
    ContextPoint, LineCounts, Location, MarkKind, OutlineKind, RailMark, RawRow, Review, Spend,
    UsageColumn, UsageGroup,
};

use super::{
    Reviewer,
    held::PlacedObject,
    whole::{Part, Whole},
};
use crate::usage::{Tally, sort};

/// A rail is some 700 pixels long, and a plot half as wide.
const MARK_SLOTS: f64 = 240.0;
const POINTS: usize = 160;
const PROMPT_BYTES: usize = 80;

/// A raw row, the tokens of the context there, and its time. A compaction has no tokens.
type Point<'a> = (&'a PlacedObject, u32, Option<u64>, Option<i64>);

impl Reviewer<'_> {
    /// Reads on for a moment, and gives the sums so far.
    pub fn summary(&self, bookmarks: &[Location]) -> Result<Review> {
        let whole = self.whole(self.open_own()?)?;
        let (own, files) = (&whole.parts[0], self.files(&whole));
        let LineCounts { added, removed } =
            files.values().flatten().map(|it| it.place().lines).sum();
        let mut times = own.objects.iter().filter_map(|object| object.times);
        let first = times.next();
        Ok(Review {
            progress: if whole.is_complete {
                1.0
            } else {
                (1.0 - own.objects[0].share.start).min(0.99)
            },
            started_at: first.map(|(start, _)| start),
            ended_at: times.next_back().or(first).map(|(_, end)| end),
            files: files.len() as u64,
            added,
            removed,
            marks: marks(own, bookmarks),
            lacks_facts: own.reader.reviewed.lacks_facts,
            ..self.usage(&whole)
        })
    }

    fn usage(&self, whole: &Whole) -> Review {
        let (mut tally, mut total) = (Tally::new(self.prices), Spend::default());
        let (mut models, mut own_models, mut points) =
            (HashMap::<_, Spend>::new(), HashMap::<_, u64>::new(), Vec::new());
        for (index, part) in whole.parts.iter().enumerate() {
            part.count(&mut tally, |object, response, model, spend| {
                *models.entry(model).or_default() += spend;
                total += spend;
                // A copy of a response adds only output.
                let is_own = index == 0 && response.kind == UsageKind::Own;
                if is_own && spend.tokens() > spend.output_tokens {
                    *own_models.entry(model).or_default() += 1;
                    points.push((object, response.row, Some(response.context()), response.at));
                }
            });
        }
        let mut models: Vec<_> = models
            .into_iter()
            .map(|(key, spend)| UsageGroup { key: key.into(), spend, ..UsageGroup::default() })
            .collect();
        sort(&mut models, UsageColumn::Cost, false);
        let model = own_models
            .into_iter()
            .filter(|(name, _)| !name.is_empty())
            .max_by_key(|&(name, count)| (count, name));
        Review {
            spend: total,
            models,
            model: model.map(|(name, _)| name.into()),
            context: context(&whole.parts[0], points),
            ..Review::default()
        }
    }
}

/// Where points are merged, the largest context stands for them, at the place of any compaction.
fn context<'a>(part: &'a Part, mut points: Vec<Point<'a>>) -> Vec<ContextPoint> {
    if points.is_empty() {
        return Vec::new();
    }
    for object in &part.objects {
        let compactions = object.items.iter().filter(|item| item.kind == OutlineKind::Compaction);
        points.extend(compactions.map(|item| (object, item.row.0, None, item.at)));
    }
    points.sort_by(|a, b| a.0.share.start.total_cmp(&b.0.share.start).then(a.1.cmp(&b.1)));
    let merged = |points: &[Point]| {
        let &(object, row, own, at) =
            points.iter().max_by_key(|(.., tokens, _)| tokens.unwrap_or(u64::MAX))?;
        Some(ContextPoint {
            tokens: points.iter().filter_map(|point| point.2).max().unwrap_or(0),
            object_id: object_id(part.reader.id(), &object.key),
            row: RawRow(row.min(object.rows.saturating_sub(1))),
            at,
            is_compaction: own.is_none(),
        })
    };
    points.chunks(points.len().div_ceil(POINTS)).filter_map(merged).collect()
}

fn marks(part: &Part, bookmarks: &[Location]) -> Vec<RailMark> {
    let (mut marks, mut taken) = (Vec::new(), HashSet::new());
    for object in &part.objects {
        let id = object_id(part.reader.id(), &object.key);
        let marked = bookmarks
            .iter()
            .filter(|it| it.object_id == id)
            .map(|it| (MarkKind::Bookmark, it.row, None, ""));
        let standing =
            object.items.iter().filter(|item| !item.undone && !part.has_undone(object, item.row));
        let happened = standing.filter_map(|item| match item.kind {
            OutlineKind::Prompt => Some((
                MarkKind::Prompt,
                item.row,
                item.at,
                &item.text[..item.text.floor_char_boundary(PROMPT_BYTES)],
            )),
            OutlineKind::Failure => Some((MarkKind::Failure, item.row, item.at, "")),
            OutlineKind::Compaction => Some((MarkKind::Compaction, item.row, item.at, "")),
            _ => None,
        });
        for (kind, row, at, text) in happened.chain(marked) {
            let position = object.position(row);
            if taken.insert((kind, (position * MARK_SLOTS) as u32)) {
                marks.push(RailMark { kind, position, at, text: text.into() });
            }
        }
    }
    marks.sort_by(|a, b| a.position.total_cmp(&b.position));
    marks
}
