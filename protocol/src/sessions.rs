//! The list of transcripts.

use serde::{Deserialize, Serialize};

use crate::{AttentionListing, Progress, SessionId, SessionState, is_default};

/// The parameters of the `sessions` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(deny_unknown_fields)]
pub struct SessionsQuery {
    /// Keeps transcripts whose title, project or file name contains every word, in any case. It
    /// may hold filters, such as `agent:codex`.
    pub q: Option<String>,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
    /// Sets apart up to 100 sessions: those that need the user, then those that work, then those
    /// that have finished unread.
    pub attention: Option<AttentionListing>,
}

/// One page of the list, newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SessionList {
    /// The transcripts. A filtered page may be short, or empty, and still have a cursor.
    pub sessions: Vec<SessionSummary>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
    /// Whether the server was started for no transcript in particular, so that a page opens on Home.
    #[serde(default, skip_serializing_if = "is_default")]
    pub home: bool,
}

/// What is known of a transcript without reading it whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    /// The transcript's id.
    pub id: SessionId,
    /// Its own name, else its first prompt.
    pub title: String,
    /// The time of its last record, else of its file, in milliseconds since the Unix epoch.
    pub updated_at: i64,
    /// The time of its first record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub started_at: Option<i64>,
    /// The agent that wrote it, such as `claude-code` or `codex`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    /// What that agent calls it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub native_id: Option<String>,
    /// The model that it was last set to, where its source says so apart from its usage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// A line that goes on with it in its agent, for a POSIX shell or, on Windows, PowerShell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resume: Option<String>,
    /// The name of the folder that the agent worked in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub project: Option<String>,
    /// The whole path of that folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cwd: Option<String>,
    /// The folder of the repository, if that folder is in one of its git worktrees.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repository: Option<String>,
    /// The git branch that it was last on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    /// How often the user spoke; absent until that has been counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompts: Option<u64>,
    /// Whether its owner has starred it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starred: bool,
    /// The size of its source.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: Option<u64>,
    /// The transcript that started it, or that it was forked from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: Option<SessionId>,
    /// Whether its parent started it to do some of its work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subagent: bool,
    /// Why it cannot be opened, naming the file and the cause.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
    /// Whether it is in Ringside's store, and so can be deleted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stored: bool,
    /// Whether it is read from the archive, because its files are not on the server's machine. It can then be deleted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub archived: bool,
    /// The machine that an archived one was on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub machine: Option<String>,
    /// Whether it was written in the last minute, or an agent is in a turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub active: bool,
    /// Whether it takes events and prompts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub workspace: bool,
    /// Whose move it is. It is absent if no turn has begun.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<SessionState>,
    /// What that state comes from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Option<Progress>,
    /// Whether it needs the user, works, or has finished lately, and was not marked as read since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attention: bool,
    /// The attached agent that could go on with it. Lists leave this out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub continues_with: Option<String>,
    /// How it is being steered, if it is a log that an attached agent goes on with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub continuation: Option<Continuation>,
}

/// The workspace through which an attached agent goes on with a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Continuation {
    /// It takes the commands, and its stream has the status.
    pub workspace: SessionId,
    /// Whether its last turn has ended without a trace in the log.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_ahead: bool,
}

impl SessionSummary {
    /// The workspace that takes its prompts, if any does.
    pub fn steered_through(&self) -> Option<&SessionId> {
        self.continuation.as_ref().map(|it| &it.workspace).or(self.workspace.then_some(&self.id))
    }

    /// Sets its progress, and the state that follows.
    pub fn set_progress(&mut self, progress: Option<Progress>) {
        (self.state, self.progress) = (progress.as_ref().map(|it| it.step.state()), progress);
    }

    /// The folder of its project, or only its name where no more is known.
    pub fn project_folder(&self) -> Option<&str> {
        self.repository.as_deref().or(self.cwd.as_deref()).or(self.project.as_deref())
    }

    /// The name of its project, which for a worktree is that of the repository.
    pub fn project_name(&self) -> Option<&str> {
        self.repository.as_deref().map(last_name).or(self.project.as_deref())
    }
}

/// The last name in a path, which may be from another system than this one.
pub fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

/// A path from within a folder, if it lies there.
pub fn relative_path<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let within = path.strip_prefix(folder.trim_end_matches(['/', '\\']))?.strip_prefix(['/', '\\']);
    within.filter(|path| !path.is_empty())
}

/// The body of a `PATCH` of a transcript. What is absent stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SessionChange {
    /// The new title.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// Whether it is starred.
    #[serde(default, skip_serializing_if = "is_default")]
    pub starred: Option<bool>,
}
