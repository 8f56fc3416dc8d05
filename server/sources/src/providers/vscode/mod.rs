//! Copilot Chat in VS Code: a document of requests, or a log of patches to one.

mod patches;
mod response;

use std::path::PathBuf;

use ringside_model::{
    entry::Entry,
    error::Result,
    facts::{Fact, Usage},
    json::Fields,
};
use url::Url;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, Output},
        document::{Members, Span},
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, Provider, Start},
    providers::common::{activity, dated, side_json, unless_known, usage_beside_cache},
    session::SessionFile,
};

const FILES: &[&str] = &["*.json", "*.jsonl"];

pub struct CopilotChat;

impl Provider for CopilotChat {
    fn name(&self) -> &'static str {
        "VS Code Copilot chats"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "vscode-copilot",
            name: "VS Code Copilot",
            resume: None,
            homes: &[
                Home {
                    base: Base::Editors,
                    folder: "workspaceStorage",
                    files: &["*/chatSessions/*.json", "*/chatSessions/*.jsonl"],
                },
                Home {
                    base: Base::Editors,
                    folder: "globalStorage/emptyWindowChatSessions",
                    files: FILES,
                },
                Home {
                    base: Base::Editors,
                    folder: "globalStorage/transferredChatSessions",
                    files: FILES,
                },
            ],
        }]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        Vec::from_iter(session.path.parent().map(|chats| chats.with_file_name("workspace.json")))
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        let is_chat = start.mentions("\"responderUsername\"") || start.mentions("\"creationDate\"");
        let convert: Convert = if start.opening.has("requests") { of_document } else { of_patches };
        (is_chat && (start.is_object_with(&["requests"]) || start.is_object_with(&["kind", "v"])))
            .then_some(convert)
    }

    fn keeps_words(&self) -> bool {
        false
    }

    fn decode(&self, request: &Fields) -> Vec<Entry> {
        dated(response::decode(request), self.time(request))
    }

    fn unknown_type(&self, request: &Fields) -> Option<String> {
        request
            .objects("response")
            .find_map(|item| unless_known(&item.text("kind"), response::KINDS))
    }

    fn describe(&self, request: &Fields) -> Vec<Fact> {
        // A reply names the folder that its links start from.
        let folder = request
            .objects("response")
            .find_map(|item| item.object("baseUri").owned(&["fsPath", "path"]));
        let folder =
            folder.map(|it| it.trim_end_matches('/').into()).filter(|it: &String| !it.is_empty());
        model(request).map(Fact::Model).into_iter().chain(folder.map(Fact::Folder)).collect()
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"promptTokens\""], |request| {
            let result = request.object("result");
            let tokens = [request.clone(), result.object("usage"), result.object("metadata")]
                .into_iter()
                .find(|it| it.has("promptTokens"))?;
            let output =
                if tokens.has("completionTokens") { "completionTokens" } else { "outputTokens" };
            Some(Usage {
                response_id: request.owned(&["requestId"]),
                ..usage_beside_cache(&tokens, ["promptTokens", output, "", ""], model(request))
            })
        }))
    }
}

fn model(request: &Fields) -> Option<String> {
    request.first_text(&["modelId"]).map(|id| id.trim_start_matches("copilot/").into())
}

fn of_document(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let chat = Span::whole(&*file.blob).members()?;
    out.copy_all(chat.elements("requests"))?;
    Ok(heading(file, &chat))
}

fn of_patches(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let chat = patches::replay(&*file.blob, out)?;
    Ok(heading(file, &chat))
}

fn heading(file: &SessionFile, chat: &Members) -> Heading {
    let workspace = side_json(&file.side_files().above(), "workspace.json");
    // A remote folder has another scheme, and its path is all that matters.
    let folder = Url::parse(&workspace.get("folder").text())
        .and_then(|it| Url::parse(&format!("file://{}", it.path())));
    Heading {
        native_id: chat.text("sessionId"),
        title: chat.text("customTitle"),
        cwd: folder.ok().and_then(|it| it.to_file_path().ok()).map(|it| it.display().to_string()),
        ..Heading::default()
    }
}
