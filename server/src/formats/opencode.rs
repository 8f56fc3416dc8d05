//! OpenCode's exports, whose records are messages: `{info, parts}`.

use ringside_agents::opencode_output;
use ringside_protocol::Role;

use super::{About, LogFormat, TitleRank, blocks, dated, tools};
use crate::{
    entry::{Entry, Kind, Outcome},
    json::Fields,
};

pub struct OpenCode;

impl LogFormat for OpenCode {
    fn name(&self) -> &'static str {
        "OpenCode exports"
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("info").is_object() && record.get("parts").is_array()
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let info = record.object("info");
        let mut entries: Vec<_> = record.objects("parts").flat_map(|it| part(&info, &it)).collect();
        entries.extend(info.has("error").then(|| failure(&info.object("error"))));
        dated(entries, info.object("time").get("created").as_time())
    }

    fn describe(&self, record: &Fields, about: &mut About) {
        let info = record.object("info");
        // Only the export's envelope has a session as its `info`.
        let id = info.first_text(&[if record.has("parts") { "sessionID" } else { "id" }]);
        about.agent = Some("opencode");
        about.native_id = id.map(Into::into).or(about.native_id.take());
        if !record.has("parts") {
            about.offer_title(TitleRank::Generated, &info.text("title"));
            about.offer_folder(&info.text("directory"));
            about.parent = info.first_text(&["parentID"]).map(Into::into);
        }
    }
}

fn part(message: &Fields, part: &Fields) -> Vec<Entry> {
    let role = if message.text("role") == "user" { Role::User } else { Role::Assistant };
    let aside = |label| Entry::message(Role::System, part.text("text")).labelled(label);
    vec![match &*part.text("type") {
        "text" if message.is_true("summary") => aside("Compaction summary"),
        "text" if part.is_true("synthetic") => aside("Added by OpenCode"),
        "text" => Entry::message(role, part.text("text")),
        "reasoning" => Entry::message(Role::Thinking, part.text("text")),
        "file" => match blocks::data_url(&part.text("url")) {
            Some(image) => Entry::message(role, "").with_images(vec![image]),
            None => Entry::message(Role::System, part.text("filename")).labelled("Attachment"),
        },
        "compaction" => Entry::notice("The conversation was compacted here."),
        "tool" => return tool(part),
        _ => return Vec::new(),
    }]
}

/// A call and its result are one part.
fn tool(part: &Fields) -> Vec<Entry> {
    let (id, name, state) = (part.text("callID"), part.text("tool"), part.object("state"));
    let call = tools::call(&id, &name, state.get("input"));
    let exit = state.object("metadata").get("exit").as_f64();
    let (text, failed) = match &*state.text("status") {
        "completed" => (state.text("output"), exit.is_some_and(|code| code != 0.0)),
        "error" => (state.text("error"), true),
        _ => return vec![call],
    };
    let (body, text) = opencode_output(&name, &text);
    let images =
        state.objects("attachments").filter_map(|file| blocks::data_url(&file.text("url")));
    let result = Entry::outcome(Outcome { failed, body, ..Outcome::of(&id) }, text);
    vec![call, result.with_images(images.collect())]
}

fn failure(error: &Fields) -> Entry {
    match error.object("data").first_text(&["message"]) {
        _ if error.text("name") == "MessageAbortedError" => {
            Entry::notice("The turn was interrupted.")
        }
        Some(message) => Entry::message(Role::Error, message),
        None => Entry::new(Kind::Notice(Role::Error), "The request to the model failed."),
    }
}
