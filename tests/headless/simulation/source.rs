//! Logs that an agent is still writing.

use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    sync::LazyLock,
};

use fastrand::Rng;
use ringside_components::fetch::{Answer, Request};
use ringside_protocol::{Delta, LiveEvent, Page, PageQuery, SessionId, SessionsQuery};
use ringside_tests::{Backend, DESKTOP, Log, Rig};
use serde_json::json;

/// Less than a screen; objects with few rows or none; several objects; and enough rows for several
/// pages in one large object.
static LOGS: LazyLock<[Log; 4]> = LazyLock::new(|| {
    [(2, 0), (4, 13_000), (40, 0), (120, 0)].map(|(turns, padding)| Log::of_turns(turns, padding))
});
/// Small, since reading large objects would take most of a run's time.
const SLICE_BYTES: u64 = 16 << 10;
const NAMES: [&str; 2] = ["first.jsonl", "second.jsonl"];

pub struct Source {
    pub id: SessionId,
    /// The last page that its stream has covered.
    pub tail: Page,
    /// Counts its changes, and serves as its stream's cursor.
    pub version: u32,
    file: File,
    /// Holds only the last write, so that a reply in it can be written again, longer.
    log: Log,
    reply: Option<String>,
}

/// Takes files, and the size of their objects.
pub type StartBackend = fn(&[(&str, &str)], u64) -> Backend;

/// A viewer that has had no answer yet, on a server with two logs.
pub fn serve(random: &mut Rng, start: StartBackend) -> (Rig, [Source; 2]) {
    let logs = [&LOGS[random.usize(..4)], &LOGS[random.usize(..3)]];
    let slice_bytes = if random.u8(..8) == 0 { 1 << 20 } else { SLICE_BYTES };
    let backend = start(&[0, 1].map(|n| (NAMES[n], logs[n].text.as_str())), slice_bytes);
    let sources = [0, 1].map(|n| {
        let named = SessionsQuery { q: Some(NAMES[n].into()), cursor: None, attention: None };
        let Ok(Answer::Sessions(list)) = backend.answer(&Request::Sessions(named)) else {
            panic!("the log should be listed");
        };
        let id = list.sessions[0].id.clone();
        let tail = backend.page(&id, PageQuery::default());
        let mut file = File::options().write(true).open(backend.path(NAMES[n])).unwrap();
        file.seek(SeekFrom::End(0)).unwrap();
        Source { id, tail, version: 0, file, log: logs[n].sequel(), reply: None }
    });
    (Rig::starting(backend, DESKTOP), sources)
}

impl Source {
    pub fn named<'a>(id: &SessionId, sources: &'a [Self]) -> &'a Self {
        sources.iter().find(|source| source.id == *id).unwrap()
    }

    pub fn open_in<'a>(rig: &Rig, sources: &'a [Self]) -> &'a Self {
        Self::named(rig.state.session_id.as_ref().unwrap(), sources)
    }

    pub fn checkpoints(&self) -> usize {
        self.log.checkpoints
    }

    /// Writes something, and gives the events that say so.
    pub fn grow(&mut self, backend: &Backend, random: &mut Rng) -> Vec<LiveEvent> {
        self.version += 1;
        if let Some(reply) = self.reply.take().filter(|_| random.u8(..4) > 0) {
            return vec![self.continue_reply(reply, random)];
        }
        self.log = self.log.sequel();
        let log = &mut self.log;
        match random.u8(..16) {
            0 => log.bookkeeping(random.usize(..SLICE_BYTES as usize * 5 / 4)),
            1 => (0..random.usize(1..120)).fold(log, |log, _| log.checkpoint()),
            2..6 => log.checkpoint(),
            6..10 => log.tool("Bash", json!({"command": "make"}), "done"),
            _ => log.reply(self.reply.insert("Well".to_owned())),
        };
        self.file.write_all(self.log.text.as_bytes()).unwrap();
        let pages = backend.pages_after(&self.id, &self.tail);
        self.tail = pages.last().unwrap().clone();
        pages.into_iter().map(|page| LiveEvent::Rows { page }).collect()
    }

    fn continue_reply(&mut self, mut reply: String, random: &mut Rng) -> LiveEvent {
        let tokens = [" so", " **far**", "\n\nNext", "\n- item", "\n\n```rust\nlet x = 1;\n```"];
        let text = random.choice(tokens).unwrap().repeat(random.usize(1..30));
        let (object_id, row) = (self.tail.object_id.clone(), self.tail.rows.last().unwrap());
        let delta = Delta { object_id, raw_start: row.raw_start, offset: reply.len(), text };
        reply += &delta.text;

        self.file.seek_relative(-(self.log.text.len() as i64)).unwrap();
        self.log = self.log.sequel();
        self.file.write_all(self.log.reply(self.reply.insert(reply)).text.as_bytes()).unwrap();
        LiveEvent::Delta(delta)
    }
}
