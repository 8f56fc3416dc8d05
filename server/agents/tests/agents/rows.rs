//! The simplest holder of rows, as the crate's documentation describes one.

use ringside_agents::{Change, Envelope, Item, Reducer};

#[derive(Default)]
pub struct Rows {
    pub reducer: Reducer,
    pub items: Vec<(String, Option<Item>)>,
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
                Change::Put { id, item } => *self.row(id) = Some(item),
                Change::Reserve { id } => _ = self.row(id),
                Change::Append { id, role, text } => match self.row(id) {
                    Some(Item::Message { text: held, .. }) => held.push_str(&text),
                    row => *row = Some(Item::Message { role, text, label: None, images: vec![] }),
                },
                Change::Remove { id } => {
                    self.items.iter_mut().filter(|row| row.0 == id).for_each(|row| row.1 = None);
                }
            }
        }
    }

    /// One line for each row that shows something.
    pub fn shown(&self) -> Vec<String> {
        let line = |item: &Item| match item {
            Item::Message { images, role, .. } if !images.is_empty() => format!("{role:?} image"),
            Item::Message { label: Some(label), text, .. } => format!("{label}: {text}"),
            Item::Message { role, text, .. } | Item::Notice { role, text } => {
                format!("{role:?}: {text}")
            }
            Item::Call { name, input, .. } => format!("Call {name}: {input}"),
            Item::Outcome { output, failed: true, .. } => format!("Failed: {output}"),
            Item::Outcome { output, .. } => format!("Output: {output}"),
        };
        self.items.iter().filter_map(|(_, item)| item.as_ref()).map(line).collect()
    }

    fn row(&mut self, id: String) -> &mut Option<Item> {
        let at = self.items.iter().position(|row| row.0 == id).unwrap_or_else(|| {
            self.items.push((id, None));
            self.items.len() - 1
        });
        &mut self.items[at].1
    }
}
