//! The modes, models and commands that an OpenCode server has.

use ringside_model::json::{Fields, Json};
use ringside_protocol::{Abilities, AgentSetting, Offer};

use super::{Api, settings::Settings};
use crate::adapters::offers;

#[derive(Default)]
pub struct ServerOffers {
    /// The default is the first.
    modes: Vec<Offer>,
    /// Each id is that of its provider, a slash and its own.
    models: Vec<Offer>,
    default_model: String,
    /// The ids of the models that are known to take no images.
    blind_models: Vec<String>,
    commands: Vec<Offer>,
}

impl ServerOffers {
    /// Whatever the server does not tell is left out.
    pub async fn read(api: &Api) -> Self {
        let get = async |path: &[&str]| api.get(path).await.unwrap_or_default();
        let (agents, providers, config, commands) = tokio::join!(
            get(&["agent"]),
            get(&["config", "providers"]),
            get(&["config"]),
            get(&["command"])
        );
        let words =
            |it: Fields| ["name", "name", "description"].map(|key| it.text(key).into_owned());
        let is_mode = |it: &Fields| it.text("mode") != "subagent" && !it.is_true("hidden");
        let (mut models, mut blind_models) = (Vec::new(), Vec::new());
        for provider in providers.view().fields().objects("providers") {
            for (id, model) in provider.object("models").iter() {
                let id = format!("{}/{id}", provider.text("id"));
                let is_blind =
                    model.get("capabilities").get("input").get("image").source() == "false";
                blind_models.extend(is_blind.then(|| id.clone()));
                models.push([id, model.get("name").to_text(), provider.text("name").into()]);
            }
        }
        Self {
            modes: offers(
                agents.view().items().into_iter().map(Json::fields).filter(is_mode).map(words),
            ),
            models: offers(models.into_iter()),
            default_model: config.get("model").to_text(),
            blind_models,
            commands: offers(commands.view().items().into_iter().map(Json::fields).map(words)),
        }
    }

    /// What a status says of a session with these settings.
    pub fn offered(&self, settings: &Settings) -> (Vec<AgentSetting>, Abilities) {
        let mode = settings.agent.clone().or_else(|| Some(self.modes.first()?.id.clone()));
        let model = settings.model.clone().unwrap_or_else(|| self.default_model.clone());
        let images = !self.blind_models.contains(&model);
        let setting = |id: &str, name: &str, current: String, values: &[Offer]| AgentSetting {
            id: id.into(),
            name: name.into(),
            current,
            values: values.into(),
        };
        let settings = vec![
            setting(AgentSetting::MODE, "Mode", mode.unwrap_or_default(), &self.modes),
            setting(AgentSetting::MODEL, "Model", model, &self.models),
        ];
        (settings, Abilities { commands: self.commands.clone(), images, voice: false })
    }

    /// The command that a prompt starts with, and the rest of it.
    pub fn command_in<'a>(&self, prompt: &'a str) -> Option<(&'a str, &'a str)> {
        let line = prompt.strip_prefix('/')?;
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        self.commands.iter().any(|command| command.id == name).then_some((name, rest))
    }
}
