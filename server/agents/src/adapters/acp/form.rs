//! A form that an agent wants filled in, asked as one question for each of its fields.

use ringside_model::json::{Fields, Json, JsonBuf};
use ringside_protocol::Choice;
use serde_json::{Map, Value, json};

use crate::adapters::ask::{AskDraft, choice};

pub const METHOD: &str = "elicitation/create";
const DECLINE: &str = "decline";
const NEXT: &str = "next";

pub struct Form {
    request: JsonBuf,
    /// How many fields lie behind it.
    asked: usize,
    content: Map<String, Value>,
}

impl Form {
    pub fn new(request: JsonBuf) -> Self {
        Self { request, asked: 0, content: Map::new() }
    }

    /// The name and the schema of the field that is being asked.
    fn field(&self) -> Option<(String, Fields<'_>)> {
        let fields = self.request.get("requestedSchema").get("properties").fields();
        fields.iter().nth(self.asked).map(|(name, schema)| (name.into(), schema.fields()))
    }

    pub fn question(&self) -> AskDraft {
        let (name, schema) = self.field().unwrap_or_else(|| (String::new(), Json::NULL.fields()));
        let mut ask =
            AskDraft { title: self.request.get("message").to_text(), ..AskDraft::default() };
        let words = ["title", "description"].into_iter().filter_map(|key| schema.owned(&[key]));
        ask.details.extend(words.filter(|words| *words != ask.title));
        let (options, picked) =
            (options(&schema), self.content.get(&name).and_then(Value::as_array));
        for (index, (value, label)) in options.iter().enumerate() {
            match picked.is_some_and(|picked| picked.contains(value)) {
                true => ask.details.push(format!("{label}: chosen")),
                false => ask.choices.push(choice(&index.to_string(), label)),
            }
        }
        let required = self.request.get("requestedSchema").get("required").items();
        let next = match picked {
            Some(_) => Some("That is all"),
            None if name.is_empty() => Some("Yes"),
            None => required.iter().all(|it| *it != &*name).then_some("Skip"),
        };
        ask.choices.extend(next.map(|label| choice(NEXT, label)));
        ask.choices.push(Choice { declines: true, ..choice(DECLINE, "Dismiss") });
        AskDraft { takes_text: options.is_empty() && !name.is_empty(), ..ask }
    }

    /// Takes a choice. Gives the answer to the agent once there is no more to ask.
    pub fn choose(&mut self, choice: &str) -> Option<Value> {
        if choice == DECLINE {
            return Some(json!({"action": "decline"}));
        }
        let picked = self.field().zip(choice.parse().ok()).and_then(|((name, schema), index)| {
            Some((name, options(&schema).into_iter().nth(index)?.0, schema.text("type") == "array"))
        });
        match picked {
            Some((name, value, true)) => {
                self.content.entry(name).or_insert(json!([])).as_array_mut()?.push(value);
                return None;
            }
            Some((name, value, false)) => _ = self.content.insert(name, value),
            None => {}
        }
        self.next()
    }

    /// Likewise for the user's own words. A field that needs a number is asked again until it has one.
    pub fn write(&mut self, text: &str) -> Option<Value> {
        let (name, schema) = self.field()?;
        let value = match &*schema.text("type") {
            "integer" => json!(text.trim().parse::<i64>().ok()?),
            "number" => json!(text.trim().parse::<f64>().ok()?),
            "array" => json!([text]),
            _ => json!(text),
        };
        self.content.insert(name, value);
        self.next()
    }

    fn next(&mut self) -> Option<Value> {
        self.asked += 1;
        self.field().is_none().then(|| json!({"action": "accept", "content": self.content}))
    }
}

/// The values that a field is limited to, each with its label.
fn options(schema: &Fields) -> Vec<(Value, String)> {
    let option = |it: Json| match it.is_object() {
        true => (json!(it.get("const")), it.fields().first(&["title", "const"]).to_text()),
        false => (json!(it), it.to_text()),
    };
    match &*schema.text("type") {
        "boolean" => vec![(json!(true), "Yes".into()), (json!(false), "No".into())],
        "array" => options(&schema.object("items")),
        _ => schema.first(&["oneOf", "anyOf", "enum"]).items().into_iter().map(option).collect(),
    }
}
