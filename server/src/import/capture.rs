//! Importing a capture of events, as a workspace.

use std::{io::BufRead, mem, ops::ControlFlow};

use ringside_agents::{Envelope, read_capture};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
};
use ringside_protocol::SessionId;
use ringside_store::{ImportReason, Namespace, WorkspaceDraft};
use sha2::{Digest, Sha256};

use super::error::ImportError;
use crate::workspace::Capture;

/// Events are put in order within a commit of about this size.
const COMMIT_BYTES: usize = 2 << 20;

/// `None` if it was deleted and stays so.
pub(super) fn read(
    input: impl BufRead,
    namespace: &Namespace,
    fallback_title: &str,
    intent: ImportReason,
) -> Result<Option<SessionId>, ImportError> {
    let at = |place: &str| {
        let place = place.to_owned();
        |cause| ImportError::At { place, cause }
    };
    let new = WorkspaceDraft::new(namespace).map_err(at("its start"))?;
    let capture = Capture::open(new.journal(), Deadline::NEVER).map_err(at("its start"))?;
    let mut filler =
        Filler { capture, batch: Vec::new(), bytes: 0, hash: Sha256::new(), newest: None };
    let mut stored = Ok(());
    let read = read_capture(input, |event| {
        stored = filler.push(event);
        if stored.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let filled = match read {
        Ok(()) => stored.and_then(|()| filler.commit()).map_err(at("a write")),
        Err(bad) => Err(at(&format!("line {}", bad.line))(bad_request(bad.problem))),
    };
    let discard = || {
        if let Err(error) = new.journal().discard() {
            tracing::warn!("Unused events of an import stay until they are swept. {error}");
        }
    };
    filled.inspect_err(|_| discard())?;
    let identity = filler.hash.finalize();
    let id = namespace.id_for(&identity);
    if intent == ImportReason::Found && was_deleted(namespace, &id).map_err(at("its end"))? {
        discard();
        return Ok(None);
    }
    let title = filler.capture.timeline().first_prompt().unwrap_or(fallback_title);
    new.finish(Some(&identity), title, filler.newest).map_err(at("its end"))?;
    namespace.remember(&id).map_err(at("its end"))?;
    Ok(Some(id))
}

fn was_deleted(namespace: &Namespace, id: &SessionId) -> Result<bool> {
    Ok(namespace.remembers(id)? && namespace.find(id, Deadline::NEVER)?.is_none())
}

struct Filler {
    capture: Capture,
    batch: Vec<Envelope>,
    bytes: usize,
    hash: Sha256,
    newest: Option<i64>,
}

impl Filler {
    fn push(&mut self, mut event: Envelope) -> Result<()> {
        event.compact();
        let line = serde_json::to_vec(&event).unwrap_or_default();
        self.hash.update(&line);
        self.bytes += line.len();
        self.newest = self.newest.max(Some(event.timestamp));
        self.batch.push(event);
        if self.bytes >= COMMIT_BYTES { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<()> {
        self.bytes = 0;
        self.capture.save(mem::take(&mut self.batch), None)?;
        self.capture.consolidate()
    }
}
