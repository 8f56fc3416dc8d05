//! The transcript that is shown when there is no other.

use std::rc::Rc;

use bytes::Bytes;
use ringside_protocol::{SessionId, SessionSummary};

use crate::{
    error::{Result, no_transcript},
    formats::{About, LogFormat},
    log::{Geometry, Log, LongLines, probe::probe},
    transcript::Transcript,
};

const LOG: &[u8] = include_bytes!("../../assets/demo/rate-limiter.jsonl");

pub fn id() -> SessionId {
    "demo".into()
}

fn identify() -> Result<(&'static dyn LogFormat, About)> {
    probe(Rc::new(Bytes::from_static(LOG)), LOG)?.ok_or_else(no_transcript)
}

pub fn open() -> Result<Box<dyn Transcript>> {
    let blob = Rc::new(Bytes::from_static(LOG));
    Ok(Box::new(Log::open(blob, identify()?.0, Geometry::STANDARD, LongLines::default())?))
}

pub fn summary() -> Result<SessionSummary> {
    let (_, about) = identify()?;
    Ok(SessionSummary {
        id: id(),
        title: about.title().unwrap_or_default().to_owned(),
        updated_at: open()?.read(None)?.entries.last().and_then(|entry| entry.at).unwrap_or(0),
        project: about.project,
        bytes: Some(LOG.len() as u64),
        parent: None,
        problem: None,
        stored: false,
        active: false,
        workspace: false,
    })
}
