//! Gemini CLI's chats: one document, or a log in which a message is written again whenever it changes.

use std::{collections::HashMap, path::PathBuf};

use ringside_model::{
    edits::FileEdit,
    entry::{Entry, Kind, labels},
    error::Result,
    facts::Usage,
    hash::fingerprint,
    json::{Fields, Json},
    markup::{fence_output, join, leading_element},
    tools,
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, Output},
        document::{Members, Span},
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, Provider, Start},
    providers::{
        blocks,
        common::{
            activity, count, dated, name_above, side_json, undone_if, unless_known,
            usage_with_cache,
        },
        gemini_parts,
    },
    session::SessionFile,
    side_files::SideFiles,
};

const FILES: &[&str] = &["*/chats/*.json", "*/chats/*.jsonl", "*/chats/*/*.jsonl"];
/// A file's name has this much of its session's id.
const ALIAS_BYTES: usize = 8;

pub struct GeminiCli;

impl Provider for GeminiCli {
    fn name(&self) -> &'static str {
        "Gemini CLI chats"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "gemini-cli",
            name: "Gemini CLI",
            resume: Some("gemini --resume"),
            homes: &[
                Home { base: Base::User, folder: ".gemini/tmp", files: FILES },
                Home {
                    base: Base::Variable("GEMINI_CLI_HOME"),
                    folder: ".gemini/tmp",
                    files: FILES,
                },
            ],
        }]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        let projects = session.path.ancestors().skip(2).take(2);
        projects.map(|folder| folder.join(".project_root")).collect()
    }

    fn days_kept(&self, folder: &SideFiles) -> Option<f64> {
        let settings = side_json(folder, "settings.json");
        let retention = settings.get("general").get("sessionRetention");
        let age = retention.get("maxAge").some_text().unwrap_or("30d".into());
        let units = [('h', 1.0 / 24.0), ('d', 1.0), ('w', 7.0), ('m', 30.0)];
        let days = units
            .into_iter()
            .find_map(|(unit, days)| Some(days * age.strip_suffix(unit)?.parse::<f64>().ok()?));
        days.filter(|_| retention.get("enabled").source() != "false")
    }

    fn alias<'a>(&self, stem: &'a str) -> Option<&'a str> {
        stem.strip_prefix("session-")?.rsplit('-').next().filter(|end| end.len() == ALIAS_BYTES)
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        let convert: Convert = if start.opening.has("messages") { of_document } else { of_log };
        start.is_object_with(&["sessionId", "projectHash"]).then_some(convert)
    }

    fn decode(&self, message: &Fields) -> Vec<Entry> {
        let content = message.first(&["displayContent", "content"]);
        let entries = match &*message.text("type") {
            "user" => prompt(content),
            "gemini" => reply(message, content),
            "error" => blocks::plain(Role::Error, content),
            "info" if content == "Request cancelled." => vec![Entry::interrupted()],
            "info" | "warning" => blocks::plain(Role::System, content),
            _ => Vec::new(),
        };
        undone_if(message.get("undone").source() == "1", dated(entries, self.time(message)))
    }

    fn unknown_type(&self, message: &Fields) -> Option<String> {
        unless_known(&message.text("type"), &["user", "gemini", "error", "info", "warning"])
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"tokens\""], |message| {
            let tokens = message.has("tokens").then(|| message.object("tokens"))?;
            let usage = usage_with_cache(
                &tokens,
                ["input", "output", "cached", ""],
                message.owned(&["model"]),
            );
            let [input, output] = [
                usage.input.saturating_add(count(&tokens, "tool")),
                usage.output.saturating_add(count(&tokens, "thoughts")),
            ];
            Some(Usage { response_id: message.owned(&["id"]), input, output, ..usage })
        }))
    }
}

fn of_document(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let chat = Span::whole(&*file.blob).members()?;
    out.copy_all(chat.elements("messages"))?;
    Ok(heading(file, &chat))
}

/// The last copy of a message stands, where its first did. A rewind takes back a message and all after it.
fn of_log(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let (mut messages, mut places, mut standing) = (Vec::new(), HashMap::new(), Vec::new());
    let mut about = None::<Heading>;
    for line in Span::whole(&*file.blob).lines() {
        let line = line?;
        let members = line.members()?;
        let about = about.get_or_insert_with(|| heading(file, &members));
        let set = members.span("$set").map(Span::members).transpose()?.unwrap_or_default();
        // A subagent's summary is its result.
        about.title = set.text("summary").filter(|_| !about.is_subagent).or(about.title.take());
        if let Some(id) = members.text("$rewindTo") {
            let first = places.get(&fingerprint(id)).copied().unwrap_or(0);
            standing.truncate(standing.partition_point(|&place| place < first));
        }
        // The list that is set repeats the messages as the model is given them, and may add some.
        let is_message = members.span("id").is_some();
        for message in set.elements("messages").chain(is_message.then_some(Ok(line))) {
            let message = message?;
            let place = *places
                .entry(fingerprint(message.members()?.text("id").unwrap_or_default()))
                .or_insert(messages.len());
            if place == messages.len() {
                standing.push(place);
                messages.push(message);
            } else if is_message && message.is_closed()? {
                messages[place] = message;
            }
        }
    }
    // The last line may be half written.
    messages.pop_if(|last| last.range().end == file.blob.size() && last.is_closed() == Ok(false));
    for (place, message) in messages.iter().enumerate() {
        // As a digit it has one length, so that a rewind moves no row into another object.
        out.copy_with(message, "undone", &u8::from(standing.binary_search(&place).is_err()))?;
    }
    Ok(about.unwrap_or_default())
}

fn heading(file: &SessionFile, chat: &Members) -> Heading {
    let is_subagent = chat.text("kind").as_deref() == Some("subagent");
    let project =
        if is_subagent { file.side_files().above().above() } else { file.side_files().above() };
    let root =
        project.read(".project_root").map(|path| String::from_utf8_lossy(&path).trim().into());
    let listed = || {
        let (name, all) =
            (name_above(project.path()?, 1), side_json(&project.above().above(), "projects.json"));
        all.get("projects")
            .fields()
            .iter()
            .find(|(_, own)| *own == name)
            .map(|(path, _)| path.into())
    };
    Heading {
        native_id: chat.text("sessionId"),
        title: chat.text("summary").filter(|_| !is_subagent),
        cwd: root.or_else(listed),
        parent: name_above(&file.path, 1)
            .get(..ALIAS_BYTES)
            .filter(|_| is_subagent)
            .map(Into::into),
        is_subagent,
        started_at: chat.get("startTime").view().as_time(),
        ..Heading::default()
    }
}

fn prompt(content: Json) -> Vec<Entry> {
    let is_attached = std::cell::Cell::new(false);
    let mut entries = blocks::decode(Role::User, content, |text| {
        is_attached.set(
            is_attached.get() || text.trim_start().starts_with("--- Content from referenced files"),
        );
        match leading_element(text).map(|wrapper| wrapper.name) {
            Some("session_context") => Vec::new(),
            Some("state_snapshot") => vec![Entry::aside(labels::SUMMARY, fence_output(text))],
            _ if is_attached.get() || text.starts_with("System: ") => {
                vec![Entry::aside("Added by Gemini CLI", fence_output(text))]
            }
            _ => vec![Entry::message(Role::User, text)],
        }
    });
    // Each call holds its result too.
    entries.retain(|entry| entry.role() != Role::ToolRun);
    entries
}

fn reply(message: &Fields, content: Json) -> Vec<Entry> {
    let thought = |it: Fields| {
        join(
            [
                it.first_text(&["subject"]).map_or("".into(), |it| format!("**{it}**").into()),
                it.text("description"),
            ],
            "\n\n",
        )
    };
    let mut entries = vec![Entry::message(
        Role::Thinking,
        join(message.objects("thoughts").map(thought), "\n\n"),
    )];
    entries.extend(
        blocks::plain(Role::Assistant, content)
            .into_iter()
            .filter(|it| it.role() == Role::Assistant),
    );
    for call in message.objects("toolCalls") {
        let (id, name, shown) = (call.text("id"), call.text("name"), call.object("resultDisplay"));
        let path = shown
            .first_text(&["filePath"])
            .or_else(|| call.object("args").first_text(&["file_path"]));
        entries.push(match path.zip(shown.owned(&["fileDiff"])) {
            Some((path, diff)) => {
                tools::edit(&id, &name, &path, FileEdit::default().with_diff(&diff).diff)
            }
            None => tools::call(&id, &name, call.get("args")),
        });
        for mut entry in gemini_parts::results(call.get("result"), &call.text("status")) {
            if let Kind::Outcome(result) = &mut entry.kind {
                (result.call_id, result.subagent) = (id.to_string(), call.owned(&["agentId"]));
            }
            entries.push(entry);
        }
    }
    entries
}
