//! What is known of a session apart from its records.

use ringside_model::{
    about::About,
    facts::{Fact, TitleRank},
};
use serde::{Deserialize, Serialize};

use crate::provider::Provider;

/// What the envelope of a document, a side file or a row of a database says about a session.
///
/// An archive keeps it, so its members keep their names.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Heading {
    /// The id of one of the provider's agents, if it is not the first.
    pub agent: Option<String>,
    /// What that agent calls the session.
    pub native_id: Option<String>,
    /// Its own name.
    pub title: Option<String>,
    /// The folder that the agent worked in.
    pub cwd: Option<String>,
    /// The model, for a session whose usage may not name it.
    pub model: Option<String>,
    /// What others call the session that started it, or that it was forked from.
    pub parent: Option<String>,
    /// Whether it is a subagent's work.
    pub is_subagent: bool,
    /// In milliseconds since the Unix epoch.
    pub started_at: Option<i64>,
}

impl From<&About> for Heading {
    fn from(about: &About) -> Self {
        Self {
            agent: about.agent.map(Into::into),
            native_id: about.native_id.clone(),
            title: about.given_title().map(Into::into),
            cwd: about.cwd.clone(),
            model: about.model.clone(),
            parent: about.parent.clone(),
            is_subagent: about.is_subagent,
            started_at: about.started_at,
        }
    }
}

impl Heading {
    /// The same as facts, of a session that is this provider's.
    pub fn facts(self, provider: &dyn Provider) -> impl Iterator<Item = Fact> + use<> {
        let is_own = |id: &&str| self.agent.as_ref().is_none_or(|own| own == id);
        let facts = [
            provider.agents().iter().map(|agent| agent.id).find(is_own).map(Fact::Agent),
            self.native_id.map(Fact::NativeId),
            self.title.and_then(|title| Fact::title(TitleRank::Generated, &title)),
            self.cwd.map(Fact::Folder),
            self.model.map(Fact::Model),
            self.parent.map(Fact::Parent),
            self.is_subagent.then_some(Fact::Delegated),
            self.started_at.map(Fact::Time),
        ];
        facts.into_iter().flatten()
    }

    /// The same, folded.
    pub fn about(self, provider: &dyn Provider) -> About {
        self.facts(provider).collect()
    }
}
