//! Gathering records into transcripts.

use std::{collections::HashSet, io::BufRead, mem};

use ringside_protocol::{Role, SessionId};

use super::{Stop, capture};
use crate::{
    entry::Entry,
    error::Result,
    formats::{
        About, LogFormat, TitleRank, blocks, recognise,
        records::{Ending, decode_record, visit_line},
    },
    json::Fields,
    store::{Shelf, Writer},
};

/// A transcript that is being written.
struct Draft {
    format: &'static dyn LogFormat,
    about: About,
    writer: Writer,
}

impl Draft {
    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        entries.into_iter().try_for_each(|entry| {
            self.about.offer_row(&entry);
            self.writer.push(&entry)
        })
    }
}

pub struct Drafts<'a> {
    shelf: &'a Shelf,
    fallback_title: &'a str,
    open: Option<Draft>,
    /// The records that came before any showed the format of the next transcript.
    unrecognised: usize,
    /// In order, and each once.
    finished: Vec<SessionId>,
    seen: HashSet<SessionId>,
    has_met_format: bool,
}

impl<'a> Drafts<'a> {
    pub fn new(shelf: &'a Shelf, fallback_title: &'a str) -> Self {
        let (finished, seen) = Default::default();
        Self {
            shelf,
            fallback_title,
            open: None,
            unrecognised: 0,
            finished,
            seen,
            has_met_format: false,
        }
    }

    /// Whether any record has been recognised.
    pub fn has_met_format(&self) -> bool {
        self.has_met_format
    }

    fn draft(&mut self, format: &'static dyn LogFormat) -> Result<&mut Draft> {
        self.has_met_format = true;
        let draft = match self.open.take() {
            Some(draft) => draft,
            None => Draft { format, about: About::default(), writer: Writer::new(self.shelf)? },
        };
        Ok(self.open.insert(draft))
    }

    /// Adds a line of a log.
    pub fn line(
        &mut self,
        format: &'static dyn LogFormat,
        line: Vec<u8>,
        ending: Ending,
    ) -> Result<()> {
        let draft = self.draft(format)?;
        let entries = visit_line(format, &line, ending, |it| format.describe(it, &mut draft.about));
        drop(line);
        draft.extend(entries)
    }

    /// Adds a record of a document. Those before the first that is recognised show as they would
    /// after it: as whatever the format makes of a record in which it finds nothing.
    pub fn record(&mut self, record: &Fields) -> Result<()> {
        let known = self.open.as_ref().map(|draft| draft.format);
        let Some(format) = known.or_else(|| recognise(record)) else {
            self.unrecognised += 1;
            return Ok(());
        };
        let unrecognised = mem::take(&mut self.unrecognised);
        let draft = self.draft(format)?;
        (0..unrecognised)
            .try_for_each(|_| draft.extend(decode_record(format, &Fields::default())))?;
        format.describe(record, &mut draft.about);
        draft.extend(decode_record(format, record))?;
        if format.record_is_transcript() { self.finish() } else { Ok(()) }
    }

    pub(super) fn capture(&mut self, input: impl BufRead) -> Result<(), Stop> {
        self.keep(capture::read(input, self.shelf, self.fallback_title)?.id().clone());
        Ok(())
    }

    /// Ends a transcript whose records were the `messages` of `envelope`.
    pub fn finish_envelope(&mut self, envelope: &Fields) -> Result<()> {
        if let Some(draft) = &mut self.open {
            draft.format.describe(envelope, &mut draft.about);
            draft.about.offer_title(TitleRank::Chosen, &envelope.text("title"));
            let instructions = blocks::plain(Role::System, envelope.get("system"));
            for entry in instructions.iter().rev().filter(|entry| !entry.is_blank()) {
                draft.writer.push_front(entry)?;
            }
        }
        self.finish()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.unrecognised = 0;
        if let Some(Draft { about, writer, .. }) = self.open.take()
            && let Some(id) = writer.finish(&about, self.fallback_title)?
        {
            self.keep(id);
        }
        Ok(())
    }

    fn keep(&mut self, id: SessionId) {
        if self.seen.insert(id.clone()) {
            self.finished.push(id);
        }
    }

    /// The finished transcripts. An unfinished one is taken back.
    pub fn into_finished(self) -> Vec<SessionId> {
        self.finished
    }
}
