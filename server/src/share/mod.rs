//! One file of a session, or of some of its turns, with its secrets removed.
//!
//! A first pass notes the prompts, secrets, images and subagents. A second writes.

mod html;
mod prose;
mod redaction;
mod secrets;
mod selection;

use std::{
    collections::HashSet,
    io::{self, Write},
};

use ringside_model::{
    deadline::Deadline,
    entry::{Entry, Kind},
    error::{Result, bad_request},
    markup::strip_ansi,
    text::title_of,
};
use ringside_protocol::{
    BodyKind, Role, SessionId, ShareFormat, ShareOptions, SharePreview, SharedImage,
};

pub use self::redaction::{Redactor, plain_text};
use self::{
    html::HtmlWriter,
    redaction::lines_of,
    selection::{Chosen, SharedTranscript, has_turn},
};
use crate::{
    export::{MarkdownWriter, PairedRow, Pairing},
    library::OwnLibrary,
};

/// Of prompts, removals, images and subagents.
const MOST_LISTED: usize = 5000;
/// A file that is ready to be written.
pub struct Sharing {
    options: ShareOptions,
    redactor: Redactor,
    /// The session, and then its subagents.
    parts: Vec<SharedTranscript>,
    prompts: Vec<String>,
    images: Vec<SharedImage>,
    /// Whether the session is named after a prompt, which may be left out.
    has_borrowed_title: bool,
}

impl Sharing {
    /// Reads all that is to be shared.
    pub fn prepare(own: &OwnLibrary, id: &SessionId, options: ShareOptions) -> Result<Self> {
        let part = |id: &SessionId| -> Result<_> {
            let session = own.session(id, Deadline::NEVER)?;
            Ok(SharedTranscript { summary: own.summary(&*session, Deadline::NEVER)?, session })
        };
        let (redactor, parts, mut seen) =
            (Redactor::new(&options)?, vec![part(id)?], HashSet::from([id.clone()]));
        let (prompts, images, has_borrowed_title) = Default::default();
        let (mut sharing, mut next) =
            (Self { options, redactor, parts, prompts, images, has_borrowed_title }, 0);
        while let Some(current) = sharing.parts.get(next).cloned() {
            let noted = sharing.note(&current, next == 0);
            let subagents = noted.map_err(|error| {
                error.downcast().unwrap_or_else(|error| bad_request(error.to_string()))
            })?;
            let new =
                subagents.iter().filter(|&id| seen.len() < MOST_LISTED && seen.insert(id.clone()));
            // One whose log has gone is no reason not to share the rest.
            sharing.parts.extend(new.flat_map(part));
            next += 1;
        }
        let Self { options, prompts, .. } = &sharing;
        let (first, count) = (options.first.unwrap_or(0), prompts.len() as u64);
        if options.last.is_some_and(|last| last < first.max(1))
            || (first > count && prompts.len() < MOST_LISTED)
        {
            return Err(bad_request(format!(
                "No turn lies in that range. The prompts are numbered from 1 to {count}."
            )));
        }
        sharing.redactor.settle();
        Ok(sharing)
    }

    /// Notes what is shared of a part, and gives its subagents.
    fn note(&mut self, part: &SharedTranscript, is_main: bool) -> io::Result<Vec<SessionId>> {
        let (Self { options, redactor, prompts, images, has_borrowed_title, .. }, mut subagents) =
            (self, Vec::new());
        part.summary.cwd.iter().for_each(|folder| redactor.note(&format!("{folder}/")));
        part.read(options, is_main, |mut chosen| {
            for row in &mut chosen.rows {
                redactor.note(&row.text);
                lines_of(row)
                    .filter(|it| !it.ends_with('…'))
                    .for_each(|line| redactor.note(&strip_ansi(line)));
            }
            prompts.extend(chosen.prompts.into_iter().take(MOST_LISTED - prompts.len()));
            images.extend(chosen.images.into_iter().take(MOST_LISTED - images.len()));
            subagents.extend(chosen.subagents);
            *has_borrowed_title |= is_main && chosen.has_title;
            Ok(())
        })?;
        if !(is_main && *has_borrowed_title) {
            redactor.note(&part.summary.title);
        }
        Ok(subagents)
    }

    pub fn preview(&self) -> SharePreview {
        SharePreview {
            prompts: self.prompts.iter().map(|it| title_of(it)).collect(),
            removals: self.redactor.removals.clone(),
            images: self.images.clone(),
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let title = |part: &SharedTranscript| self.redactor.redact_line(&part.summary.title);
        let numbered =
            (1..).zip(&self.prompts).filter(|(number, _)| has_turn(&self.options, *number));
        let prompts: Vec<_> =
            numbered.map(|(_, text)| title_of(&self.redactor.redact_line(text))).collect();
        let mut titles: Vec<_> = self.parts.iter().map(title).collect();
        if self.has_borrowed_title {
            titles[0] = prompts.first().cloned().unwrap_or("A session".into());
        }
        if self.options.format == ShareFormat::Markdown {
            for (index, title) in titles.iter().enumerate() {
                let heading = if index == 0 {
                    title.clone()
                } else {
                    writeln!(out).map(|()| format!("Subagent: {title}"))?
                };
                let mut writer = MarkdownWriter::begin(out, &heading)?;
                self.write_rows(index, |row| writer.write(row))?;
                writer.finish()?;
            }
        } else {
            let mut writer = HtmlWriter::begin(
                out,
                &titles,
                &self.redactor.redact(&html::particulars(&self.parts[0].summary)),
                &prompts,
            )?;
            for (index, title) in titles.iter().enumerate() {
                writer.start_part(index, title)?;
                self.write_rows(index, |row| writer.write(row))?;
            }
            writer.finish()?;
        }
        out.flush()
    }

    fn write_rows(
        &self,
        part: usize,
        mut write: impl FnMut(PairedRow) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut pairing = Pairing::default();
        self.parts[part].read(&self.options, part == 0, |Chosen { mut rows, .. }| {
            for row in &mut rows {
                row.text = self.redactor.redact(&row.text);
                if self.options.format == ShareFormat::Markdown && is_markdown(row) {
                    row.text = prose::disarmed(&row.text);
                }
                lines_of(row).for_each(|line| *line = self.redactor.redact_line(line));
            }
            pairing.add(rows, &mut write)
        })?;
        pairing.finish(write)
    }
}

fn is_markdown(row: &Entry) -> bool {
    match &row.kind {
        Kind::Message(role) | Kind::Notice(role) => *role != Role::User,
        Kind::Call(call) => call.body == BodyKind::Markdown,
        Kind::Outcome(result) => result.body == BodyKind::Markdown,
    }
}
