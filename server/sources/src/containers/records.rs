//! Decoding the records of one object, and finding them on lines as crashes and editors leave those.

use std::ops::Range;

use ringside_model::{
    entry::Entry,
    facts::{Fact, LocatedFact, facts_of_rows},
    json::{self, Fields, JsonBuf},
    pattern::Pattern,
    rewinds::TurnMark,
    transcript::{Inspection, Object},
};
use ringside_protocol::Role;

use super::{activity::Activity, log::EarlierLines};
use crate::{
    provider::{Decoder, Provider},
    side_files::SideFiles,
};

/// Tries at finding a record after damage. Each may read the rest of the line.
const RESYNC_ATTEMPTS: usize = 32;

/// Whether a line is known to be finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// A newline has ended it.
    Closed,
    /// Its writer may be in the middle of it, so damage at its end is no damage yet.
    Open,
}

/// Tells a whole record from an object that is nested in a damaged one.
pub type IsRecord<'a> = &'a dyn Fn(&Fields) -> bool;

/// Decodes the records of one object, in their order.
pub struct ObjectDecoder {
    provider: &'static dyn Provider,
    stateful: Option<Box<dyn Decoder>>,
    earlier: EarlierLines,
    activity: Option<Activity>,
    /// Whether it gathers all facts, and not only edits and usage.
    describes: bool,
    facts: Vec<LocatedFact>,
    turns: Vec<(u32, TurnMark)>,
    inspection: Option<Inspection>,
    /// How many raw rows it has given.
    rows: usize,
}

impl ObjectDecoder {
    /// A decoder of rows alone, which sees no record before the first that it is given.
    pub fn new(provider: &'static dyn Provider, side_files: &SideFiles) -> Self {
        Self::after(EarlierLines::default(), provider, side_files)
    }

    /// The same, for records that follow these lines.
    pub(crate) fn after(
        earlier: EarlierLines,
        provider: &'static dyn Provider,
        side_files: &SideFiles,
    ) -> Self {
        Self {
            stateful: provider.decoder(side_files, earlier.clone()),
            earlier,
            ..Self::stateless(provider)
        }
    }

    fn stateless(provider: &'static dyn Provider) -> Self {
        let (stateful, earlier, activity, describes, facts, turns, inspection, rows) =
            Default::default();
        Self { provider, stateful, earlier, activity, describes, facts, turns, inspection, rows }
    }

    /// Makes it gather edits and usage too, for [`Self::take_facts`].
    pub fn with_activity(self) -> Self {
        Self { activity: Activity::after(self.earlier.clone(), self.provider), ..self }
    }

    /// Makes it gather all facts.
    pub(crate) fn with_facts(self) -> Self {
        Self { describes: true, ..self.with_activity() }
    }

    /// Makes it note the records of these raw rows, and those that it does not understand.
    pub(crate) fn inspecting(self, rows: Range<u32>) -> Self {
        Self { inspection: Some(Inspection { rows, ..Inspection::default() }), ..self }
    }

    /// The object that it has decoded, but for its rows and its place.
    pub(crate) fn into_object(self) -> Object {
        let Self { turns, facts, inspection, .. } = self;
        Object { turns, facts, inspection: inspection.unwrap_or_default(), ..Object::default() }
    }

    /// What the records since the last call have said about turns, each at the raw row where it starts.
    pub fn take_turns(&mut self) -> Vec<(u32, TurnMark)> {
        std::mem::take(&mut self.turns)
    }

    /// The facts that were gathered since the last call.
    pub fn take_facts(&mut self) -> Vec<LocatedFact> {
        std::mem::take(&mut self.facts)
    }

    /// Whose records it decodes.
    pub fn provider(&self) -> &'static dyn Provider {
        self.provider
    }

    /// The raw rows of the next record.
    pub fn record(&mut self, record: &Fields) -> Vec<Entry> {
        let mut entries = match &mut self.stateful {
            Some(decoder) => decoder.decode(record),
            None => self.provider.decode(record),
        };
        entries.retain(|entry| !entry.is_blank());
        let turn = self.provider.turn_reader().and_then(|read| read(record, &entries));
        self.turns.extend(turn.map(|mark| (self.rows as u32, mark)));
        let said = self.describes.then(|| self.provider.describe(record)).into_iter().flatten();
        let activity = self.activity.iter_mut().flat_map(|it| it.read(record, &entries));
        // A record may hold a prompt and the response to it.
        let after_prompt = usize::from(entries.len() > 1 && entries[0].role() == Role::User);
        let place = |fact: Fact| {
            let is_usage = matches!(fact, Fact::Usage(_));
            fact.at(self.rows + if is_usage { after_prompt } else { 0 })
        };
        self.facts.extend(said.chain(activity).map(place));
        if self.describes {
            self.facts.extend(facts_of_rows(&entries, self.rows));
        }
        if let Some(inspection) = &mut self.inspection {
            inspection.offer(self.rows..self.rows + entries.len(), || {
                JsonBuf::of(record).view().pretty()
            });
            inspection.unknown_types.extend(self.provider.unknown_type(record));
            let signal = self.provider.turn_signal(record);
            inspection.signal =
                signal.map(|it| (self.rows + entries.len(), it)).or(inspection.signal);
        }
        self.rows += entries.len();
        entries
    }

    /// The raw row that stands for a record which cannot be read.
    pub(crate) fn unreadable(&mut self, notice: &str, source: &str) -> Entry {
        if let Some(inspection) = &mut self.inspection {
            inspection.offer(self.rows..self.rows + 1, || source.into());
            inspection.damaged += 1;
        }
        self.rows += 1;
        Entry::notice(notice)
    }

    /// The raw rows of the next line. Each damaged stretch becomes one notice.
    pub fn line(&mut self, line: &[u8], ending: Ending) -> Vec<Entry> {
        self.visit_line(line, ending, |_| {})
    }

    /// Like [`Self::line`], and shows each record to `visit`.
    pub fn visit_line(
        &mut self,
        line: &[u8],
        ending: Ending,
        mut visit: impl FnMut(&Fields),
    ) -> Vec<Entry> {
        let (line, provider) = (json::mend(line), self.provider);
        let is_record = |object: &Fields| provider.is_record(object);
        let mut records = records(&line, &is_record).peekable();
        let mut entries = Vec::new();
        while let Some(record) = records.next() {
            match record {
                Some(record) => {
                    visit(&record);
                    entries.append(&mut self.record(&record));
                }
                None if ending == Ending::Open && records.peek().is_none() => {}
                None => {
                    entries.push(
                        self.unreadable("A line of the log is damaged and cannot be read.", &line),
                    );
                }
            }
        }
        entries
    }

    /// False only if no raw row in these lines matches.
    pub fn may_match(&self, pattern: &Pattern, lines: &[u8]) -> bool {
        let provider = self.provider;
        let decode_alone = |line: &[u8]| Self::stateless(provider).line(line, Ending::Closed);
        !provider.keeps_words()
            || self.stateful.as_ref().is_some_and(|decoder| decoder.needs_context(lines))
            || pattern.may_match(lines, decode_alone)
    }
}

/// The records on a line, with `None` for each damaged stretch. There are several where a newline
/// was lost.
pub(crate) fn records<'a>(
    line: &'a str,
    is_record: IsRecord,
) -> impl Iterator<Item = Option<Fields<'a>>> {
    let mut rest = line;
    let mut attempts = RESYNC_ATTEMPTS;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_padding);
        if rest.is_empty() {
            return None;
        }
        let (record, after) = match leading_record(rest) {
            Some((record, after)) => (Some(record), after),
            None => (None, resync(rest, is_record, &mut attempts).unwrap_or_default()),
        };
        rest = after;
        Some(record)
    })
}

/// White space, a byte order mark, the zeros that a crash leaves, and other systems' separators.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_control() || c == '\u{FEFF}'
}

fn leading_record(text: &str) -> Option<(Fields<'_>, &str)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let record = stream.next()?.ok()?;
    Some((record, &text[stream.byte_offset()..]))
}

/// Skips damage up to a whole record, as opposed to an object nested in the damaged one.
fn resync<'a>(damaged: &'a str, is_record: IsRecord, attempts: &mut usize) -> Option<&'a str> {
    let mut rest = &damaged[damaged.ceil_char_boundary(1)..];
    while *attempts > 0 {
        rest = &rest[rest.find("{\"")?..];
        let Some((record, after)) = leading_record(rest) else {
            *attempts -= 1;
            rest = &rest[1..];
            continue;
        };
        let next = after.trim_start_matches(is_padding).bytes().next();
        if matches!(next, None | Some(b'{')) && is_record(&record) {
            *attempts -= 1;
            return Some(rest);
        }
        rest = after;
    }
    None
}
