//! The settings and commands that an agent tells of, and the requests that change the settings.

use ringside_model::json::{Fields, Json};
use ringside_protocol::{AgentSetting, Offer};
use serde_json::{Value, json};

use crate::adapters::offers;

#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// Each with its id as an option, unless the agent has a method of its own for it.
    known: Vec<(AgentSetting, Option<String>)>,
    pub commands: Vec<Offer>,
}

impl Settings {
    pub fn list(&self) -> Vec<AgentSetting> {
        self.known.iter().map(|(setting, _)| setting.clone()).collect()
    }

    /// Takes in a message of the agent's, and tells whether it was about any of this.
    pub fn note(&mut self, message: Json) -> bool {
        let news = message.fields().first(&["result", "params"]).fields();
        let news = if news.has("update") { news.object("update") } else { news };
        if news.has("modes") {
            self.put(own(AgentSetting::MODE, "Mode", &news.object("modes"), "id"), None);
        }
        if news.has("models") {
            self.put(own(AgentSetting::MODEL, "Model", &news.object("models"), "modelId"), None);
        }
        if news.has("configOptions") {
            self.known.retain(|(_, option)| option.is_none());
            for option in news.objects("configOptions").filter(|it| it.text("type") == "select") {
                self.put(of_option(&option), option.owned(&["id"]));
            }
        }
        if let Some(mode) = news.first_text(&["currentModeId"]) {
            self.choose(AgentSetting::MODE, &mode);
        }
        if news.has("availableCommands") {
            let words =
                |it: Fields| ["name", "name", "description"].map(|key| it.text(key).into_owned());
            self.commands = offers(news.objects("availableCommands").map(words));
        }
        ["modes", "models", "configOptions", "currentModeId", "availableCommands"]
            .iter()
            .any(|key| news.has(key))
    }

    pub fn choose(&mut self, id: &str, value: &str) {
        for (setting, _) in self.known.iter_mut().filter(|(setting, _)| setting.id == id) {
            setting.current = value.into();
        }
    }

    /// The method and the parameters that give a setting a value.
    pub fn request(&self, session: &str, id: &str, value: &str) -> Option<(&'static str, Value)> {
        Some(match &self.known.iter().find(|(setting, _)| setting.id == id)?.1 {
            Some(option) => (
                "session/set_config_option",
                json!({"sessionId": session, "configId": option, "value": value}),
            ),
            None if id == AgentSetting::MODE => {
                ("session/set_mode", json!({"sessionId": session, "modeId": value}))
            }
            None => ("session/set_model", json!({"sessionId": session, "modelId": value})),
        })
    }

    fn put(&mut self, setting: AgentSetting, option: Option<String>) {
        self.known.retain(|(known, _)| known.id != setting.id);
        self.known.push((setting, option));
    }
}

/// A setting that has members and a method of its own.
fn own(id: &str, name: &str, state: &Fields, id_key: &str) -> AgentSetting {
    let words = |it: Fields| [id_key, "name", "description"].map(|key| it.text(key).into_owned());
    let values = state.get(&format!("available{name}s")).items().into_iter().map(Json::fields);
    let current = state.text(&format!("current{name}Id")).into();
    AgentSetting { id: id.into(), name: name.into(), current, values: offers(values.map(words)) }
}

fn of_option(option: &Fields) -> AgentSetting {
    let (id, name) = match &*option.text("category") {
        AgentSetting::MODE => (AgentSetting::MODE.into(), "Mode".into()),
        AgentSetting::MODEL => (AgentSetting::MODEL.into(), "Model".into()),
        _ => (option.text("id").into(), option.text("name").into()),
    };
    // Values may come in groups.
    let values = option.objects("options").flat_map(|it| match it.has("options") {
        true => it.objects("options").collect(),
        false => vec![it],
    });
    let words = |it: Fields| ["value", "name", "description"].map(|key| it.text(key).into_owned());
    AgentSetting {
        id,
        name,
        current: option.text("currentValue").into(),
        values: offers(values.map(words)),
    }
}
