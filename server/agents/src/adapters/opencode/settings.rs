//! The agent, model and variant of a session. OpenCode resets any that a prompt leaves out.

use serde_json::{Value, json};

use crate::json::Lenient;

pub struct Settings {
    /// What OpenCode's own interface shows as the mode, such as `plan`.
    pub agent: String,
    model: Option<Value>,
    variant: Option<String>,
}

impl Settings {
    /// Those in a session's record, or in that of a user's message.
    pub fn of(info: &Value) -> Option<Self> {
        let model = &info["model"];
        let name = model["modelID"].some_text().or(model["id"].some_text());
        let variant = model["variant"].some_text().or(info["variant"].some_text());
        Some(Self {
            agent: info["agent"].some_text()?.into(),
            model: name.map(|name| json!({"providerID": model["providerID"], "modelID": name})),
            variant: variant.filter(|variant| *variant != "default").map(Into::into),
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
