//! A session with all its subagents, as far as there is time to read them.

use std::collections::HashSet;

use ringside_model::{error::Result, undone::Pass};
use ringside_protocol::{OutlineItem, RawRow, SessionId, Spend};

use super::{
    Reviewer,
    held::{PlacedObject, Reader},
};
use crate::usage::{Response, Tally};

/// The transcripts of one review.
const TRANSCRIPTS: usize = 2000;

pub struct Whole<'a> {
    /// The session, and then its subagents, each after whoever started it.
    pub parts: Vec<Part<'a>>,
    pub is_complete: bool,
}

/// An index into the session's objects, and a raw row.
type CallPlace = (usize, RawRow);

/// One transcript.
pub struct Part<'a> {
    pub reader: Reader<'a>,
    /// Oldest first. Those that have not been read are the earliest.
    pub objects: Vec<PlacedObject>,
    /// The call in the session that led to it.
    pub call: Option<CallPlace>,
    /// Whether that call, or one between it and this, was taken back.
    is_undone: bool,
}

impl<'a> Part<'a> {
    pub fn read(reader: Reader<'a>) -> Result<Self> {
        let mut objects = vec![reader.reviewed.newest.clone()];
        while let Some(earlier) = reader.follow(&objects[objects.len() - 1].prev)? {
            objects.push(earlier);
        }
        objects.reverse();
        let part = Self { reader, objects, call: None, is_undone: false };
        if part.is_complete() {
            part.reader.reviewed.undone.get_or_init(|| {
                let mut pass = Pass::default();
                part.objects.iter().for_each(|it| pass.add(it.key.clone(), it.rows, &it.turns));
                pass.undone()
            });
        }
        Ok(part)
    }

    fn is_complete(&self) -> bool {
        self.objects[0].prev.is_none()
    }

    /// Whether a row was taken back by something outside its own object.
    pub fn has_undone(&self, object: &PlacedObject, row: RawRow) -> bool {
        self.is_undone
            || self.reader.reviewed.undone.get().is_some_and(|it| it.has(&object.key, row))
    }

    /// The subagents that its calls started, each with its call and whether that was taken back.
    fn called(&self) -> Vec<(SessionId, Option<CallPlace>, bool)> {
        let of_object = |(index, object): (usize, &PlacedObject)| {
            let called = |item: &OutlineItem| {
                Some((
                    item.session_id.clone()?,
                    self.call.or(Some((index, item.row))),
                    item.undone || self.has_undone(object, item.row),
                ))
            };
            object.items.iter().filter_map(called).collect::<Vec<_>>()
        };
        self.objects.iter().enumerate().flat_map(of_object).collect()
    }
}

impl Reviewer<'_> {
    pub(super) fn whole<'a>(&'a self, reader: Reader<'a>) -> Result<Whole<'a>> {
        let mut seen = HashSet::from([reader.id().clone(), self.session.id.clone()]);
        let (mut parts, mut is_complete, mut next) = (vec![Part::read(reader)?], true, 0);
        while let Some(part) = parts.get(next) {
            is_complete &= part.is_complete();
            // Until all its calls are known, it cannot be told which subagents have none.
            let uncalled =
                (next == 0 && is_complete).then(|| self.sessions.subagents(part.reader.id()));
            let uncalled = uncalled.into_iter().flatten().map(|id| (id, None, false));
            for (id, call, is_undone) in part.called().into_iter().chain(uncalled) {
                if parts.len() < TRANSCRIPTS && seen.insert(id.clone()) {
                    // One that cannot be read says so when it is opened.
                    match self.open(&id).and_then(|reader| reader.map(Part::read).transpose()) {
                        Ok(Some(part)) => parts.push(Part { call, is_undone, ..part }),
                        Ok(None) => is_complete = false,
                        Err(_) => {}
                    }
                }
            }
            next += 1;
        }
        Ok(Whole { parts, is_complete })
    }
}

impl Part<'_> {
    /// Visits each response that adds to a tally, with its object, its model and what it adds.
    pub fn count<'p>(
        &'p self,
        tally: &mut Tally,
        mut visit: impl FnMut(&'p PlacedObject, &'p Response, &'p str, Spend),
    ) {
        for object in &self.objects {
            let models = &object.responses.models;
            tally.count(0, models, &object.responses.list, |response, spend| {
                visit(object, response, &models[response.model as usize], spend);
            });
        }
    }
}
