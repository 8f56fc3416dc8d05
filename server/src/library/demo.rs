//! The transcripts that are shown when there is no other: a log, and a capture to replay.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use ringside_history::{Description, History, Source, Tier};
use ringside_model::{
    about::About,
    deadline::Deadline,
    error::{Result, no_transcript},
    transcript::Transcript,
};
use ringside_protocol::{SessionId, SessionSummary};
use ringside_sources::{
    Provider, Providers,
    containers::log::{Geometry, Log, LongLines},
};
use ringside_store::{Owner, Store, Stored};

use super::collection::{Collection, Focus, KnownSession, SessionHandle, described};
use crate::{
    import::import,
    workspace::{Workspace, Workspaces},
};

const LOG: &[u8] = include_bytes!("../../../assets/demo/rate-limiter.jsonl");
const CAPTURE: &[u8] = include_bytes!("../../../assets/demo/two-agents.jsonl");

const LOG_ID: &str = "demo";
const CAPTURE_ID: &str = "demo-replay";

pub fn is_demo(id: &SessionId) -> bool {
    [LOG_ID, CAPTURE_ID].contains(&id.as_str())
}

pub struct DemoCollection {
    workspaces: Arc<Workspaces>,
    capture: OnceLock<Result<Stored>>,
}

impl DemoCollection {
    pub fn new(workspaces: Arc<Workspaces>) -> Self {
        Self { workspaces, capture: OnceLock::new() }
    }
}

impl Collection for DemoCollection {
    fn find(&self, owner: &Owner, id: &SessionId, _: Deadline) -> Result<Option<SessionHandle>> {
        Ok(match (owner, id.as_str()) {
            (Owner::Local, LOG_ID) => Some(Arc::new(DemoLog)),
            (Owner::Local, CAPTURE_ID) => {
                let stored = self.capture.get_or_init(capture).clone()?;
                Some(Arc::new(DemoCapture { stored, workspaces: self.workspaces.clone() }))
            }
            _ => None,
        })
    }
}

/// Offers the demo while it is asked for, or while there is nothing else.
pub fn offer(history: &History, focus: &Focus, has_stored: bool) -> Result<bool> {
    let tier = match focus {
        Focus::Demo => Some(Tier::InFocus),
        Focus::Everything { has_logs: false } if !has_stored => Some(Tier::Other),
        _ => None,
    };
    let candidates =
        |tier| summaries().map(|all| all.map(|it| described(Description::listed(it), tier, 0)));
    history
        .replace(Source::Demo, tier.map(candidates).transpose()?.into_iter().flatten().collect());
    Ok(tier.is_some())
}

struct DemoLog;

impl KnownSession for DemoLog {
    fn open(&self, _: Deadline) -> Result<Box<dyn Transcript>> {
        let blob = Arc::new(Bytes::from_static(LOG));
        Ok(Box::new(Log::open(blob, identify()?.0, Geometry::STANDARD, LongLines::default())?))
    }

    fn describe(&self, _: Deadline) -> Result<Description> {
        summaries().map(|[log, _]| Description::listed(log))
    }
}

struct DemoCapture {
    stored: Stored,
    workspaces: Arc<Workspaces>,
}

impl KnownSession for DemoCapture {
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        Ok(self.workspaces.open(&self.stored, deadline)?.transcript(deadline))
    }

    fn peek(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        self.workspaces.peek(&self.stored, deadline)
    }

    fn describe(&self, _: Deadline) -> Result<Description> {
        summaries().map(|[_, capture]| Description::listed(capture))
    }

    fn workspace(&self, deadline: Deadline) -> Result<Option<Arc<Workspace>>> {
        self.workspaces.open(&self.stored, deadline).map(Some)
    }
}

fn identify() -> Result<(&'static dyn Provider, About)> {
    Providers::BUILT_IN.probe(Arc::new(Bytes::from_static(LOG)), LOG)?.ok_or_else(no_transcript)
}

/// The capture, as a workspace in a store of its own in memory.
fn capture() -> Result<Stored> {
    let namespace = Store::open(None)?.namespace(&Owner::Local);
    let id = import(&namespace, "", CAPTURE).ids.pop().ok_or_else(no_transcript)?;
    Ok(namespace
        .find(&id, Deadline::NEVER)?
        .ok_or_else(no_transcript)?
        .into_read_only(CAPTURE_ID.into()))
}

/// The log's summary, then the capture's.
fn summaries() -> Result<[SessionSummary; 2]> {
    static SUMMARIES: OnceLock<Result<[SessionSummary; 2]>> = OnceLock::new();
    SUMMARIES.get_or_init(read_summaries).clone()
}

fn read_summaries() -> Result<[SessionSummary; 2]> {
    let (_, about) = identify()?;
    let newest = DemoLog.open(Deadline::NEVER)?.read(None)?;
    let of_log = SessionSummary {
        id: LOG_ID.into(),
        title: about.title().unwrap_or_default().to_owned(),
        updated_at: newest.entries.last().and_then(|entry| entry.at).unwrap_or(0),
        project: about.project,
        agent: about.agent.map(Into::into),
        cwd: about.cwd,
        branch: about.branch,
        started_at: about.started_at,
        bytes: Some(LOG.len() as u64),
        ..SessionSummary::default()
    };
    let first = ringside_agents::read_batch(
        CAPTURE.split(|&byte| byte == b'\n').next().unwrap_or_default(),
    );
    let of_capture = SessionSummary {
        id: CAPTURE_ID.into(),
        title: "Demo: replay a voice agent and a coding agent".into(),
        updated_at: first.ok().and_then(|events| Some(events.first()?.timestamp)).unwrap_or(0),
        bytes: Some(CAPTURE.len() as u64),
        project: of_log.project.clone(),
        cwd: of_log.cwd.clone(),
        ..SessionSummary::default()
    };
    Ok([of_log, of_capture])
}
