//! The agents that the command line can name.

use std::{fmt, path::Path};

use ringside_protocol::Role;
use tokio::sync::mpsc;

use crate::{
    Agent, Problem, Report, ResumePoint,
    adapters::{acp, opencode, realtime},
};

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// How to reach an agent. Each workspace starts its own [`Agent`] from it.
#[derive(Clone)]
pub struct AgentConfig {
    name: String,
    way: Way,
}

#[derive(Clone)]
enum Way {
    OpenCode(opencode::Api),
    Realtime(realtime::Service),
    Acp(acp::Program),
}

/// What a workspace tells an agent as it starts it.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    /// The session to go on with.
    pub resume_point: Option<ResumePoint>,
    /// The folder to work in, if the user chose one.
    pub folder: Option<String>,
    /// For a voice agent: what it and the user have said before, oldest first.
    pub said: Vec<(Role, String)>,
    /// For a voice agent: whether a coding agent is beside it.
    pub has_coder: bool,
}

/// A conversation that an agent already has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteSession {
    /// What [`ResumePoint::of`] takes.
    pub id: String,
    /// The agent's title for it.
    pub title: String,
    /// The folder that it works in.
    pub folder: String,
    /// Milliseconds since the Unix epoch.
    pub updated_at: i64,
}

impl AgentConfig {
    /// An OpenCode server. Reads `OPENCODE_SERVER_PASSWORD` and `OPENCODE_SERVER_USERNAME`.
    pub fn opencode(url: &str, env: Env) -> Result<Self, Problem> {
        Ok(Self { name: "opencode".into(), way: Way::OpenCode(opencode::Api::new(url, env)?) })
    }

    /// An OpenAI Realtime endpoint. Reads `OPENAI_API_KEY`, which only loopback can do without.
    pub fn realtime(url: &str, env: Env) -> Result<Self, Problem> {
        let way = Way::Realtime(realtime::Service::new(url, env)?);
        Ok(Self { name: "realtime".into(), way })
    }

    /// A program that speaks the Agent Client Protocol, to be run in `folder`. The command is split
    /// into words as a shell would split it, but no shell runs it.
    pub fn acp(command: &str, folder: &Path) -> Result<Self, Problem> {
        let program = acp::Program::new(command, folder)?;
        Ok(Self { name: program.name(), way: Way::Acp(program) })
    }

    /// What its rows and its status are called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same agent under another name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Whether it is there to be talked to, and does no work in any folder.
    pub fn is_voice(&self) -> bool {
        matches!(self.way, Way::Realtime(_))
    }

    /// The words that tell which agent it is, in lower case, unless it cannot go on with a session.
    pub fn identity(&self) -> Option<Vec<String>> {
        match &self.way {
            Way::OpenCode(_) => Some(vec!["opencode".into()]),
            Way::Realtime(_) => None,
            Way::Acp(program) => program.identity(),
        }
    }

    /// The folder that it is run in, if Ringside runs it. It works there unless the user chooses another.
    pub fn program_folder(&self) -> Option<String> {
        match &self.way {
            Way::Acp(program) => Some(program.folder_name()),
            Way::OpenCode(_) | Way::Realtime(_) => None,
        }
    }

    /// The folder that a new conversation would work in, if it works in any.
    pub async fn folder(&self) -> Result<Option<String>, Problem> {
        match &self.way {
            Way::OpenCode(api) => api.folder().await,
            Way::Realtime(_) | Way::Acp(_) => Ok(self.program_folder()),
        }
    }

    /// Its latest conversations, newest first. Only OpenCode has any to offer.
    pub async fn sessions(&self) -> Result<Vec<RemoteSession>, Problem> {
        match &self.way {
            Way::OpenCode(api) => api.sessions().await,
            Way::Realtime(_) | Way::Acp(_) => Ok(Vec::new()),
        }
    }

    /// Connects, and keeps connecting, on the current Tokio runtime. The agent is held up while its
    /// reports are not being read.
    pub fn start(&self, assignment: Assignment) -> (Agent, mpsc::Receiver<Report>) {
        let Assignment { resume_point, folder, said, has_coder } = assignment;
        match self.way.clone() {
            Way::OpenCode(api) => {
                let api = folder.map_or(api.clone(), |folder| api.in_folder(&folder));
                Agent::spawn(&self.name, opencode::OpenCodeAdapter::new(api, resume_point))
            }
            Way::Realtime(service) => {
                Agent::spawn(&self.name, realtime::RealtimeAdapter::new(service, said, has_coder))
            }
            Way::Acp(program) => {
                Agent::spawn(&self.name, acp::AcpAdapter::new(program, folder, resume_point))
            }
        }
    }
}

/// Addresses and commands may hold secrets, so only the name is shown.
impl fmt::Debug for AgentConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("AgentConfig").field(&self.name).finish()
    }
}
