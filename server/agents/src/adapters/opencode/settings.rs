//! The agent, model and variant of a session. OpenCode resets any that a prompt leaves out.

use ringside_model::json::Json;
use serde_json::{Value, json};

pub struct Settings {
    /// What OpenCode's own interface shows as the mode, such as `plan`.
    pub agent: String,
    model: Option<Value>,
    variant: Option<String>,
}

impl Settings {
    /// Those in a session's record, or in that of a user's message.
    pub fn of(info: Json) -> Option<Self> {
        let model = info.get("model");
        let name = model.get("modelID").some_text().or(model.get("id").some_text());
        let variant = model.get("variant").some_text().or(info.get("variant").some_text());
        Some(Self {
            agent: info.get("agent").some_text()?.into(),
            model: name.map(|name| json!({"providerID": model.get("providerID"), "modelID": name})),
            variant: variant.filter(|variant| variant != "default").map(Into::into),
        })
    }

    pub fn add_to(&self, prompt: &mut Value) {
        prompt["agent"] = json!(self.agent);
        if let Some(model) = &self.model {
            prompt["model"] = model.clone();
        }
        if let Some(variant) = &self.variant {
            prompt["variant"] = json!(variant);
        }
    }
}
