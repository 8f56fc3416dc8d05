//! A workspace's events and queue: what is saved, what is not yet, and the rows that they make.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use ringside_agents::{Envelope, ResumePoint};
use ringside_model::{
    deadline::Deadline,
    error::{Result, unavailable},
    hash::digest,
    text::split_lines,
};
use ringside_store::{Commit, Journal, new_secret};
use serde::{Deserialize, Serialize};

use super::{Timeline, queue::Queue};

/// A backup waits for a pause this long, but starts soon enough to be done within five seconds.
const QUIET: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_millis(4500);
/// This much is saved without waiting, and is the least that lies between two checkpoints.
const COMMIT_BYTES: usize = 1 << 20;
/// With this much unsaved the store must be failing, and agents are made to wait.
const BACKLOG_BYTES: usize = 16 << 20;
/// Posted batches whose senders may try again.
const REMEMBERED_BATCHES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Header {
    /// Lets a writer know its own commit, when it was told that the write had failed.
    writer: String,
    /// How many bytes of the events had been waiting for a backup.
    backlog: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queue: Option<Queue>,
    /// The hash of the posted batch that ends the commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    batch: Option<String>,
}

/// What some number of commits add up to.
#[derive(Default, Serialize, Deserialize)]
pub struct CaptureCheckpoint {
    pub commits: u64,
    pub timeline: Timeline,
    queue: Queue,
}

pub fn events_of(lines: &[u8]) -> impl Iterator<Item = Envelope> {
    split_lines(lines).filter_map(|line| serde_json::from_slice(line).ok())
}

pub fn write_event(lines: &mut Vec<u8>, event: &mut Envelope) {
    event.compact();
    lines.extend(serde_json::to_vec(event).unwrap_or_default());
    lines.push(b'\n');
}

pub struct Capture {
    pub journal: Journal,
    writer: String,
    /// Its timeline includes the unsaved events, and its queue is the saved one.
    state: CaptureCheckpoint,
    pub queue: Queue,
    unsaved: Vec<u8>,
    /// When a backup is due if nothing more comes, and when it is at the latest.
    waiting: Option<(Instant, Instant)>,
    /// A checkpoint is due when the commits since the last are as large as that was.
    bytes_since_checkpoint: usize,
    checkpoint_bytes: usize,
    /// Batches that were stored without their senders being told. Equal batches are otherwise both
    /// kept, since a stream may well say the same thing twice.
    unanswered: VecDeque<String>,
    /// The hash of the batch that was saved last.
    last_batch: Option<String>,
}

impl Capture {
    pub fn open(journal: Journal, deadline: Deadline) -> Result<Self> {
        let state: CaptureCheckpoint = journal.checkpoint(u64::MAX, deadline)?.unwrap_or_default();
        let mut capture = Self {
            journal,
            writer: new_secret()?,
            queue: state.queue.clone(),
            state,
            unsaved: Vec::new(),
            waiting: None,
            bytes_since_checkpoint: 0,
            checkpoint_bytes: 0,
            unanswered: VecDeque::new(),
            last_batch: None,
        };
        capture.catch_up(deadline)?;
        Ok(capture)
    }

    pub fn timeline(&self) -> &Timeline {
        &self.state.timeline
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        &mut self.state.timeline
    }

    /// Takes in what other servers have committed. With unsaved events, the next save does that.
    pub fn catch_up(&mut self, deadline: Deadline) -> Result<()> {
        while self.unsaved.is_empty() {
            let Some(commit) = self.journal.read(self.state.commits, deadline)? else { break };
            let Commit { header, events } = commit;
            events_of(&events).for_each(|event| self.state.timeline.apply(&event));
            if self.keeps_queue_over(&header) {
                self.hurry_backup();
            } else if let Some(queue) = &header.queue {
                self.queue = queue.clone();
            }
            if header.writer == self.writer {
                self.note_unanswered(header.batch.clone());
            }
            self.committed(header.queue, events.len());
            // A server that only reads lets go of what the writer has sealed.
            while let Some((index, _)) = self.state.timeline.oldest_frozen()
                && self.journal.is_sealed(index, deadline)?
            {
                self.state.timeline.forget_oldest_frozen();
            }
        }
        Ok(())
    }

    /// Whether the queue in memory overrules that of a commit which was found in the store. It does
    /// if it has unsaved changes, or if this writer made the commit: it was then told that the write
    /// had failed, so it refused the command and handed no prompt over.
    fn keeps_queue_over(&self, found: &Header) -> bool {
        found.queue.is_some() && (found.writer == self.writer || self.queue != self.state.queue)
    }

    /// The sender of the batch that was just saved has gone, and may well post it again.
    pub fn expect_repeat(&mut self) {
        self.note_unanswered(self.last_batch.clone());
    }

    fn note_unanswered(&mut self, batch: Option<String>) {
        self.unanswered.extend(batch);
        self.unanswered.drain(..self.unanswered.len().saturating_sub(REMEMBERED_BATCHES));
    }

    /// Forgets the changes to the queue that were not saved, since another server has it now.
    pub fn abandon_queue(&mut self) {
        self.queue = self.state.queue.clone();
    }

    fn committed(&mut self, queue: Option<Queue>, bytes: usize) {
        if let Some(queue) = queue {
            self.state.queue = queue;
        }
        self.state.commits += 1;
        self.bytes_since_checkpoint += bytes;
    }

    /// Shows an agent's event at once, and saves it with the next backup.
    pub fn record(&mut self, mut event: Envelope) {
        write_event(&mut self.unsaved, &mut event);
        self.state.timeline.apply(&event);
        self.ask_for_backup();
    }

    pub fn ask_for_backup(&mut self) {
        let now = Instant::now();
        self.waiting =
            Some((now + QUIET, self.waiting.map_or(now + LONGEST_WAIT, |(_, latest)| latest)));
    }

    pub fn hurry_backup(&mut self) {
        self.waiting = Some((Instant::now(), Instant::now()));
    }

    pub fn is_saved(&self) -> bool {
        self.waiting.is_none()
    }

    pub fn is_backup_due(&self) -> bool {
        self.waiting.is_some_and(|(quiet, latest)| quiet.min(latest) <= Instant::now())
            || self.unsaved.len() >= COMMIT_BYTES
    }

    pub fn is_backlog_full(&self) -> bool {
        self.unsaved.len() >= BACKLOG_BYTES
    }

    pub fn resume_at(&mut self, agent: &str, resume_point: ResumePoint) {
        self.queue.resume_points.insert(agent.into(), resume_point);
        self.ask_for_backup();
    }

    /// Saves what is unsaved, then `batch` in the order of its timestamps, and `queue` if there is a
    /// new one. These two take effect only once they are durable.
    pub fn save(&mut self, mut batch: Vec<Envelope>, queue: Option<Queue>) -> Result<()> {
        batch.sort_by_key(|event| event.timestamp);
        let mut lines = Vec::new();
        batch.iter_mut().for_each(|event| write_event(&mut lines, event));
        let queue = queue.filter(|new| *new != self.queue);
        let mut hash = (!batch.is_empty()).then(|| digest(&lines, 32));
        let mut repeated = None;
        loop {
            if hash.as_ref().is_some_and(|hash| self.unanswered.contains(hash)) {
                (repeated, batch, lines) = (hash.take(), Vec::new(), Vec::new());
            }
            let changed =
                Some(queue.as_ref().unwrap_or(&self.queue)).filter(|it| **it != self.state.queue);
            let (writer, backlog) = (self.writer.clone(), self.unsaved.len());
            let header = Header { writer, backlog, queue: changed.cloned(), batch: hash.clone() };
            if header.queue.is_none() && self.unsaved.is_empty() && lines.is_empty() {
                break;
            }
            if self.journal.commit(self.state.commits, &header, &[&self.unsaved, &lines])? {
                batch.iter().for_each(|event| self.state.timeline.apply(event));
                self.committed(header.queue, backlog + lines.len());
                break;
            }
            self.rebase()?;
        }
        self.unanswered.retain(|known| Some(known) != repeated.as_ref());
        self.last_batch = hash.or(repeated);
        (self.queue, self.unsaved, self.waiting) = (self.state.queue.clone(), Vec::new(), None);
        Ok(())
    }

    /// Another commit has the number that this writer wanted, so the unsaved events go after it.
    fn rebase(&mut self) -> Result<()> {
        let taken = self.journal.read::<Header>(self.state.commits, Deadline::NEVER)?;
        let header = taken.ok_or_else(|| unavailable("The workspace is being deleted."))?.header;
        let saved = if header.writer == self.writer { header.backlog } else { 0 };
        if self.unsaved.is_empty() {
            return self.catch_up(Deadline::NEVER);
        }
        let mut fresh = Self::open(self.journal.clone(), Deadline::NEVER)?;
        if self.queue != self.state.queue || self.keeps_queue_over(&header) {
            fresh.queue = self.queue.clone();
        }
        fresh.unsaved = self.unsaved.split_off(saved.min(self.unsaved.len()));
        events_of(&fresh.unsaved).for_each(|event| fresh.state.timeline.apply(&event));
        if header.writer == self.writer {
            self.note_unanswered(header.batch);
        }
        let unanswered = std::mem::take(&mut self.unanswered);
        *self = Self { writer: self.writer.clone(), waiting: self.waiting, unanswered, ..fresh };
        Ok(())
    }

    /// Stores what follows from the commits, so that it need be neither held nor worked out again.
    /// Nothing is lost if this fails or never runs.
    pub fn consolidate(&mut self) -> Result<()> {
        if !self.unsaved.is_empty() {
            return Ok(());
        }
        while let Some((index, rows)) = self.state.timeline.oldest_frozen() {
            self.journal.seal(index, rows)?;
            self.state.timeline.forget_oldest_frozen();
        }
        if self.bytes_since_checkpoint >= self.checkpoint_bytes.max(COMMIT_BYTES) {
            self.checkpoint_bytes =
                self.journal.save_checkpoint(self.state.timeline.events, &self.state)?;
            self.bytes_since_checkpoint = 0;
        }
        Ok(())
    }

    /// Every event so far, saved or not, to be read without holding the capture.
    pub fn contents(&self) -> Contents {
        let (journal, unsaved) = (self.journal.clone(), self.unsaved.clone().into());
        Contents { journal, commits: self.state.commits, unsaved }
    }
}

/// A capture's events at one moment, in batches by arrival.
pub struct Contents {
    pub journal: Journal,
    commits: u64,
    unsaved: bytes::Bytes,
}

impl Contents {
    /// The JSON Lines of a batch. `None` after the last.
    pub fn batch(&self, index: u64) -> Result<Option<bytes::Bytes>> {
        if index >= self.commits {
            return Ok((index == self.commits).then(|| self.unsaved.clone()));
        }
        let commit = self.journal.read::<Header>(index, Deadline::start())?;
        Ok(Some(
            commit
                .ok_or_else(|| unavailable("A part of the capture is missing from the store."))?
                .events,
        ))
    }
}
