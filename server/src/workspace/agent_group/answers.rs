//! The commands that go straight to an agent, past the queue: answers, and changes of its settings.

use ringside_agents::Agent;
use ringside_model::error::{Result, bad_request, not_found};
use ringside_protocol::{AgentState, Ask};

use super::AgentGroup;
use crate::workspace::queue::check_text;

impl AgentGroup {
    pub fn first_ask(&self) -> Option<&Ask> {
        self.asks.first()
    }

    pub(super) fn answer(&mut self, id: &str, choice: &str) -> Result<()> {
        if !self.ask(id)?.choices.iter().any(|known| known.id == choice) {
            return Err(bad_request("That is not one of the question's choices."));
        }
        self.close_ask(id, |agent| agent.answer(id, choice))
    }

    pub(super) fn reply(&mut self, id: &str, text: &str) -> Result<()> {
        check_text(text)?;
        if !self.ask(id)?.takes_text {
            return Err(bad_request("That question takes only one of its choices."));
        }
        self.close_ask(id, |agent| agent.reply(id, text))
    }

    pub(super) fn set(&self, target: Option<&str>, setting: &str, value: &str) -> Result<()> {
        let member = self.member(target)?;
        let values = member.status.setting(setting).map_or(&[][..], |it| &it.values);
        match member.agent().filter(|_| member.status.state != AgentState::Down) {
            None => Err(bad_request(format!("{} is not connected.", member.status.name))),
            Some(agent) if values.iter().any(|it| it.id == value) => {
                agent.set(setting, value);
                Ok(())
            }
            Some(_) => Err(bad_request("The agent does not offer that.")),
        }
    }

    fn ask(&self, id: &str) -> Result<&Ask> {
        let ask = self.asks.iter().find(|ask| ask.id == id);
        ask.ok_or_else(|| not_found("That question is no longer open."))
    }

    fn close_ask(&mut self, id: &str, answer: impl FnOnce(&Agent)) -> Result<()> {
        self.member(Some(&self.ask(id)?.agent))?.agent().map(answer);
        self.asks.retain(|ask| ask.id != id);
        Ok(())
    }
}
