//! What reducers say: changes to items, each of which is one raw row.

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};

/// How many of the latest ids the holder of the rows has to remember.
pub const RECENT_ITEMS: usize = 1024;

/// A change to the item with an id. An id that is new takes the next row and keeps it for good.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Creates the item, or replaces it where it is.
    Put {
        /// The item's id.
        id: String,
        /// All of it.
        item: Item,
    },
    /// Adds text to a message. If there is none, it begins one.
    Append {
        /// The message's id.
        id: String,
        /// The role of a message that this begins.
        role: Role,
        /// What is added.
        text: String,
    },
    /// Takes an empty row for an id that is new, and leaves a known one alone.
    Reserve {
        /// The coming item's id.
        id: String,
    },
    /// Empties the row of a known id.
    Remove {
        /// The item's id.
        id: String,
    },
}

/// The content of one raw row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    /// Something that was said or thought.
    Message {
        /// Who speaks.
        role: Role,
        /// Markdown source.
        text: String,
        /// A few words shown beside the role.
        label: Option<String>,
        /// Each in base64.
        images: Vec<String>,
    },
    /// Ringside's own words about the conversation.
    Notice {
        /// Neutral, or an error.
        role: Role,
        /// The words.
        text: String,
    },
    /// A tool call. The next row is reserved for its outcome.
    Call {
        /// Pairs it with its outcome.
        call_id: String,
        /// The tool.
        name: String,
        /// JSON, or any other text.
        input: String,
    },
    /// What a tool answered.
    Outcome {
        /// Pairs it with its call.
        call_id: String,
        /// The answer.
        output: String,
        /// Whether the call failed.
        failed: bool,
        /// How to show the answer.
        body: BodyKind,
        /// Each in base64.
        images: Vec<String>,
    },
}

impl Item {
    pub(crate) fn message(role: Role, text: &str) -> Self {
        Self::Message { role, text: text.into(), label: None, images: Vec::new() }
    }

    pub(crate) fn aside(label: &str, text: &str) -> Self {
        let label = Some(label.into());
        Self::Message { role: Role::System, text: text.into(), label, images: Vec::new() }
    }

    pub(crate) fn image(role: Role, base64: &str) -> Self {
        Self::Message { role, text: String::new(), label: None, images: vec![base64.into()] }
    }

    pub(crate) fn notice(text: &str) -> Self {
        Self::Notice { role: Role::System, text: text.into() }
    }

    pub(crate) fn interrupted() -> Self {
        Self::notice("The turn was interrupted.")
    }
}

/// What a tool answered, before it has a call to belong to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Output {
    pub text: String,
    pub body: BodyKind,
    pub images: Vec<String>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// Collects one event's changes, and makes a source's ids unique in the workspace.
pub struct Changes<'a> {
    pub scope: &'a str,
    pub unnamed: &'a mut u64,
    pub list: Vec<Change>,
}

impl Changes<'_> {
    /// An id for something that its source does not name.
    pub fn fresh_id(&mut self) -> String {
        *self.unnamed += 1;
        format!("#unnamed-{}", self.unnamed)
    }

    pub fn put(&mut self, id: &str, item: Item) {
        self.list.push(Change::Put { id: self.scoped(id), item });
    }

    /// Adds an item that will never change.
    pub fn push(&mut self, item: Item) {
        let id = self.fresh_id();
        self.put(&id, item);
    }

    pub fn append(&mut self, id: &str, role: Role, text: &str) {
        if !text.is_empty() {
            self.list.push(Change::Append { id: self.scoped(id), role, text: text.into() });
        }
    }

    pub fn reserve(&mut self, id: &str) {
        self.list.push(Change::Reserve { id: self.scoped(id) });
    }

    /// Removes an item, and its outcome if it is a call.
    pub fn remove(&mut self, id: &str) {
        let ids = [self.scoped(id), self.scoped(&outcome_id(id))];
        self.list.extend(ids.map(|id| Change::Remove { id }));
    }

    pub fn call(&mut self, id: &str, name: &str, input: String) {
        self.put(id, Item::Call { call_id: self.scoped(id), name: name.into(), input });
        self.reserve(&outcome_id(id));
    }

    pub fn outcome(&mut self, call: &str, output: impl Into<Output>, failed: bool) {
        let Output { text: output, body, images } = output.into();
        let item = Item::Outcome { call_id: self.scoped(call), output, failed, body, images };
        self.put(&outcome_id(call), item);
    }

    fn scoped(&self, id: &str) -> String {
        format!("{}/{id}", self.scope)
    }
}

fn outcome_id(call: &str) -> String {
    format!("{call}/outcome")
}
