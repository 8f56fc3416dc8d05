//! The rows that a workspace's events make. Live updates, recovery and replay all go through this, so
//! they cannot disagree.
//!
//! A row keeps the place of its first mention for good. Only the last few objects can still change,
//! and only they are held. The sizes here decide where rows lie, so they are part of the store's format.

use std::collections::{BTreeMap, HashMap, VecDeque};

use ringside_agents::{Change, Envelope, RECENT_ENTRIES, Reducer};
use ringside_model::{
    entry::{Entry, Kind},
    text::title_of,
    transcript::{Object, object_id},
};
use ringside_protocol::{
    Cursor, Delta, LiveEvent, RawRow, Role, SessionId, limits::ROW_TEXT_BYTES,
};
use serde::{Deserialize, Serialize};

use crate::page::Pager;

/// An object takes no new row beyond these.
const OBJECT_ROWS: usize = 256;
const OBJECT_BYTES: usize = 1 << 20;
/// Rows stop being changeable early if those that are grow to this.
const OPEN_BYTES: usize = 2 << 20;
/// When more rows than this change at once, a snapshot says it more briefly.
const CHANGED_ROWS: usize = 2 * OBJECT_ROWS;

/// An object's number, and a raw row in it.
type Key = (u64, usize);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct OpenPlace {
    key: Key,
    /// The bytes of the text that lie in earlier rows. A reply that never ends goes on in new ones.
    earlier: usize,
}

#[derive(Clone, Copy)]
enum Touch {
    Replaced,
    AppendedAt(usize),
}

#[derive(Serialize, Deserialize)]
pub struct Timeline {
    reducer: Reducer,
    pub events: u64,
    /// The number of the first of `objects`.
    first: u64,
    objects: VecDeque<Vec<Entry>>,
    /// How many of `objects` can no longer change, and wait to be saved.
    frozen: usize,
    places: HashMap<String, OpenPlace>,
    first_source: Option<String>,
    /// Whether a second source has made a row, so that rows need labels.
    pub shows_sources: bool,
    first_prompt: Option<(Key, String)>,
    /// What has changed since readers were last told. `None` is too much to tell.
    #[serde(skip)]
    touched: Option<BTreeMap<Key, Touch>>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            reducer: Reducer::default(),
            events: 0,
            first: 0,
            objects: [Vec::new()].into(),
            frozen: 0,
            places: HashMap::new(),
            first_source: None,
            shows_sources: false,
            first_prompt: None,
            touched: None,
        }
    }
}

impl Timeline {
    pub fn apply(&mut self, event: &Envelope) {
        self.events += 1;
        for change in self.reducer.reduce(event) {
            match change {
                Change::Put { id, entry } => {
                    let place = self.place(id, event);
                    self.replace(place, entry);
                }
                Change::Append { id, role, text } => self.append(id, role, &text, event),
                Change::Reserve { id } => _ = self.place(id, event),
                Change::Undo { from, scope, undone } => self.undo(&from, &scope, undone),
                Change::Remove { id } => {
                    let place = self.places.get(&id).copied().filter(|it| !self.row(it.key).undone);
                    place.inspect(|&place| self.replace(place, blank()));
                }
            }
        }
    }

    /// A first row that is no longer known is older than all that are.
    fn undo(&mut self, from: &str, scope: &str, undone: bool) {
        let first = self.places.get(from).map_or((0, 0), |place| place.key);
        let later = self.places.iter().filter(|(id, it)| id.starts_with(scope) && it.key >= first);
        for key in later.map(|(_, place)| place.key).collect::<Vec<_>>() {
            if std::mem::replace(&mut self.row(key).undone, undone) != undone {
                self.touch(key, Touch::Replaced);
            }
        }
    }

    fn row(&mut self, (object, row): Key) -> &mut Entry {
        &mut self.objects[(object - self.first) as usize][row]
    }

    fn place(&mut self, id: String, event: &Envelope) -> OpenPlace {
        self.places.get(&id).copied().unwrap_or_else(|| self.new_place(id, 0, event))
    }

    fn new_place(&mut self, id: String, earlier: usize, event: &Envelope) -> OpenPlace {
        if self.objects.back().is_some_and(|rows| is_full(rows)) {
            self.objects.push_back(Vec::new());
            self.freeze();
        }
        let last = self.objects.len() - 1;
        let place =
            OpenPlace { key: (self.first + last as u64, self.objects[last].len()), earlier };
        let source = Some(event.source.clone());
        self.objects[last].push(Entry { at: Some(event.timestamp), source, ..blank() });
        self.places.insert(id, place);
        self.touch(place.key, Touch::Replaced);
        let is_second =
            *self.first_source.get_or_insert_with(|| event.source.clone()) != event.source;
        if is_second && !std::mem::replace(&mut self.shows_sources, true) {
            self.touched = None;
        }
        place
    }

    /// A change to an id that is forgotten here makes a new row, so nothing is lost.
    fn freeze(&mut self) {
        while self.objects.len() - self.frozen > 2 {
            let later = || self.objects.range(self.frozen + 1..);
            let rows: usize = later().map(Vec::len).sum();
            if rows < RECENT_ENTRIES && later().map(|rows| size(rows)).sum::<usize>() < OPEN_BYTES {
                break;
            }
            self.frozen += 1;
        }
        let first_open = self.first + self.frozen as u64;
        self.places.retain(|_, place| place.key.0 >= first_open);
    }

    fn replace(&mut self, OpenPlace { key, earlier }: OpenPlace, mut new: Entry) {
        new.text.drain(..new.text.floor_char_boundary(earlier));
        let old = self.row(key);
        if (&old.kind, &old.text, &old.label, &old.images)
            != (&new.kind, &new.text, &new.label, &new.images)
        {
            *old = Entry { at: old.at, source: old.source.take(), undone: old.undone, ..new };
            self.touch(key, Touch::Replaced);
        }
    }

    fn append(&mut self, id: String, role: Role, text: &str, event: &Envelope) {
        let mut place = self.place(id.clone(), event);
        let length = self.row(place.key).text.len();
        if length > 0 && length + text.len() > ROW_TEXT_BYTES {
            place = self.new_place(id, place.earlier + length, event);
        }
        let row = self.row(place.key);
        let touch = match row.kind {
            _ if row.is_blank() => {
                row.kind = Kind::Message(role);
                Touch::Replaced
            }
            Kind::Message(_) | Kind::Notice(_) => Touch::AppendedAt(row.text.len()),
            Kind::Call(_) | Kind::Outcome(_) => Touch::Replaced,
        };
        row.text.push_str(text);
        self.touch(place.key, touch);
    }

    fn touch(&mut self, key: Key, touch: Touch) {
        let may_be_title = self.first_prompt.as_ref().is_none_or(|(first, _)| *first == key);
        let row = self.row(key);
        if may_be_title && row.role() == Role::User && !row.text.trim().is_empty() {
            self.first_prompt = Some((key, title_of(&row.text)));
        }
        if let Some(touched) = &mut self.touched {
            let held = touched.entry(key).or_insert(touch);
            if matches!(touch, Touch::Replaced) {
                *held = touch;
            }
        }
        self.touched.take_if(|touched| touched.len() > CHANGED_ROWS);
    }

    pub fn first_prompt(&self) -> Option<&str> {
        self.first_prompt.as_ref().map(|(_, prompt)| prompt.as_str())
    }

    /// The number of objects in the whole transcript.
    pub fn count(&self) -> u64 {
        self.first + self.objects.len() as u64
    }

    /// The rows of an object, if it is still held.
    pub fn rows(&self, index: u64) -> Option<&[Entry]> {
        self.objects.get(usize::try_from(index.checked_sub(self.first)?).ok()?).map(Vec::as_slice)
    }

    /// The oldest object that is final but still held, and its number.
    pub fn oldest_frozen(&self) -> Option<(u64, &[Entry])> {
        self.rows(self.first).filter(|_| self.frozen > 0).map(|rows| (self.first, rows))
    }

    pub fn forget_oldest_frozen(&mut self) {
        self.objects.pop_front();
        (self.first, self.frozen) = (self.first + 1, self.frozen - 1);
        self.touched.take_if(|touched| touched.keys().next().is_some_and(|key| key.0 < self.first));
    }

    /// An object without its rows.
    pub fn outline(&self, index: u64) -> Object {
        Object { shows_sources: self.shows_sources, ..Object::numbered(index, self.count()) }
    }

    pub fn snapshot(&self, session: &SessionId) -> LiveEvent {
        let last = self.count() - 1;
        let (outline, rows) = (self.outline(last), self.rows(last).unwrap_or_default());
        LiveEvent::Snapshot { page: Pager::new(session, &outline, rows).page(Cursor::End) }
    }

    /// Forgets what has changed, and says whether anything had.
    pub fn skip_changes(&mut self) -> bool {
        self.touched.replace(BTreeMap::new()).is_none_or(|touched| !touched.is_empty())
    }

    /// What has changed since the last call. An append costs only its own length.
    pub fn take_changes(&mut self, session: &SessionId) -> Vec<LiveEvent> {
        let Some(touched) = self.touched.replace(BTreeMap::new()) else {
            return vec![self.snapshot(session)];
        };
        let touched: Vec<_> = touched.into_iter().collect();
        let mut events = Vec::new();
        for touched in touched.chunk_by(|a, b| a.0.0 == b.0.0) {
            let index = touched[0].0.0;
            let (outline, rows) = (self.outline(index), self.rows(index).unwrap_or_default());
            let mut replaced = Vec::new();
            for &((_, row), touch) in touched {
                match touch {
                    Touch::Replaced => replaced.push(row),
                    Touch::AppendedAt(offset) => events.push(LiveEvent::Delta(Delta {
                        object_id: object_id(session, &outline.key),
                        raw_start: RawRow(row as u32),
                        offset,
                        text: rows[row].text[offset..].to_owned(),
                    })),
                }
            }
            if !replaced.is_empty() {
                let pages = Pager::new(session, &outline, rows).changes(replaced);
                events.extend(pages.into_iter().map(|page| LiveEvent::Rows { page }));
            }
        }
        events
    }
}

fn blank() -> Entry {
    Entry::message(Role::System, "")
}

fn size(rows: &[Entry]) -> usize {
    rows.iter().flat_map(|row| row.images.iter().chain([&row.text])).map(String::len).sum()
}

/// The row after a call is for its result, which belongs in the same object.
fn is_full(rows: &[Entry]) -> bool {
    let awaits_result = rows.last().is_some_and(|row| matches!(row.kind, Kind::Call(_)));
    rows.len() > OBJECT_ROWS
        || !awaits_result && (rows.len() == OBJECT_ROWS || size(rows) >= OBJECT_BYTES)
}
