//! The transcripts that an object's calls lead to.

use std::collections::HashMap;

use ringside_model::{calls::Calls, entry::Kind, tools::delegates, transcript::Object};
use ringside_protocol::{AgentLink, SessionId};

use crate::library::KnownSession;

/// By the raw row of the call that leads there, or of its result if the call is in another object.
#[derive(Default)]
pub struct Links {
    pub(super) subagents: HashMap<usize, SessionId>,
    pub(super) workflows: HashMap<usize, Vec<AgentLink>>,
}

impl Links {
    pub fn of(session: &dyn KnownSession, object: &Object) -> Self {
        session.look_up_relatives(object);
        let (mut links, calls) = (Self::default(), Calls::new(&object.entries));
        for (row, entry) in object.entries.iter().enumerate() {
            let is_named =
                || calls.partner(row).and_then(|it| object.entries[it].subagent()).is_some();
            let call_row = calls.partner(row).map_or(row, |partner| partner.min(row));
            let subagent = match &entry.kind {
                Kind::Outcome(result) => {
                    let agents =
                        result.workflow.as_deref().map(|run| (call_row, session.workflow(run)));
                    links.workflows.extend(agents);
                    result.subagent.as_deref().and_then(|name| session.relative(name))
                }
                Kind::Call(call) if delegates(&call.name) && !is_named() => {
                    session.delegate(&entry.text, entry.at)
                }
                _ => None,
            };
            links.subagents.extend(subagent.map(|id| (call_row, id)));
        }
        links
    }

    /// Each raw row that leads to a transcript, in order, with that transcript.
    pub fn into_calls(self) -> Vec<(usize, SessionId)> {
        let agents =
            |(row, agents): (usize, Vec<AgentLink>)| agents.into_iter().map(move |it| (row, it.id));
        let mut all: Vec<_> =
            self.workflows.into_iter().flat_map(agents).chain(self.subagents).collect();
        all.sort_by_key(|(row, _)| *row);
        all
    }
}
