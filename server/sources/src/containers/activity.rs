//! Gathering the edits and usage of one object.

use std::collections::HashSet;

use memchr::memmem::Finder;
use ringside_model::{
    entry::{Entry, Kind},
    facts::Fact,
    json::{self, Fields},
    text::split_lines,
};

use super::{log::EarlierLines, records::records};
use crate::provider::{ActivityReader, Provider};

/// The results of one object whose calls are looked for in earlier ones. More never wait at once.
const EARLIER_CALLS: usize = 16;

/// A provider's reader, and what it needs from before the object.
pub(super) struct Activity {
    provider: &'static dyn Provider,
    reader: Box<dyn ActivityReader>,
    earlier: EarlierLines,
    /// The ids of the calls that the reader knows.
    calls: HashSet<String>,
    look_backs: usize,
}

impl Activity {
    /// `None` if the provider's records tell of neither.
    pub fn after(earlier: EarlierLines, provider: &'static dyn Provider) -> Option<Self> {
        let reader = provider.activity_reader(earlier.clone())?;
        Some(Self { provider, reader, earlier, calls: HashSet::new(), look_backs: 0 })
    }

    /// What the next record says, which has decoded to `rows`.
    pub fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        if !self.earlier.is_empty() {
            rows.iter().for_each(|row| self.meet(row));
        }
        let mut facts = self.reader.read(record, rows);
        for fact in &mut facts {
            match fact {
                Fact::Usage(usage) => usage.at = usage.at.or_else(|| self.provider.time(record)),
                Fact::Edit(edit) if !self.earlier.is_empty() => {
                    _ = self.calls.insert(edit.call_id.clone());
                }
                _ => {}
            }
        }
        facts
    }

    /// A result may say only that the edit which its call asked for was made.
    fn meet(&mut self, row: &Entry) {
        match &row.kind {
            Kind::Call(call) => _ = self.calls.insert(call.id.clone()),
            Kind::Outcome(result)
                if result.has_succeeded()
                    && !self.calls.contains(&result.call_id)
                    && self.look_backs < EARLIER_CALLS =>
            {
                self.look_backs += 1;
                if let Some(record) =
                    self.earlier.last_containing(&format!("\"{}\"", result.call_id))
                {
                    let record = record.view().fields();
                    self.reader.read(&record, &self.provider.decode(&record));
                }
            }
            _ => {}
        }
    }

    /// The usage in these lines, of which most are never parsed.
    pub fn usage_in(mut self, lines: &[u8]) -> Vec<Fact> {
        let marks: Vec<_> = self.reader.usage_marks().iter().map(Finder::new).collect();
        let (provider, mut facts) = (self.provider, Vec::new());
        for line in split_lines(lines).filter(|line| marks.iter().any(|it| it.find(line).is_some()))
        {
            for record in records(&json::mend(line), &|object| provider.is_record(object)).flatten()
            {
                facts.append(&mut self.read(&record, &[]));
            }
        }
        facts
    }
}
