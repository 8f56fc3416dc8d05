//! Writing a whole transcript out, an object at a time.

mod markdown;
mod pairing;
mod reading;

use std::io::{self, Write};

use clap::ValueEnum;
use ringside_model::{entry::Entry, transcript::Transcript};
use ringside_protocol::SessionSummary;
use ringside_sources::providers::ringside::{write_entry, write_header};
use serde::Deserialize;

pub use self::{
    markdown::{MarkdownWriter, speaker},
    pairing::{PairedRow, Pairing},
    reading::objects,
};

#[derive(Clone, Copy, Default, Deserialize, ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ExportFormat)]
pub enum Format {
    /// For people
    #[default]
    #[value(alias = "md")]
    Markdown,
    /// For programs; it imports back to the same rows
    Jsonl,
}

/// `observe` sees each row.
pub fn export(
    transcript: &dyn Transcript,
    summary: &SessionSummary,
    format: Format,
    out: &mut impl Write,
    observe: &mut dyn FnMut(&Entry),
) -> io::Result<()> {
    let mut objects = objects(transcript).map_err(io::Error::other)?.map(|object| {
        let mut rows = object.map_err(io::Error::other)?.entries;
        rows.retain(|entry| !entry.is_blank());
        rows.iter().for_each(&mut *observe);
        Ok::<_, io::Error>(rows)
    });
    match format {
        Format::Markdown => {
            let (mut writer, mut pairing) =
                (MarkdownWriter::begin(out, &summary.title)?, Pairing::default());
            objects.try_for_each(|rows| pairing.add(rows?, |row| writer.write(row)))?;
            pairing.finish(|row| writer.write(row))?;
            writer.finish()?;
        }
        Format::Jsonl => {
            write_header(out, Some(&summary.title), summary.project.as_deref())?;
            objects.try_for_each(|rows| rows?.iter().try_for_each(|row| write_entry(out, row)))?;
        }
    }
    out.flush()
}
