//! Gathering records into transcripts.

use std::{
    collections::{HashSet, VecDeque},
    io::BufRead,
    iter, mem,
};

use ringside_model::{
    about::About,
    entry::Entry,
    error::Result,
    facts::{Fact, TitleRank},
    json::Fields,
    rewinds::{Rewinds, merged},
    text::title_of,
    transcript::Transcript,
};
use ringside_protocol::{Role, SessionId};
use ringside_sources::{
    Provider, Providers, SideFiles,
    containers::records::{Ending, ObjectDecoder},
    providers::blocks,
};
use ringside_store::{Finished, ImportReason, Importer, Writer};

use super::{capture, error::ImportError, report::Imported};

/// A transcript that is being written.
struct Draft {
    decoder: ObjectDecoder,
    about: About,
    writer: Writer,
    rewinds: Rewinds,
    /// Whether it is a whole file of lines.
    is_log: bool,
}

impl Draft {
    fn add(&mut self, record: &Fields) -> Result<()> {
        let entries = self.decoder.record(record);
        self.extend(entries)
    }

    fn extend(&mut self, entries: Vec<Entry>) -> Result<()> {
        for (_, mark) in self.decoder.take_turns() {
            self.rewinds.add(self.writer.next_place(), mark);
        }
        for entry in entries {
            self.about.add_row(&entry);
            self.writer.push(&entry)?;
        }
        // Those that come before any row wait for the first.
        if self.writer.is_empty() {
            return Ok(());
        }
        self.decoder.take_facts().iter().try_for_each(|it| self.writer.add_fact(&it.fact))
    }
}

pub struct Drafts<'a> {
    pub providers: Providers,
    importer: &'a mut Importer,
    pub file_name: &'a str,
    /// What other logs call the file.
    alias: String,
    side_files: SideFiles,
    intent: ImportReason,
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
    pub fn new(
        providers: Providers,
        importer: &'a mut Importer,
        file_name: &'a str,
        alias: String,
        side_files: SideFiles,
        intent: ImportReason,
    ) -> Self {
        Self {
            providers,
            importer,
            file_name,
            alias,
            side_files,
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

    fn draft(&mut self, provider: &'static dyn Provider) -> Result<&mut Draft> {
        self.has_met_format = true;
        let draft = match self.open.take() {
            Some(draft) => draft,
            None => {
                let writer = Writer::new(&self.importer.namespace)?;
                let decoder = ObjectDecoder::new(provider, &self.side_files).with_activity();
                let (about, rewinds) = Default::default();
                Draft { decoder, about, writer, rewinds, is_log: false }
            }
        };
        Ok(self.open.insert(draft))
    }

    /// Adds a line of a log.
    pub fn line(
        &mut self,
        provider: &'static dyn Provider,
        line: Vec<u8>,
        ending: Ending,
    ) -> Result<()> {
        let draft = self.draft(provider)?;
        draft.is_log = true;
        let entries =
            draft.decoder.visit_line(&line, ending, |it| draft.about.extend(provider.describe(it)));
        drop(line);
        draft.extend(entries)
    }

    /// Adds a record of a document. Those before the first that is recognised show as they would
    /// after it: as whatever the provider makes of a record in which it finds nothing.
    pub fn record(&mut self, record: &Fields) -> Result<()> {
        let known = self.open.as_ref().map(|draft| draft.decoder.provider());
        let Some(provider) = known.or_else(|| self.providers.recognise(record)) else {
            self.unrecognised.push(title_of(&record.text("title")));
            return Ok(());
        };
        if provider.record_is_transcript() {
            self.skip_unrecognised();
        }
        let unrecognised = mem::take(&mut self.unrecognised).len();
        let draft = self.draft(provider)?;
        (0..unrecognised).try_for_each(|_| draft.add(&Fields::default()))?;
        draft.about.extend(provider.describe(record));
        draft.add(record)?;
        if provider.record_is_transcript() { self.finish() } else { Ok(()) }
    }

    pub(super) fn capture(&mut self, input: impl BufRead) -> Result<(), ImportError> {
        let title = title_of(self.file_name);
        self.keep(capture::read(input, &self.importer.namespace, &title, self.intent)?);
        Ok(())
    }

    /// Keeps a transcript that has been opened where it lies.
    pub fn copy(&mut self, transcript: &dyn Transcript, about: &About) -> Result<()> {
        (self.has_met_format, self.imported.has_other_files) = (true, true);
        let mut writer = Writer::new(&self.importer.namespace)?;
        let (mut rewinds, mut undone, mut facts) =
            (Rewinds::default(), Vec::new(), VecDeque::new());
        let mut key = Some(transcript.locate(0.0)?.0);
        while key.is_some() {
            let object = transcript.read_with_facts(key.as_deref())?;
            let mut turns = object.turns.into_iter().peekable();
            facts.extend(object.facts);
            for (row, entry) in (0..).zip(&object.entries) {
                let start = writer.next_place();
                iter::from_fn(|| turns.next_if(|(at, _)| *at <= row))
                    .for_each(|(_, mark)| rewinds.add(start, mark));
                writer.push(entry)?;
                undone.extend(entry.undone.then(|| start..writer.next_place()));
                let is_last = row as usize + 1 == object.entries.len();
                while let Some(located) = facts.pop_front_if(|it| is_last || it.row.0 <= row) {
                    writer.add_fact(&located.fact)?;
                }
            }
            turns.for_each(|(_, mark)| rewinds.add(writer.next_place(), mark));
            key = object.next;
        }
        if writer.is_empty() {
            return Ok(());
        }
        facts.iter().try_for_each(|it| writer.add_fact(&it.fact))?;
        undone.extend_from_slice(rewinds.undone());
        let finished = Finished {
            rows: writer,
            undone: &merged(undone),
            about,
            fallback_title: &title_of(self.file_name),
            file: None,
            has_branches: false,
        };
        let id = self.importer.keep(finished, self.intent)?;
        self.keep(id);
        Ok(())
    }

    /// Ends a transcript whose records were the `messages` of `envelope`.
    pub fn finish_envelope(&mut self, envelope: &Fields) -> Result<()> {
        if let Some(draft) = &mut self.open {
            let provider = draft.decoder.provider();
            draft.about.extend(provider.describe(envelope));
            if let Some(mark) = provider.turn_reader().and_then(|read| read(envelope, &[])) {
                draft.rewinds.add(draft.writer.next_place(), mark);
            }
            draft.about.extend(Fact::title(TitleRank::Chosen, &envelope.text("title")));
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
        let Some(Draft { decoder, mut about, writer, rewinds, is_log }) = self.open.take() else {
            return Ok(());
        };
        if writer.is_empty() {
            // An empty log is reported as the file that it is.
            if !is_log {
                self.skip(about.title().unwrap_or_default());
            }
            return Ok(());
        }
        about.extend(decoder.provider().describe_side_files(&self.side_files));
        // It must not take the place of the whole session.
        about.native_id.take_if(|_| decoder.provider().is_excerpt());
        let finished = Finished {
            rows: writer,
            undone: rewinds.undone(),
            about: &about,
            fallback_title: &title_of(self.file_name),
            file: is_log.then_some(&self.alias),
            has_branches: decoder.provider().record_is_transcript(),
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
