//! What an import's source calls it and its relatives.

use ringside_model::about::About;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lineage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native_id: Option<String>,
    /// Logs also name each other by their files. Such a name links, but identifies nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_subagent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<i64>,
}

/// An agent, and what it calls a transcript.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name(pub String);

impl Lineage {
    pub fn new(about: &About, file: Option<&str>) -> Self {
        let started_at = about.started_at;
        let Some(agent) = about.agent else { return Self { started_at, ..Self::default() } };
        Self {
            agent: Some(agent.into()),
            native_id: about.native_id.clone(),
            file: file.filter(|&file| Some(file) != about.native_id.as_deref()).map(Into::into),
            parent: about.parent.clone(),
            is_subagent: about.is_subagent,
            cwd: about.cwd.clone(),
            model: about.model.clone(),
            branch: about.branch.clone(),
            started_at,
        }
    }

    /// Whether it is a subagent's that only its parent's call leads to.
    pub fn is_called(&self) -> bool {
        let within = self.parent.as_deref().map(|parent| About::subagent_id(parent, ""));
        self.native_id.as_ref().zip(within).is_some_and(|(id, within)| id.starts_with(&within))
    }

    fn name(&self, name: Option<&str>) -> Option<Name> {
        Some(Name(format!("{} {}", self.agent.as_ref()?, name?)))
    }

    /// The name that every version of the source has.
    pub fn identity(&self) -> Option<Name> {
        self.name(self.native_id.as_deref())
    }

    pub fn file(&self) -> Option<Name> {
        self.name(self.file.as_deref())
    }

    pub fn parent(&self) -> Option<Name> {
        self.name(self.parent.as_deref())
    }

    /// The names that a call's subagent may have, the surest first. Its own id is unique only within
    /// its session, but a resumed session has calls from earlier ones.
    pub fn subagent(&self, called: &str) -> Vec<Name> {
        let own = self.native_id.as_ref().or(self.file.as_ref());
        let session = if self.is_subagent { self.parent.as_ref() } else { own };
        let within = session.map(|session| About::subagent_id(session, called));
        [within.as_deref(), Some(called)].into_iter().filter_map(|it| self.name(it)).collect()
    }
}
