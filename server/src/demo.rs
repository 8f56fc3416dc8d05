//! The transcripts that are shown when there is no other: a log, and a capture to replay.

use std::sync::Arc;

use bytes::Bytes;
use ringside_model::{
    deadline::Deadline,
    error::{Result, no_transcript},
    transcript::Transcript,
};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::{
    formats::{About, LogFormat},
    log::{Geometry, Log, LongLines, probe::probe},
};
use ringside_store::{Owner, Store, Stored};

use crate::import::import;

const LOG: &[u8] = include_bytes!("../../assets/demo/rate-limiter.jsonl");
const CAPTURE: &[u8] = include_bytes!("../../assets/demo/two-agents.jsonl");

pub const LOG_ID: &str = "demo";
pub const CAPTURE_ID: &str = "demo-replay";

pub fn is_demo(id: &SessionId) -> bool {
    [LOG_ID, CAPTURE_ID].contains(&id.as_str())
}

fn identify() -> Result<(&'static dyn LogFormat, About)> {
    probe(Arc::new(Bytes::from_static(LOG)), LOG)?.ok_or_else(no_transcript)
}

pub fn log() -> Result<Box<dyn Transcript>> {
    let blob = Arc::new(Bytes::from_static(LOG));
    Ok(Box::new(Log::open(blob, identify()?.0, Geometry::STANDARD, LongLines::default())?))
}

/// The capture, as a workspace in a store of its own in memory.
pub fn capture() -> Result<Stored> {
    let namespace = Store::open(None)?.namespace(&Owner::Local);
    let id = import(&namespace, "", CAPTURE).ids.pop().ok_or_else(no_transcript)?;
    Ok(namespace
        .find(&id, Deadline::NEVER)?
        .ok_or_else(no_transcript)?
        .into_read_only(CAPTURE_ID.into()))
}

/// The log's summary, then the capture's.
pub fn summaries() -> Result<[SessionSummary; 2]> {
    let (_, about) = identify()?;
    let of_log = SessionSummary {
        id: LOG_ID.into(),
        title: about.title().unwrap_or_default().to_owned(),
        updated_at: log()?.read(None)?.entries.last().and_then(|entry| entry.at).unwrap_or(0),
        project: about.project,
        cwd: None,
        bytes: Some(LOG.len() as u64),
        parent: None,
        problem: None,
        stored: false,
        active: false,
        workspace: false,
    };
    let first = ringside_agents::read_batch(
        CAPTURE.split(|&byte| byte == b'\n').next().unwrap_or_default(),
    );
    let of_capture = SessionSummary {
        id: CAPTURE_ID.into(),
        title: "Demo: replay a voice agent and a coding agent".into(),
        updated_at: first.ok().and_then(|events| Some(events.first()?.timestamp)).unwrap_or(0),
        bytes: Some(CAPTURE.len() as u64),
        ..of_log.clone()
    };
    Ok([of_log, of_capture])
}
