//! Gathering records into transcripts.

use std::{collections::HashSet, io::BufRead, mem, path::Path};

use ringside_model::{entry::Entry, error::Result, json::Fields, text::title_of};
use ringside_protocol::{Role, SessionId};
use ringside_sources::{
    catalog::source_name,
    formats::{
        About, LogFormat, TitleRank, blocks, recognise,
        records::{Ending, decode_record, visit_line},
    },
};
use ringside_store::{Finished, Importer, Intent, Writer};

use super::{Imported, Stop, capture};

/// A transcript that is being written.
struct Draft {
    format: &'static dyn LogFormat,
    about: About,
    writer: Writer,
    /// Whether it is a whole file of lines.
    is_log: bool,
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
    importer: &'a mut Importer,
    file_name: &'a str,
    intent: Intent,
    open: Option<Draft>,
    /// The titles of the records that came before any showed the format of the next transcript.
    unrecognised: Vec<String>,
    /// How many conversations have ended, kept or not.
    ended: usize,
    /// Its ids are in order, and each is there once.
    imported: Imported,
    seen: HashSet<SessionId>,
    has_met_format: bool,
}

impl<'a> Drafts<'a> {
    pub fn new(importer: &'a mut Importer, file_name: &'a str, intent: Intent) -> Self {
        Self {
            importer,
            file_name,
            intent,
            open: None,
            unrecognised: Vec::new(),
            ended: 0,
            imported: Imported::default(),
            seen: HashSet::new(),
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
            None => {
                let writer = Writer::new(&self.importer.namespace)?;
                Draft { format, about: About::default(), writer, is_log: false }
            }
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
        draft.is_log = true;
        let entries = visit_line(format, &line, ending, |it| format.describe(it, &mut draft.about));
        drop(line);
        draft.extend(entries)
    }

    /// Adds a record of a document. Those before the first that is recognised show as they would
    /// after it: as whatever the format makes of a record in which it finds nothing.
    pub fn record(&mut self, record: &Fields) -> Result<()> {
        let known = self.open.as_ref().map(|draft| draft.format);
        let Some(format) = known.or_else(|| recognise(record)) else {
            self.unrecognised.push(title_of(&record.text("title")));
            return Ok(());
        };
        if format.record_is_transcript() {
            self.skip_unrecognised();
        }
        let unrecognised = mem::take(&mut self.unrecognised).len();
        let draft = self.draft(format)?;
        (0..unrecognised)
            .try_for_each(|_| draft.extend(decode_record(format, &Fields::default())))?;
        format.describe(record, &mut draft.about);
        draft.extend(decode_record(format, record))?;
        if format.record_is_transcript() { self.finish() } else { Ok(()) }
    }

    pub(super) fn capture(&mut self, input: impl BufRead) -> Result<(), Stop> {
        let title = title_of(self.file_name);
        self.keep(capture::read(input, &self.importer.namespace, &title, self.intent)?);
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
        } else {
            self.unrecognised.clear();
            self.skip(&title_of(&envelope.text("title")));
        }
        self.finish()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.skip_unrecognised();
        let Some(Draft { format, about, writer, is_log }) = self.open.take() else { return Ok(()) };
        if writer.is_empty() {
            // An empty log is reported as the file that it is.
            if !is_log {
                self.skip(about.title().unwrap_or_default());
            }
            return Ok(());
        }
        let file = is_log.then(|| source_name(Path::new(self.file_name)));
        let finished = Finished {
            rows: writer,
            about: &about,
            fallback_title: &title_of(self.file_name),
            file: file.as_deref(),
            has_branches: format.record_is_transcript(),
        };
        let id = self.importer.keep(finished, self.intent)?;
        self.keep(id);
        Ok(())
    }

    /// No transcript has taken these records, so each stood where a conversation should.
    fn skip_unrecognised(&mut self) {
        mem::take(&mut self.unrecognised).iter().for_each(|title| self.skip(title));
    }

    fn skip(&mut self, title: &str) {
        self.ended += 1;
        self.imported.skipped.push(match title {
            "" => format!("conversation {}", self.ended),
            title => format!("conversation {}, “{title}”,", self.ended),
        });
    }

    /// `None` stands for a transcript that stays deleted.
    fn keep(&mut self, id: Option<SessionId>) {
        self.ended += 1;
        match id {
            Some(id) if self.seen.insert(id.clone()) => self.imported.ids.push(id),
            Some(_) => {}
            None => self.imported.deleted += 1,
        }
    }

    /// What was finished. An unfinished transcript is taken back.
    pub fn into_imported(mut self) -> Imported {
        if !self.has_met_format {
            self.imported.skipped.clear();
        }
        self.imported
    }
}
