//! The browsers that have been let in, each known by the hash of its key.

use futures_util::future::try_join;
use object_store::{PutMode, path::Path};
use ringside_model::{deadline::Deadline, error::Result, hash::digest, transcript::now};
use serde::{Deserialize, Serialize};

use crate::{
    backend::{Store, decode, encode},
    owner::{BROWSERS_FOLDER, Owner},
    secret::new_secret,
    users::{User, user_path},
};

const LAST_SIGN_OUT: &str = "v1/sign-out";
/// A key is this, a user's name unless it is the local owner's, `~` and a secret.
const KEY_PREFIX: &str = "browser~";

/// All that the server keeps of a key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BrowserKey {
    /// Whose browser it is.
    pub owner: Owner,
    hash: String,
}

impl BrowserKey {
    /// A new key, and its text for the browser.
    pub fn generate(owner: &Owner) -> Result<(Self, String)> {
        let name = if let Owner::User(name) = owner { name } else { "" };
        let text = format!("{KEY_PREFIX}{name}~{}", new_secret()?);
        Ok((Self { owner: owner.clone(), hash: digest(text.as_bytes(), 64) }, text))
    }

    /// `None` if `text` does not have the form of a key.
    pub fn parse(text: &str) -> Option<Self> {
        let owner = match text.strip_prefix(KEY_PREFIX)?.split_once('~')? {
            ("", _) => Owner::Local,
            (name, _) => user_path(name).ok().map(|_| Owner::User(name.into()))?,
        };
        Some(Self { owner, hash: digest(text.as_bytes(), 64) })
    }

    fn path(&self) -> Path {
        format!("{}/{}.browser", self.owner.browsers_folder(), self.hash).into()
    }
}

/// When a browser was let in, and by what.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BrowserRecord {
    signed_in_at: i64,
    /// A user's key ends with the token that it was made from, even if the name is added again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    token_sha256: Option<String>,
}

impl BrowserRecord {
    /// The record of a browser that `token` has just let in.
    pub fn new(owner: &Owner, token: &str) -> Self {
        let token_sha256 = (*owner != Owner::Local).then(|| digest(token.as_bytes(), 64));
        Self { signed_in_at: now(), token_sha256 }
    }

    fn belongs_to(&self, user: Option<User>) -> bool {
        user.is_some_and(|user| Some(user.token_sha256) == self.token_sha256)
    }
}

#[derive(Serialize, Deserialize)]
struct SignOut {
    at: i64,
}

impl Store {
    /// Keeps a key. False if it has been ended since it was made.
    pub fn save_browser(&self, key: &BrowserKey, record: &BrowserRecord) -> Result<bool> {
        self.put(&key.path(), encode(record), PutMode::Create)?;
        // A sign-out that this write came too late for has left its time.
        let is_good = self.accepts_unsaved_browser(key, record, Deadline::NEVER)?;
        if !is_good {
            self.remove_browser(key)?;
        }
        Ok(is_good)
    }

    /// Whether a key is kept here, and its user still has the token that it was made from.
    pub fn accepts_browser(&self, key: &BrowserKey, deadline: Deadline) -> Result<bool> {
        let Owner::User(name) = &key.owner else {
            return Ok(self.get::<BrowserRecord>(&key.path(), deadline)?.is_some());
        };
        let (own, of_user) = (key.path(), user_path(name)?);
        match self.wait(deadline, try_join(self.fetch(&own), self.fetch(&of_user)))? {
            (Some(record), Some(user)) => {
                Ok(decode::<BrowserRecord>(&record)?.belongs_to(Some(decode(&user)?)))
            }
            _ => Ok(false),
        }
    }

    /// Whether a key that only a server's memory holds has outlived every sign-out and removal.
    pub fn accepts_unsaved_browser(
        &self,
        key: &BrowserKey,
        record: &BrowserRecord,
        deadline: Deadline,
    ) -> Result<bool> {
        let last = self.get::<SignOut>(&LAST_SIGN_OUT.into(), deadline)?;
        // A time in the future comes from a clock that is wrong, and must not lock everyone out.
        if last.is_some_and(|last| (record.signed_in_at..=now()).contains(&last.at)) {
            return Ok(false);
        }
        match &key.owner {
            Owner::Local => Ok(true),
            Owner::User(name) => Ok(record.belongs_to(self.get(&user_path(name)?, deadline)?)),
        }
    }

    /// The keys of the local owner's browsers.
    pub fn local_browsers(&self) -> Result<Vec<BrowserKey>> {
        let (objects, _) = self.list(&Owner::Local.browsers_folder(), Deadline::NEVER)?;
        let hashes =
            objects.iter().filter_map(|it| it.location.filename()?.strip_suffix(".browser"));
        Ok(hashes.map(|hash| BrowserKey { owner: Owner::Local, hash: hash.into() }).collect())
    }

    /// Ends one key.
    pub fn remove_browser(&self, key: &BrowserKey) -> Result<()> {
        self.delete(vec![key.path()])
    }

    /// Ends every key, including those that a running server has yet to save.
    pub fn sign_out_browsers(&self) -> Result<()> {
        let noted =
            self.put(&LAST_SIGN_OUT.into(), encode(SignOut { at: now() }), PutMode::Overwrite);
        // A disk that is too full for the note can still delete.
        self.delete_folder(&BROWSERS_FOLDER.into())?;
        noted.map(drop)
    }
}
