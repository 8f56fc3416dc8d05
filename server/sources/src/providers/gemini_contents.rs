//! The body of a request to Gemini: `{contents, systemInstruction}`.

use ringside_model::{entry::Entry, json::Fields};
use ringside_protocol::Role;

use crate::{
    containers::{conversion::Convert, document::Span, log::EarlierLines},
    heading::Heading,
    provider::{ActivityReader, Provider, Start},
    providers::{blocks, common::activity, messages::Messages},
};

pub struct GeminiContents;

impl Provider for GeminiContents {
    fn name(&self) -> &'static str {
        "requests to Gemini"
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        (start.is_object_with(&["contents"])
            && start.mentions("\"parts\"")
            && !start.opening.has("role"))
        .then_some(|file, out| {
            let request = Span::whole(&*file.blob).members()?;
            if let Some(told) =
                request.span("systemInstruction").or(request.span("system_instruction"))
            {
                out.copy_with(told, "role", &"system")?;
            }
            out.copy_all(request.elements("contents"))?;
            Ok(Heading { model: request.text("model"), ..Heading::default() })
        })
    }

    /// The role of a lone message may be left out.
    fn decode(&self, content: &Fields) -> Vec<Entry> {
        if content.has("role") {
            Messages.decode(content)
        } else {
            blocks::plain(Role::User, content.get("parts"))
        }
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&[], |_| None))
    }
}
