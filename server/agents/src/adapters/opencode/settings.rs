//! The agent, model and variant of a session. OpenCode resets any that a prompt leaves out.

use ringside_model::json::Json;
use ringside_protocol::AgentSetting;
use serde_json::{Value, json};

/// What is absent is left to the server.
#[derive(Clone, Default)]
pub struct Settings {
    /// What OpenCode's own interface shows as the mode, such as `plan`.
    pub agent: Option<String>,
    /// The id of its provider, a slash and its own.
    pub model: Option<String>,
    variant: Option<String>,
}

impl Settings {
    /// Those in a session's record, or in that of a user's message.
    pub fn of(info: Json) -> Option<Self> {
        let model = info.get("model");
        let name = model.get("modelID").some_text().or(model.get("id").some_text());
        let variant = model.get("variant").some_text().or(info.get("variant").some_text());
        Some(Self {
            agent: Some(info.get("agent").some_text()?.into()),
            model: name.map(|name| format!("{}/{name}", model.get("providerID").text())),
            variant: variant.filter(|variant| variant != "default").map(Into::into),
        })
    }

    pub fn set(&mut self, setting: &str, value: String) {
        *(if setting == AgentSetting::MODE { &mut self.agent } else { &mut self.model }) =
            Some(value);
    }

    /// The same, but for what the user has chosen since. A variant belongs to its model.
    pub fn with(&self, chosen: &Self) -> Self {
        let keeps_model = chosen.model.is_none() || chosen.model == self.model;
        Self {
            agent: chosen.agent.clone().or(self.agent.clone()),
            model: chosen.model.clone().or(self.model.clone()),
            variant: self.variant.clone().filter(|_| keeps_model),
        }
    }

    /// Adds them to the body of a prompt, or of a command, which names its model in one word.
    pub fn add_to(&self, body: &mut Value) {
        let model = self.model.as_ref().map(|model| match model.split_once('/') {
            Some((provider, id)) if body["command"].is_null() => {
                json!({"providerID": provider, "modelID": id})
            }
            _ => json!(model),
        });
        let [agent, variant] =
            [&self.agent, &self.variant].map(|it| it.as_ref().map(|it| json!(it)));
        for (name, value) in [("agent", agent), ("model", model), ("variant", variant)] {
            value.into_iter().for_each(|value| body[name] = value);
        }
    }
}
