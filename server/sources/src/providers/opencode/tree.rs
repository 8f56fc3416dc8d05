//! OpenCode's older storage, with a file for each session, message and part.

use std::path::{Path, PathBuf};

use ringside_model::{error::Result, json::JsonBuf};
use serde::Serialize;

use super::{agent_of, real_title};
use crate::{
    containers::{conversion::Output, document::Span},
    heading::Heading,
    provider::FileRole,
    providers::common::name_above,
    session::SessionFile,
};

pub fn role(path: &Path) -> Option<FileRole> {
    match [3, 2, 1, 0].map(|levels| name_above(path, levels)) {
        ["storage", "session", ..] => Some(FileRole::Session),
        ["storage", "message" | "part", ..]
        | [_, "storage", "project" | "session_diff" | "todo", _]
        | [.., "opencode" | "kilo", "auth.json" | "mcp-auth.json"] => Some(FileRole::Side),
        _ => None,
    }
}

/// That of the session in this file, if it is one.
pub fn message_folder(session: &Path) -> Option<PathBuf> {
    let storage =
        session.ancestors().nth(3).filter(|_| role(session) == Some(FileRole::Session))?;
    Some(storage.join("message").join(session.file_stem()?))
}

pub fn convert(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let (session, messages) =
        (Span::whole(&*file.blob).members()?, message_folder(&file.path).unwrap_or_default());
    let reverted = session.get("revert").get("messageID").some_text().map(String::from);
    let read = |path: &Path| {
        Span::whole(&*file.disk.blob(path, file.deadline).ok()?).value::<JsonBuf>().ok()?
    };
    for path in files_in(file, &messages) {
        let Some((info, id)) = read(&path).zip(path.file_stem()) else {
            out.damage()?;
            continue;
        };
        let parts = files_in(file, &part_folder(&path));
        let parts: Vec<_> = parts.iter().filter_map(|path| read(path)).collect();
        let undone = u8::from(reverted.as_ref().is_some_and(|first| id >= first.as_str()));
        out.record(&Message { info, parts, undone })?;
    }
    Ok(Heading {
        agent: agent_of(&file.path, 4),
        native_id: session.text("id"),
        title: real_title(session.text("title")),
        cwd: session.text("directory"),
        parent: session.text("parentID"),
        is_subagent: session.text("parentID").is_some(),
        started_at: session.get("time").get("created").as_time(),
        ..Heading::default()
    })
}

#[derive(Serialize)]
struct Message {
    info: JsonBuf,
    parts: Vec<JsonBuf>,
    undone: u8,
}

/// Ids rise with time.
fn files_in(session: &SessionFile, folder: &Path) -> Vec<PathBuf> {
    let mut files = session.disk.list(folder);
    files.retain(|it| it.extension().is_some_and(|it| it == "json"));
    files
}

fn part_folder(message: &Path) -> PathBuf {
    message
        .ancestors()
        .nth(3)
        .unwrap_or(message)
        .join("part")
        .join(message.file_stem().unwrap_or_default())
}

/// The folders of its messages and their parts.
pub fn belongings(session: &SessionFile) -> Vec<PathBuf> {
    let Some(messages) = message_folder(&session.path) else { return Vec::new() };
    files_in(session, &messages).iter().map(|it| part_folder(it)).chain([messages]).collect()
}
