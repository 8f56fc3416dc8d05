//! The prompts that wait, and all else about a workspace's agents that must survive a restart.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use base64::{Engine, prelude::BASE64_STANDARD};
use ringside_agents::ResumePoint;
use ringside_model::error::{Result, bad_request, not_found, too_large};
use ringside_protocol::{
    Prompt,
    limits::{PROMPT_IMAGE_BYTES, QUEUED_PROMPTS, ROW_TEXT_BYTES},
};
use serde::{Deserialize, Serialize};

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
    /// The agents that have a prompt and have not finished with it.
    in_turn: BTreeSet<String>,
    /// The prompts that are being edited, each with the number of its editors.
    held: BTreeMap<String, u32>,
    seen: VecDeque<String>,
    /// Where each agent's conversation goes on.
    #[serde(rename = "bookmarks")]
    pub resume_points: BTreeMap<String, ResumePoint>,
}

impl Queue {
    pub fn has_seen(&self, id: &str) -> bool {
        self.seen.iter().any(|seen| seen == id)
    }

    pub fn send(&mut self, prompt: Prompt, is_in_turn: bool) -> Result<()> {
        check_text(&prompt.text)?;
        check_images(&prompt.images)?;
        if prompt.id.is_empty() || prompt.id.len() > ID_BYTES {
            return Err(bad_request(format!("A prompt needs an id of 1 to {ID_BYTES} bytes.")));
        }
        self.check_room()?;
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

    fn check_room(&self) -> Result<()> {
        match self.waiting.len() {
            ..QUEUED_PROMPTS => Ok(()),
            _ => Err(too_large(format!("The queue is full: it holds {QUEUED_PROMPTS} prompts."))),
        }
    }

    /// Pauses it, unless that would hold nothing back.
    pub fn pause_waiting(&mut self) {
        self.set_paused(self.paused || !self.waiting.is_empty());
    }

    pub fn set_paused(&mut self, paused: bool) {
        (self.paused, self.released) = (paused, None);
    }

    pub fn hold(&mut self, id: &str) -> Result<()> {
        self.position(id)?;
        *self.held.entry(id.into()).or_default() += 1;
        Ok(())
    }

    pub fn release(&mut self, id: &str) {
        self.held.entry(id.into()).and_modify(|editors| *editors -= 1);
        self.held.retain(|_, editors| *editors > 0);
    }

    /// Whether it waits for the user. The editor of its next prompt may have left for good.
    pub fn is_halted(&self) -> bool {
        self.paused || self.waiting.front().is_some_and(|next| self.is_held(&next.id))
    }

    /// Lets it go on, whichever of the two halted it.
    pub fn resume(&mut self) {
        if let Some(next) = self.waiting.front().filter(|_| !self.paused) {
            self.held.remove(&next.id);
        }
        self.set_paused(false);
    }

    pub fn is_held(&self, id: &str) -> bool {
        self.held.contains_key(id)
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
    pub fn remove(&mut self, id: &str) -> Option<(usize, Prompt)> {
        self.released.take_if(|released| released == id);
        self.held.remove(id);
        let position = self.position(id).ok()?;
        Some((position, self.waiting.remove(position)?))
    }

    pub fn restore(&mut self, position: usize, prompt: Prompt) -> Result<()> {
        self.check_room()?;
        self.waiting.insert(position.min(self.waiting.len()), prompt);
        Ok(())
    }

    fn position(&self, id: &str) -> Result<usize> {
        let position = self.waiting.iter().position(|prompt| prompt.id == id);
        position.ok_or_else(|| not_found("That prompt has left the queue."))
    }

    pub fn has_work_for(&self, agent: &str) -> bool {
        self.next_for(agent).is_some()
    }

    /// No prompt overtakes one that is being edited.
    fn next_for(&self, agent: &str) -> Option<&Prompt> {
        let may_go = |prompt: &&Prompt| !self.paused || self.released.as_ref() == Some(&prompt.id);
        let next = self.waiting.iter().filter(may_go).find(|prompt| is_for(prompt, agent));
        next.filter(|prompt| !self.is_held(&prompt.id))
    }

    /// The next prompt for an agent that is idle.
    pub fn take(&mut self, agent: &str) -> Option<Prompt> {
        let (_, prompt) = self.remove(&self.next_for(agent)?.id.clone())?;
        self.unconfirmed.push(prompt.clone());
        Some(prompt)
    }

    /// The agent has its prompt. Says whether that is news.
    pub fn confirm(&mut self, agent: &str) -> bool {
        let is_news = self.unconfirmed.extract_if(.., |prompt| is_for(prompt, agent)).count() > 0;
        self.in_turn.extend(is_news.then(|| agent.into()));
        is_news
    }

    pub fn end_turn(&mut self, agent: &str) {
        self.confirm(agent);
        self.in_turn.remove(agent);
    }

    pub fn put_back(&mut self, prompt: Prompt) {
        self.end_turn(prompt.target.as_deref().unwrap_or_default());
        self.waiting.push_front(prompt);
    }

    /// Whether a server has a turn under way, or ended in one.
    pub fn has_turn(&self) -> bool {
        !self.in_turn.is_empty() || !self.unconfirmed.is_empty()
    }

    /// Whether [`recover`](Self::recover) would change anything.
    pub fn is_running(&self) -> bool {
        self.has_turn() || self.released.is_some() || !(self.paused || self.waiting.is_empty())
    }

    /// Takes over from a server that has ended. Nothing goes until the user says so, not even an
    /// unconfirmed prompt, which may or may not have arrived. Returns the agents that were in a turn.
    pub fn recover(&mut self) -> BTreeSet<String> {
        for prompt in std::mem::take(&mut self.unconfirmed).into_iter().rev() {
            self.waiting.push_front(prompt);
        }
        self.pause_waiting();
        std::mem::take(&mut self.in_turn)
    }
}

fn is_for(prompt: &Prompt, agent: &str) -> bool {
    prompt.target.as_deref() == Some(agent)
}

fn check_images(images: &[String]) -> Result<()> {
    let is_image = |address: &String| {
        let base64 = |kind| address.strip_prefix(&format!("data:image/{kind};base64,"));
        let data = ["png", "jpeg", "gif", "webp"].into_iter().find_map(base64);
        data.is_some_and(|data| BASE64_STANDARD.decode(data).is_ok())
    };
    if images.iter().map(String::len).sum::<usize>() > PROMPT_IMAGE_BYTES {
        Err(too_large("The images are too large together. Send fewer at a time."))
    } else if !images.iter().all(is_image) {
        Err(bad_request("An image must be a data: address of a PNG, JPEG, GIF or WebP, in base64."))
    } else {
        Ok(())
    }
}

pub fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        Err(bad_request("The prompt is empty."))
    } else if text.len() > ROW_TEXT_BYTES {
        Err(too_large(format!("A prompt has at most {ROW_TEXT_BYTES} bytes.")))
    } else {
        Ok(())
    }
}
