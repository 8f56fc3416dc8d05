//! The small objects that describe a transcript.

use std::ops::Range;

use ringside_model::{
    error::{Result, bad_request},
    hash::fingerprint,
    rewinds::RowPlace,
    text::{TITLE_BYTES, one_line},
};
use ringside_protocol::{Progress, SessionId, last_name};
use serde::{Deserialize, Serialize};

use crate::lineage::Lineage;

/// Makes a transcript exist. It is written last and never changes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub title: String,
    pub project: Option<String>,
    pub updated_at: i64,
    pub bytes: u64,
    /// The folder of its segments.
    pub batch: String,
    #[serde(flatten)]
    pub body: ManifestBody,
}

/// What the segments hold. A reader refuses a kind that it does not know.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ManifestBody {
    /// Raw rows. Revisions may add more.
    Rows {
        segments: u64,
        #[serde(default)]
        lineage: Option<Box<Lineage>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        undone: Vec<Range<RowPlace>>,
        /// Whether its rows have the edits and usage that its source told of.
        #[serde(default, rename = "keepsFacts")]
        keeps_facts: bool,
    },
    /// A journal of events, which goes on growing.
    Workspace,
}

/// The segments of one batch.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportPart {
    pub batch: String,
    pub segments: u64,
}

/// All that there is to know of an import at one time.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub number: u64,
    pub title: String,
    pub project: Option<String>,
    pub updated_at: i64,
    pub bytes: u64,
    /// `None` if it was imported without a note of its source.
    pub lineage: Option<Lineage>,
    /// An update only adds to these, so every row keeps its key.
    pub parts: Vec<ImportPart>,
    /// The rows that rewinds took back. A segment is written before that can be known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undone: Vec<Range<RowPlace>>,
}

impl Revision {
    pub fn batches(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| &*part.batch)
    }

    /// Differs from that of any other revision, of any import.
    pub fn content_version(&self) -> u64 {
        fingerprint((self.batches().next(), self.number))
    }

    /// What only its content identifies has no later version.
    pub fn can_be_updated(&self) -> bool {
        self.lineage.as_ref().is_none_or(|lineage| lineage.identity().is_some())
    }
}

/// The title that its owner gave a transcript.
#[derive(Serialize, Deserialize)]
pub struct Title {
    pub title: String,
}

pub fn checked_title(title: &str) -> Result<String> {
    if title.trim().is_empty() || title.chars().count() > TITLE_BYTES {
        return Err(bad_request(format!("A title has 1 to {TITLE_BYTES} characters.")));
    }
    Ok(one_line(title, 4 * TITLE_BYTES))
}

/// What the list says of a workspace, so that listing opens none.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    pub updated_at: i64,
    pub first_prompt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
}

/// The folder that a workspace belongs to. It is set once.
#[derive(Clone, Serialize, Deserialize)]
pub struct WorkingFolder {
    /// Its path.
    pub path: String,
    /// Whether the user chose it, so that agents work there wherever Ringside was started.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_chosen: bool,
    /// The log that the workspace goes on with, and that is shown in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<SessionId>,
}

impl WorkingFolder {
    /// A folder that an agent happened to work in.
    pub fn at(path: &str) -> Self {
        Self { path: path.into(), is_chosen: false, continues: None }
    }

    /// The last name in it.
    pub fn name(&self) -> String {
        last_name(&self.path).into()
    }
}
