//! Which rows of a transcript are shared.

use std::io;

use ringside_history::prompt_rows;
use ringside_model::{
    calls::{Calls, Showing},
    deadline::Deadline,
    entry::{Entry, Kind, labels},
    error::Result,
    markup::{join, strip_ansi},
    text::{one_line, title_of},
    transcript::object_id,
};
use ringside_protocol::{RawRow, Role, SessionId, SessionSummary, ShareOptions, SharedImage};

use super::{is_markdown, redaction::plain_text};
use crate::{export::objects, image::written_in, library::SessionHandle, page::Links};

/// More of a prompt than its title shows.
const PROMPT_BYTES: usize = 400;
const LEFT_OUT: &str = "[image left out]";

/// The session that is shared, or one of its subagents.
#[derive(Clone)]
pub struct SharedTranscript {
    pub session: SessionHandle,
    pub summary: SessionSummary,
}

/// What is shared of one object.
#[derive(Default)]
pub struct Chosen {
    pub rows: Vec<Entry>,
    /// All of the object's, shared or not.
    pub prompts: Vec<String>,
    /// Whether the transcript's title is made of one of the object's rows.
    pub has_title: bool,
    pub images: Vec<SharedImage>,
    pub subagents: Vec<SessionId>,
}

pub fn is_prompt(entry: &Entry) -> bool {
    let is_reply = |label: &str| label.starts_with(labels::ANSWER) || label == labels::REFUSAL;
    entry.role() == Role::User
        && !entry.is_blank()
        && !entry.undone
        && !entry.label.as_deref().is_some_and(is_reply)
}

pub fn has_turn(options: &ShareOptions, number: u64) -> bool {
    (options.first.unwrap_or(0)..=options.last.unwrap_or(u64::MAX)).contains(&number)
}

impl SharedTranscript {
    /// Only the session itself has numbered prompts.
    pub fn read(
        &self,
        options: &ShareOptions,
        is_main: bool,
        mut visit: impl FnMut(Chosen) -> io::Result<()>,
    ) -> io::Result<()> {
        let (transcript, mut turn) =
            (self.session.open(Deadline::NEVER).map_err(io::Error::other)?, 0);
        for object in objects(&*transcript).map_err(io::Error::other)? {
            let mut object = object.map_err(io::Error::other)?;
            // A command that the model answered starts a turn, as in the outline.
            for row in prompt_rows(&object) {
                object.entries[row].kind = Kind::Message(Role::User);
            }
            let (calls, mut chosen) = (Calls::new(&object.entries), Chosen::default());
            let links = if options.no_subagents {
                Vec::new()
            } else {
                Links::of(&*self.session, &object).into_calls()
            };
            for (row, entry) in object.entries.iter().enumerate() {
                chosen.has_title |=
                    entry.role() == Role::User && title_of(&entry.text) == self.summary.title;
                if is_main && is_prompt(entry) {
                    turn += 1;
                    chosen.prompts.push(one_line(&strip_ansi(&entry.text), PROMPT_BYTES));
                }
                if is_main && !has_turn(options, turn) {
                    continue;
                }
                chosen
                    .subagents
                    .extend(links.iter().filter(|it| it.0 == row).map(|it| it.1.clone()));
                if !is_left_out(options, entry, calls.showing(row)) {
                    let image = |index| {
                        let (object_id, row) =
                            (object_id(&self.summary.id, &object.key), RawRow(row as u32));
                        SharedImage {
                            id: format!("{object_id}/{row}/{index}"),
                            session_id: self.summary.id.clone(),
                            object_id,
                            row,
                            index,
                        }
                    };
                    let text = plain_text(entry).map_err(io::Error::other)?;
                    let count = entry.images.len() + written_in(&text).count();
                    let images: Vec<_> = (0..count as u32).map(image).collect();
                    let is_chosen = |index: usize| {
                        options.images.as_ref().is_none_or(|ids| ids.contains(&images[index].id))
                    };
                    chosen.rows.push(whole(entry, &text, is_chosen).map_err(io::Error::other)?);
                    chosen.images.extend(images);
                }
            }
            visit(chosen)?;
        }
        Ok(())
    }
}

fn is_left_out(options: &ShareOptions, entry: &Entry, showing: Showing) -> bool {
    let is_subagents = entry
        .label
        .as_deref()
        .is_some_and(|it| [labels::SUBAGENT, labels::DELEGATED].contains(&it));
    entry.is_blank()
        || (options.no_thinking && entry.role() == Role::Thinking)
        || (options.no_tools && showing == Showing::Tool)
        || (options.no_subagents && is_subagents)
}

/// A row with all of its text, and with those of its images that were chosen.
fn whole(entry: &Entry, source: &str, is_chosen: impl Fn(usize) -> bool) -> Result<Entry> {
    let attached = entry.images.len();
    let chosen = (0..attached).filter(|&it| is_chosen(it)).filter_map(|it| entry.whole_image(it));
    let mut kept =
        chosen.map(|image| image.windows().collect()).collect::<Result<Vec<String>>>()?;
    let lacks_attached = kept.len() < attached;

    let (mut text, mut done) = (String::with_capacity(source.len()), 0);
    for (index, (address, encoded)) in (attached..).zip(written_in(source)) {
        text += &source[done..address.start];
        done = address.end;
        // Markdown's images are disarmed, so one that is to be seen joins those that are attached.
        let mark =
            image_mark(&text).filter(|_| is_markdown(entry) && source[done..].starts_with(')'));
        if let Some(start) = mark {
            text.truncate(start);
            done += 1;
        }
        match (is_chosen(index), mark) {
            (false, _) => text += LEFT_OUT,
            (true, Some(_)) => kept.push(encoded.into()),
            (true, None) => text += &source[address],
        }
    }
    text += &source[done..];
    if lacks_attached && !matches!(entry.kind, Kind::Call(_)) {
        text = join([text.as_str(), LEFT_OUT], "\n\n");
    }
    Ok(Entry {
        text,
        images: kept,
        at: entry.at,
        label: entry.label.clone(),
        undone: entry.undone,
        ..Entry::new(entry.kind.clone(), "")
    })
}

/// Where the `![words](` that a text ends with starts.
fn image_mark(text: &str) -> Option<usize> {
    let (before, _) = text.strip_suffix("](")?.rsplit_once('[')?;
    before.strip_suffix('!').map(str::len)
}
