//! Prompts that were typed in mid-turn.
//!
//! Such a prompt is first put in a queue. If it waits for the turn's end it leaves as a message of its
//! own. If the agent takes it in at once, it is only removed, and some versions then repeat it in an
//! attachment.

use std::collections::VecDeque;

use ringside_model::{
    json::{Fields, Json, JsonBuf},
    markup::join,
};

use crate::containers::log::EarlierLines;

/// More prompts than these never wait at once.
const REMEMBERED: usize = 64;

/// What a record does to the queue.
pub enum QueueStep {
    Enqueue(JsonBuf),
    /// A prompt leaves, and another record shows it or nothing should.
    Leave(Option<String>),
    /// The agent takes a prompt in: the one with this text, or else the first.
    Absorb(Option<JsonBuf>),
    Attach(String),
    Clear,
}

/// What a record shows, given the queue.
pub enum Verdict {
    /// Its own rows.
    Own,
    /// This prompt.
    Prompt(JsonBuf),
    /// Its own rows, but for the text, which has been shown.
    Repeat,
}

impl QueueStep {
    pub fn of(record: &Fields) -> Option<Self> {
        let content = || record.has("content").then(|| JsonBuf::from(record.get("content")));
        match &*record.text("type") {
            "queue-operation" => Some(match &*record.text("operation") {
                "enqueue" => Self::Enqueue(content().unwrap_or_default()),
                "remove" if !record.has("reason") => Self::Absorb(content()),
                "remove" | "dequeue" => Self::Leave(content().map(|it| text_of(it.view()))),
                _ => Self::Clear,
            }),
            "attachment" => {
                let attachment = record.object("attachment");
                let is_prompt = attachment.text("type") == "queued_command";
                is_prompt.then(|| Self::Attach(text_of(attachment.get("prompt"))))
            }
            _ => None,
        }
    }
}

fn text_of(content: Json) -> String {
    let blocks = content.items().into_iter().map(|block| block.get("text").text());
    join(blocks.chain([content.text()]), "\n").trim().into()
}

pub struct Queue {
    /// They are read only when a verdict depends on them. Until then, steps are only noted.
    earlier: EarlierLines,
    noted: Vec<QueueStep>,
    /// Each prompt that waits, by its text. It is `None` once an attachment has shown it.
    waiting: VecDeque<(String, Option<JsonBuf>)>,
    /// The prompts that were shown as they left, and that an attachment may yet repeat.
    absorbed: VecDeque<String>,
}

impl Queue {
    pub fn after(earlier: EarlierLines) -> Self {
        Self { earlier, noted: Vec::new(), waiting: VecDeque::new(), absorbed: VecDeque::new() }
    }

    pub fn take(&mut self, step: QueueStep) -> Verdict {
        if !self.earlier.is_empty() {
            if !matches!(step, QueueStep::Absorb(_) | QueueStep::Attach(_)) {
                self.noted.push(step);
                return Verdict::Own;
            }
            let records = std::mem::take(&mut self.earlier).containing("\"queue");
            let earlier =
                records.iter().filter_map(|record| QueueStep::of(&record.view().fields()));
            earlier.chain(std::mem::take(&mut self.noted)).for_each(|step| _ = self.apply(step));
        }
        self.apply(step)
    }

    fn apply(&mut self, step: QueueStep) -> Verdict {
        match step {
            QueueStep::Enqueue(content) => {
                let text = text_of(content.view());
                self.absorbed.retain(|absorbed| *absorbed != text);
                push(&mut self.waiting, (text, Some(content)));
            }
            QueueStep::Leave(text) => _ = self.remove(text.as_deref()),
            QueueStep::Absorb(told) => {
                let waited = self.remove(told.as_ref().map(|it| text_of(it.view())).as_deref());
                if let Some(content) = waited.unwrap_or(told) {
                    push(&mut self.absorbed, text_of(content.view()));
                    return Verdict::Prompt(content);
                }
            }
            QueueStep::Attach(text) => {
                if let Some(index) = self.absorbed.iter().position(|absorbed| *absorbed == text) {
                    self.absorbed.remove(index);
                    return Verdict::Repeat;
                }
                let same = self.waiting.iter_mut().find(|it| it.0 == text && it.1.is_some());
                same.into_iter().for_each(|(_, content)| *content = None);
            }
            QueueStep::Clear => self.waiting.clear(),
        }
        Verdict::Own
    }

    fn remove(&mut self, text: Option<&str>) -> Option<Option<JsonBuf>> {
        let index = self.waiting.iter().position(|it| text.is_none_or(|text| it.0 == text))?;
        self.waiting.remove(index).map(|(_, content)| content)
    }
}

fn push<T>(queue: &mut VecDeque<T>, item: T) {
    queue.drain(..(queue.len() + 1).saturating_sub(REMEMBERED));
    queue.push_back(item);
}
