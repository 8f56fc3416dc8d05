//! The prompts that wait, and all else about a workspace's agents that must survive a restart.

use std::collections::{BTreeMap, VecDeque};

use ringside_agents::Bookmark;
use ringside_protocol::{
    Prompt,
    limits::{QUEUED_PROMPTS, ROW_TEXT_BYTES},
};
use serde::{Deserialize, Serialize};

use crate::error::{Result, bad_request, not_found, too_large};

/// A sender repeats a prompt within seconds, so a short memory is enough.
const REMEMBERED_IDS: usize = 256;
const ID_BYTES: usize = 128;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Queue {
    pub waiting: VecDeque<Prompt>,
    pub paused: bool,
    /// A prompt that was sent to an idle agent, and so goes although the others are held back.
    released: Option<String>,
    /// Prompts that were handed to an agent, which has not yet shown that they arrived.
    unconfirmed: Vec<Prompt>,
    seen: VecDeque<String>,
    /// Where each agent's conversation goes on.
    pub bookmarks: BTreeMap<String, Bookmark>,
}

impl Queue {
    pub fn has_seen(&self, id: &str) -> bool {
        self.seen.iter().any(|seen| seen == id)
    }

    pub fn send(&mut self, prompt: Prompt, is_in_turn: bool) -> Result<()> {
        check_text(&prompt.text)?;
        if prompt.id.is_empty() || prompt.id.len() > ID_BYTES {
            return Err(bad_request(format!("A prompt needs an id of 1 to {ID_BYTES} bytes.")));
        } else if self.waiting.len() >= QUEUED_PROMPTS {
            return Err(too_large(format!(
                "The queue is full: it holds {QUEUED_PROMPTS} prompts."
            )));
        }
        self.seen.push_back(prompt.id.clone());
        self.seen.drain(..self.seen.len().saturating_sub(REMEMBERED_IDS));
        self.paused &= is_in_turn || !self.waiting.is_empty();
        if self.paused && !is_in_turn && self.released.is_none() {
            self.released = Some(prompt.id.clone());
            self.waiting.push_front(prompt);
        } else {
            self.waiting.push_back(prompt);
        }
        Ok(())
    }

    pub fn set_paused(&mut self, paused: bool) {
        (self.paused, self.released) = (paused, None);
    }

    pub fn edit(&mut self, id: &str, text: String) -> Result<()> {
        check_text(&text)?;
        let position = self.position(id)?;
        self.waiting[position].text = text;
        Ok(())
    }

    pub fn promote(&mut self, id: &str) -> Result<()> {
        let position = self.position(id)?;
        self.waiting.make_contiguous()[..=position].rotate_right(1);
        Ok(())
    }

    /// Removing what is gone already is no error, so that the command can be repeated.
    pub fn remove(&mut self, id: &str) {
        self.waiting.retain(|prompt| prompt.id != id);
        self.released.take_if(|released| released == id);
    }

    fn position(&self, id: &str) -> Result<usize> {
        let position = self.waiting.iter().position(|prompt| prompt.id == id);
        position.ok_or_else(|| not_found("That prompt has left the queue."))
    }

    pub fn has_work_for(&self, agent: &str) -> bool {
        self.waiting.iter().any(|prompt| self.may_go(prompt, agent))
    }

    fn may_go(&self, prompt: &Prompt, agent: &str) -> bool {
        is_for(prompt, agent) && (!self.paused || self.released.as_ref() == Some(&prompt.id))
    }

    /// The next prompt for an agent that is idle.
    pub fn take(&mut self, agent: &str) -> Option<Prompt> {
        let prompt = self.waiting.iter().find(|prompt| self.may_go(prompt, agent))?.clone();
        self.remove(&prompt.id);
        self.unconfirmed.push(prompt.clone());
        Some(prompt)
    }

    /// Says whether a prompt was waiting for this.
    pub fn confirm(&mut self, agent: &str) -> bool {
        self.unconfirmed.extract_if(.., |prompt| is_for(prompt, agent)).count() > 0
    }

    pub fn put_back(&mut self, prompt: Prompt) {
        self.unconfirmed.retain(|sent| sent.id != prompt.id);
        self.waiting.push_front(prompt);
    }

    /// After a kill, nobody knows whether an unconfirmed prompt arrived, so its sender decides.
    pub fn recover(&mut self) {
        for prompt in std::mem::take(&mut self.unconfirmed).into_iter().rev() {
            self.waiting.push_front(prompt);
            self.set_paused(true);
        }
    }
}

fn is_for(prompt: &Prompt, agent: &str) -> bool {
    prompt.target.as_deref() == Some(agent)
}

fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        Err(bad_request("The prompt is empty."))
    } else if text.len() > ROW_TEXT_BYTES {
        Err(too_large(format!("A prompt has at most {ROW_TEXT_BYTES} bytes.")))
    } else {
        Ok(())
    }
}
