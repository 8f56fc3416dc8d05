//! The simplest holder of rows, as the crate's documentation describes one.

use ringside_agents::{Change, Envelope, Reducer};
use ringside_model::entry::{Entry, Kind};

#[derive(Default)]
pub struct Rows {
    pub reducer: Reducer,
    pub items: Vec<(String, Option<Entry>)>,
}

impl Rows {
    pub fn of(events: &[Envelope]) -> Self {
        let mut rows = Self::default();
        events.iter().for_each(|event| rows.feed(event));
        rows
    }

    pub fn feed(&mut self, event: &Envelope) {
        for change in self.reducer.reduce(event) {
            match change {
                Change::Put { id, entry } => *self.row(id) = Some(entry),
                Change::Reserve { id } => _ = self.row(id),
                Change::Append { id, role, text } => match self.row(id) {
                    Some(Entry { kind: Kind::Message(_), text: held, .. }) => held.push_str(&text),
                    row => *row = Some(Entry::message(role, text)),
                },
                Change::Undo { from, undone, .. } => {
                    let later = self.items.iter_mut().skip_while(|row| row.0 != from);
                    later.filter_map(|row| row.1.as_mut()).for_each(|entry| entry.undone = undone);
                }
                Change::Remove { id } => {
                    let rows = self.items.iter_mut().filter(|row| row.0 == id);
                    rows.for_each(|row| _ = row.1.take_if(|entry| !entry.undone));
                }
            }
        }
    }

    /// One line for each row that shows something.
    pub fn shown(&self) -> Vec<String> {
        let line = |entry: &Entry| match (&entry.kind, &entry.label, &entry.text) {
            (Kind::Message(role), ..) if !entry.images.is_empty() => format!("{role:?} image"),
            (Kind::Message(_), Some(label), text) => format!("{label}: {text}"),
            (Kind::Message(role) | Kind::Notice(role), _, text) => format!("{role:?}: {text}"),
            (Kind::Call(call), _, input) => format!("Call {}: {input}", call.name),
            (Kind::Outcome(result), ..) if result.refused => "Refused".into(),
            (Kind::Outcome(result), _, output) if result.failed => format!("Failed: {output}"),
            (Kind::Outcome(_), _, output) => format!("Output: {output}"),
        };
        self.items.iter().filter_map(|(_, item)| item.as_ref()).map(line).collect()
    }

    fn row(&mut self, id: String) -> &mut Option<Entry> {
        let at = self.items.iter().position(|row| row.0 == id).unwrap_or_else(|| {
            self.items.push((id, None));
            self.items.len() - 1
        });
        &mut self.items[at].1
    }
}
