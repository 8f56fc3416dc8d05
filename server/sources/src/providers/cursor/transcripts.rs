//! Cursor's transcripts. They have no results, ids, model or usage, and few times.

use std::path::{Path, PathBuf};

use ringside_model::{
    edits::asked_edits,
    entry::{Entry, Kind},
    facts::Fact,
    json::Fields,
    markup::{element, fence_output, leading_element},
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider},
    providers::{
        blocks,
        common::{dated, name_above, unless_known},
    },
    side_files::SideFiles,
};

/// Stands where the model thought.
const REDACTED: &str = "[REDACTED]";
/// The folders that are tried for one name of a project.
const TRIED_FOLDERS: usize = 256;

pub struct Transcripts;

impl Provider for Transcripts {
    fn name(&self) -> &'static str {
        "Cursor transcripts"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "cursor",
            name: "Cursor",
            resume: Some("cursor-agent --resume"),
            homes: &[Home {
                base: Base::User,
                folder: ".cursor/projects",
                files: &[
                    "*/agent-transcripts/*.jsonl",
                    "*/agent-transcripts/*/*.jsonl",
                    "*/agent-transcripts/*/subagents/*.jsonl",
                ],
            }],
        }]
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.has("role")
            && !record.has("type")
            && !record.has("content")
            && record.object("message").get("content").is_array()
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let content = record.object("message").get("content");
        let entries = match &*record.text("role") {
            "user" => blocks::decode(Role::User, content, prompt),
            "assistant" => blocks::decode(Role::Assistant, content, |text| {
                vec![Entry::message(
                    Role::Assistant,
                    text.trim_end().trim_end_matches(REDACTED).trim_end(),
                )]
            }),
            _ => vec![Entry::message(Role::Error, record.text("error"))],
        };
        dated(entries, self.time(record))
    }

    /// Such as `Friday, Jul 10, 2026, 10:29 AM (UTC-7)`.
    fn time(&self, record: &Fields) -> Option<i64> {
        let text = record
            .object("message")
            .objects("content")
            .next()
            .filter(|_| record.text("role") == "user")?
            .text("text");
        let (time, offset) = element(&text, "timestamp").strip_suffix(')')?.split_once(" (UTC")?;
        let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "00"));
        let spelled = format!("{time} {:+03}{minutes}", hours.parse::<i8>().unwrap_or(0));
        Some(
            jiff::Timestamp::strptime("%A, %b %d, %Y, %I:%M %p %z", spelled).ok()?.as_millisecond(),
        )
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        unless_known(&record.first(&["role", "type"]).text(), &["user", "assistant", "turn_ended"])
    }

    fn describe(&self, _: &Fields) -> Vec<Fact> {
        vec![Fact::Agent("cursor")]
    }

    fn describe_side_files(&self, side_files: &SideFiles) -> Vec<Fact> {
        let path = side_files.path().unwrap_or(Path::new(""));
        let Some(levels) = (1..4).find(|&levels| name_above(path, levels) == "agent-transcripts")
        else {
            return Vec::new();
        };
        let (project, mut tries) = (name_above(path, levels + 1), TRIED_FOLDERS);
        let folder = folder_named(Path::new(std::path::MAIN_SEPARATOR_STR), project, &mut tries);
        let mut facts = vec![
            Fact::NativeId(name_above(path, 0).trim_end_matches(".jsonl").into()),
            folder
                .map_or(Fact::Project(project.into()), |it| Fact::Folder(it.display().to_string())),
        ];
        if name_above(path, 1) == "subagents" {
            facts.extend([Fact::Parent(name_above(path, 2).into()), Fact::Delegated]);
        }
        facts
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

/// With no results, an edit that was asked for is taken to have been made.
impl ActivityReader for Transcripts {
    fn read(&mut self, _: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let edits = |row: &Entry| {
            if let Kind::Call(call) = &row.kind { asked_edits(call, &row.text) } else { Vec::new() }
        };
        rows.iter().flat_map(edits).map(Fact::Edit).collect()
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &[]
    }
}

fn prompt(text: &str) -> Vec<Entry> {
    const CONTEXT: &[&str] = &[
        "timestamp",
        "attached_files",
        "external_links",
        "image_files",
        "user_info",
        "open_and_recently_viewed_files",
        "system_reminder",
        "cursor_commands",
    ];
    let query = text
        .split_once("<user_query>")
        .and_then(|(before, rest)| Some((before, rest.rsplit_once("</user_query>")?.0)));
    let (mut rest, mut entries) = (query.map_or(text, |(before, _)| before), Vec::new());
    while let Some(wrapper) =
        leading_element(rest).filter(|it| query.is_some() || CONTEXT.contains(&it.name))
    {
        entries.extend(
            (wrapper.name != "timestamp")
                .then(|| Entry::aside("Added by Cursor", fence_output(wrapper.content))),
        );
        rest = wrapper.after;
    }
    entries.push(Entry::message(
        Role::User,
        query.map_or(rest, |(_, typed)| typed).trim_matches('\n'),
    ));
    entries
}

/// The folder of this machine whose path, with dashes for its slashes, is this name.
fn folder_named(parent: &Path, name: &str, tries: &mut usize) -> Option<PathBuf> {
    name.match_indices('-').map(|(at, _)| at).chain([name.len()]).find_map(|end| {
        *tries = tries.checked_sub(1)?;
        let is_drive = cfg!(windows) && end == 1 && parent.parent().is_none();
        let folder =
            if is_drive { format!("{}:\\", &name[..1]).into() } else { parent.join(&name[..end]) };
        let folder = Some(folder).filter(|it| end > 0 && it.is_dir())?;
        name.get(end + 1..).map_or(Some(folder.clone()), |rest| folder_named(&folder, rest, tries))
    })
}
