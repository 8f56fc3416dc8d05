//! What reducers say: changes to entries, each of which is one raw row.

use std::mem::replace;

use ringside_model::{
    entry::{Entry, Kind, ToolResult},
    tools,
};
use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};

/// How many of the latest ids the holder of the rows has to remember.
pub const RECENT_ENTRIES: usize = 1024;

/// A change to the entry with an id. An id that is new takes the next row and keeps it for good.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Creates the entry, or replaces it where it is.
    Put {
        /// The entry's id.
        id: String,
        /// All of it.
        entry: Entry,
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
        /// The coming entry's id.
        id: String,
    },
    /// Marks as undone, or as standing again, a row and the later ones of its conversation.
    Undo {
        /// The id of the first.
        from: String,
        /// What the ids of that conversation start with.
        scope: String,
        /// Whether they are taken back.
        undone: bool,
    },
    /// Empties the row of a known id, unless it is undone.
    Remove {
        /// The entry's id.
        id: String,
    },
}

/// What a tool answered, before it has a call to belong to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolOutput {
    pub text: String,
    pub body: BodyKind,
    pub images: Vec<String>,
}

impl From<String> for ToolOutput {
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

    /// A call and its result are put under the same id, and lie in neighbouring rows.
    pub fn put(&mut self, id: &str, mut entry: Entry) {
        let (mut row, is_call) = (self.scoped(id), matches!(entry.kind, Kind::Call(_)));
        match &mut entry.kind {
            Kind::Call(call) => call.id.clone_from(&row),
            Kind::Outcome(result) => {
                result.call_id = replace(&mut row, self.scoped(&outcome_id(id)));
            }
            Kind::Message(_) | Kind::Notice(_) => {}
        }
        self.list.push(Change::Put { id: row, entry });
        if is_call {
            self.reserve(&outcome_id(id));
        }
    }

    /// Adds an entry that will never change.
    pub fn push(&mut self, entry: Entry) {
        let id = self.fresh_id();
        self.put(&id, entry);
    }

    pub fn append(&mut self, id: &str, role: Role, text: &str) {
        if !text.is_empty() {
            self.list.push(Change::Append { id: self.scoped(id), role, text: text.into() });
        }
    }

    pub fn reserve(&mut self, id: &str) {
        self.list.push(Change::Reserve { id: self.scoped(id) });
    }

    /// Removes an entry, and its outcome if it is a call.
    pub fn remove(&mut self, id: &str) {
        let ids = [self.scoped(id), self.scoped(&outcome_id(id))];
        self.list.extend(ids.map(|id| Change::Remove { id }));
    }

    pub fn undo(&mut self, from: &str, undone: bool) {
        self.list.push(Change::Undo { from: self.scoped(from), scope: self.scoped(""), undone });
    }

    /// `input` is JSON, or any other text.
    pub fn call(&mut self, id: &str, name: &str, input: &str) {
        self.put(id, tools::call_with_text(id, name, input));
    }

    pub fn outcome(&mut self, call: &str, output: impl Into<ToolOutput>, failed: bool) {
        self.result(call, output.into(), ToolResult { failed, ..ToolResult::default() });
    }

    pub fn result(
        &mut self,
        call: &str,
        ToolOutput { text, body, images }: ToolOutput,
        result: ToolResult,
    ) {
        let result = ToolResult { body, ..result };
        self.put(call, Entry::outcome(result, text).with_images(images));
    }

    fn scoped(&self, id: &str) -> String {
        format!("{}/{id}", self.scope)
    }
}

fn outcome_id(call: &str) -> String {
    format!("{call}/outcome")
}
