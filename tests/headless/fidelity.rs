//! In every format, each typed character and each reply reaches the screen, Find and the export.

use fastrand::Rng;
use ringside_components::input::Field;
use ringside_tests::{Backend, Rig, screen};
use serde_json::{Value, json};

use crate::finding::status;

const SEEDS: u64 = 4;
const TURNS: usize = 3;

/// What Markdown, or a careless reader of logs, would change.
const TYPED: &[&str] = &[
    "__init__.py",
    "*a*",
    "\\\\nas\\x",
    "# no",
    "- dash",
    "+ plus",
    "1) one",
    "<b>",
    "&amp;",
    "$x$",
    "[E]: refused",
    "`code`",
    "```",
    "|a|",
    "> q",
    "---",
    "~~s~~",
    "\"",
    "é",
    "\n",
    "\n    ",
    "\n\n",
    "  ",
    "\t",
];

/// A reply's Markdown, and what it shows.
const REPLIED: &[(&str, &str)] = &[
    ("plain", "plain"),
    ("**bo**ld", "bold"),
    ("`a.b`", "a.b"),
    ("_it_", "it"),
    ("[link](https://a.example)", "link"),
    ("a\\_b", "a_b"),
    ("R&amp;D", "R&D"),
];

struct Turn {
    typed: String,
    reply: String,
    shown: String,
}

fn turn(rng: &mut Rng, number: usize) -> Turn {
    let typed: String = (0..8).map(|_| *rng.choice(TYPED).unwrap()).collect();
    let words: Vec<_> = (0..4).map(|_| *rng.choice(REPLIED).unwrap()).collect();
    let (reply, shown): (Vec<_>, Vec<_>) = words.into_iter().unzip();
    let numbered = |words: Vec<&str>| format!("Reply {number} {}", words.join(" "));
    Turn {
        typed: format!("Prompt {number} {typed}."),
        reply: numbered(reply),
        shown: numbered(shown),
    }
}

/// A message's role, text and number.
type Message<'a> = (&'a str, &'a str, usize);

fn lines(messages: &[Message], record: impl Fn(Message) -> Value) -> String {
    messages.iter().map(|&message| format!("{}\n", record(message))).collect()
}

/// The name and content of a file of each format.
fn files(messages: &[Message]) -> [(&'static str, String); 8] {
    let array =
        |record: fn(Message) -> Value| Value::from_iter(messages.iter().copied().map(record));
    let capture = |kind, event: fn(Message) -> Value| {
        lines(
            messages,
            |it| json!({"timestamp": it.2, "type": kind, "sessionId": "s", "data": event(it)}),
        )
    };
    let opencode = array(
        |(role, text, _)| json!({"info": {"role": role}, "parts": [{"type": "text", "text": text}]}),
    );
    let mapping = messages.iter().map(|&(role, text, number)| {
        let message = json!({"author": {"role": role}, "content": {"parts": [text]}});
        ((number + 1).to_string(), json!({"parent": number.to_string(), "message": message}))
    });
    let chatgpt =
        json!({"current_node": messages.len().to_string(), "mapping": Value::from_iter(mapping)});
    let codex = |(role, text, _): Message| {
        let item = json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
        json!({"type": "response_item", "payload": item})
    };
    let gemini = array(
        |(role, text, _)| json!({"role": role.replace("assistant", "model"), "parts": [{"text": text}]}),
    );
    [
        (
            "claude.jsonl",
            lines(messages, |(role, text, _)| json!({"type": role, "message": {"content": text}})),
        ),
        ("codex.jsonl", lines(messages, codex)),
        ("plain.jsonl", lines(messages, |(role, text, _)| json!({"role": role, "text": text}))),
        ("opencode.json", format!("{:#}", json!({"info": {"id": "s"}, "messages": opencode}))),
        ("chatgpt.json", json!([chatgpt]).to_string()),
        ("gemini.json", gemini.to_string()),
        (
            "acp.json",
            capture("acp", |(role, text, number)| {
                let content = json!({"type": "text", "text": text});
                let update = json!({"sessionUpdate": "agent_message_chunk", "content": content});
                match role {
                    "user" => {
                        json!({"id": number, "method": "session/prompt", "params": {"prompt": [content]}})
                    }
                    _ => json!({"method": "session/update", "params": {"update": update}}),
                }
            }),
        ),
        (
            "realtime.json",
            capture("realtime", |(role, text, number)| {
                let item =
                    json!({"id": format!("i{number}"), "role": role, "content": [{"text": text}]});
                json!({"type": "conversation.item.added", "item": item})
            }),
        ),
    ]
}

fn check(name: &str, content: &str, turns: &[Turn]) {
    let mut rig = Rig::starting(Backend::serving(&[(name, content)]), screen(1280.0, 2400.0, 1.0));
    let session = rig.settle().session_id.clone().unwrap();
    let (dump, export) = (rig.dump(), rig.backend.export(&session));
    // Lines wrap, so only a copy shows the white space.
    let inked = |text: &str| text.split_whitespace().collect::<String>();
    let drawn: String =
        dump.lines().filter_map(|line| Some(inked(line.split_once(" text ")?.1))).collect();
    let copied: Vec<_> = rig.viewer.mirror().rows.into_iter().map(|row| row.text).collect();
    rig.key("/").frame();
    for (turn, copied) in turns.iter().zip(copied.chunks(2)) {
        assert_eq!(copied, [&*turn.typed, &turn.shown], "{name}");
        assert!(drawn.contains(&(inked(&turn.typed) + &inked(&turn.shown))), "{name}: {drawn}");
        assert!(export.contains(&turn.typed) && export.contains(&turn.reply), "{name}: {export}");
        for query in [&turn.typed, &turn.shown] {
            rig.edit(Field::Find, query).settle();
            assert_eq!(status(&mut rig), "1 of 1, newest first", "{name}: {query:?}");
        }
    }
    assert_eq!(copied.len(), 2 * TURNS, "{name}");
}

#[test]
fn nothing_that_was_said_is_changed_or_lost() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let turns: Vec<_> = (0..TURNS).map(|number| turn(&mut rng, number)).collect();
        let said = turns.iter().flat_map(|it| [("user", &*it.typed), ("assistant", &*it.reply)]);
        let messages: Vec<_> =
            said.zip(0..).map(|((role, text), number)| (role, text, number)).collect();
        files(&messages).iter().for_each(|(name, content)| check(name, content, &turns));
    }
}
