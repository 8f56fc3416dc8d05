//! The agents that the command line named: whose they are, and which folders they may work in.

use std::time::Duration;

use ringside_agents::{AgentConfig, Problem, RemoteSession};
use ringside_protocol::SessionSummary;
use ringside_sources::Providers;
use ringside_store::{Owner, WorkingFolder};
use tokio::{runtime::Handle, time::timeout};

/// How long the start waits for an agent to name its folder and its sessions.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Agents {
    configs: Vec<AgentConfig>,
    /// The one owner who may use them.
    pub owner: Owner,
    /// The folders that they work in, with that of a new workspace first.
    folders: Vec<String>,
}

impl Agents {
    /// Names that clash are numbered.
    pub fn new(configs: Vec<AgentConfig>, owner: Owner) -> Self {
        let number = |(index, config): (usize, &AgentConfig)| match configs[..index]
            .iter()
            .filter(|earlier| earlier.name() == config.name())
            .count()
        {
            0 => config.clone(),
            earlier => config.clone().named(&format!("{}-{}", config.name(), earlier + 1)),
        };
        let folders = configs.iter().filter_map(AgentConfig::program_folder).take(1).collect();
        Self { configs: configs.iter().enumerate().map(number).collect(), owner, folders }
    }

    pub fn is_empty(&self) -> bool {
        self.configs.is_empty()
    }

    /// Asks the agents where they work, and returns their sessions, each with its agent's name.
    /// This blocks.
    pub fn survey(&mut self) -> Vec<(String, RemoteSession)> {
        // A program works in one folder alone, so with one the others' folders do not count.
        let has_program = !self.folders.is_empty();
        let mut found = Vec::new();
        for config in &self.configs {
            let ask =
                async { Ok::<_, Problem>((config.folder().await?, config.sessions().await?)) };
            // An agent that is down says so in the workspace.
            let Ok(Ok((folder, sessions))) =
                Handle::current().block_on(async { timeout(PATIENCE, ask).await })
            else {
                continue;
            };
            if !has_program {
                self.folders.extend(folder);
                self.folders.extend(sessions.iter().map(|session| session.folder.clone()));
            }
            found.extend(sessions.into_iter().map(|session| (config.name().into(), session)));
        }
        found
    }

    pub fn offered_to(&self, owner: Option<&Owner>) -> &[AgentConfig] {
        if owner == Some(&self.owner) { &self.configs } else { &[] }
    }

    /// The folder of a new workspace.
    pub fn home(&self) -> Option<&str> {
        self.folders.first().map(String::as_str)
    }

    /// Whether a workspace of this folder is one that the agents were started for.
    pub fn is_local(&self, folder: Option<&str>) -> bool {
        self.folders.is_empty() || self.folders.iter().any(|own| Some(own.as_str()) == folder)
    }

    /// Whether any of an owner's agents works in a folder.
    pub fn has_coder(&self, owner: &Owner) -> bool {
        self.offered_to(Some(owner)).iter().any(|config| !config.is_voice())
    }

    /// The agent that can go on with a log: that which wrote it, else one that may be any agent.
    pub fn continuer_of(&self, log: &SessionSummary) -> Option<&str> {
        let is_own_log =
            !(log.stored || log.archived || log.subagent) && self.owner == Owner::Local;
        let is_placed = log.native_id.is_some() && log.cwd.is_some();
        let writer = log.agent.as_deref().filter(|_| is_own_log && is_placed)?;
        let names = |words: &[String], agent: &str| {
            words.iter().any(|word| agent.split('-').next() == Some(word))
        };
        let able = || self.configs.iter().filter_map(|it| Some((it.name(), it.identity()?)));
        let is_unknown =
            |words: &[String]| Providers::BUILT_IN.agents().all(|it| !names(words, it.id));
        let own = able().find(|(_, words)| names(words, writer));
        own.or_else(|| able().find(|(_, words)| is_unknown(words))).map(|(name, _)| name)
    }

    /// An agent that runs elsewhere goes on with a session in that session's own folder.
    pub fn may_work_in(
        &self,
        folder: &WorkingFolder,
        config: &AgentConfig,
        has_session: bool,
    ) -> bool {
        match config.program_folder() {
            _ if folder.continues.is_some() => has_session,
            _ if folder.is_chosen => true,
            Some(own) => own == folder.path,
            None => has_session || self.is_local(Some(&folder.path)),
        }
    }
}
