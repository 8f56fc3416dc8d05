//! Writes Claude Code logs.

use serde_json::{Value, json};

const WORDS: &str = "the parser keeps a cursor into each slice so that a page never reads more \
    than one object while rows stream past the anchor and every test holds its place in history";

/// A Claude Code log under construction.
#[derive(Clone, Default)]
pub struct Log {
    /// Its lines so far.
    pub text: String,
    /// How many prompts `checkpoint 1`, `checkpoint 2` and so on it has.
    pub checkpoints: usize,
    lines: u32,
}

impl Log {
    /// Turns of a numbered prompt, thinking, tool calls and a reply. Each turn's bookkeeping takes
    /// `padding` bytes, which sets how many turns share an object.
    pub fn of_turns(turns: usize, padding: usize) -> Self {
        let (mut log, mut random) = (Self::default(), fastrand::Rng::with_seed(7));
        for _ in 0..turns {
            log.checkpoint();
            if random.bool() {
                log.thinking(&prose(&mut random, 40));
            }
            for _ in 0..random.usize(0..4) {
                log.tool(
                    "Bash",
                    json!({"command": prose(&mut random, 4)}),
                    &prose(&mut random, 30),
                );
            }
            let paragraphs = (0..random.usize(1..4)).map(|_| prose(&mut random, 60));
            log.reply(&paragraphs.collect::<Vec<_>>().join("\n\n")).bookkeeping(padding);
        }
        log
    }

    /// An empty log that numbers its lines and prompts on from this one.
    pub fn sequel(&self) -> Self {
        Self { text: String::new(), ..*self }
    }

    fn line(&mut self, kind: &str, content: Value) -> &mut Self {
        self.lines += 1;
        let (minute, second) = (self.lines / 60 % 60, self.lines % 60);
        let record = json!({
            "type": kind,
            "uuid": format!("line-{}", self.lines),
            "timestamp": format!("2026-03-04T09:{minute:02}:{second:02}.000Z"),
            "cwd": "/home/dev/orchard",
            "message": {"role": kind, "content": content},
        });
        self.text += &format!("{record}\n");
        self
    }

    /// Adds a prompt.
    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.line("user", json!(text))
    }

    /// Adds the next numbered prompt.
    pub fn checkpoint(&mut self) -> &mut Self {
        self.checkpoints += 1;
        self.prompt(&format!("checkpoint {}", self.checkpoints))
    }

    /// Adds a reply.
    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.line("assistant", json!([{"type": "text", "text": text}]))
    }

    /// Adds reasoning.
    pub fn thinking(&mut self, text: &str) -> &mut Self {
        self.line("assistant", json!([{"type": "thinking", "thinking": text}]))
    }

    /// Adds a call and its result.
    pub fn tool(&mut self, name: &str, input: Value, output: &str) -> &mut Self {
        let id = format!("call-{}", self.lines);
        self.line(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
        )
        .line("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
    }

    /// Adds a line of about `bytes` that shows nothing.
    pub fn bookkeeping(&mut self, bytes: usize) -> &mut Self {
        self.text += &format!("{{\"type\":\"progress\",\"data\":\"{}\"}}\n", "x".repeat(bytes));
        self
    }
}

fn prose(random: &mut fastrand::Rng, most_words: usize) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let sentence = (0..random.usize(1..=most_words)).map(|_| words[random.usize(..words.len())]);
    sentence.collect::<Vec<_>>().join(" ")
}
