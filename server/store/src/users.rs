//! Users, and the tokens that stand for them.

use object_store::{PutMode, path::Path};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, not_found},
    hash::digest,
};

use crate::{
    backend::{Store, encode},
    owner::Owner,
    secret::new_secret,
};

const FOLDER: &str = "v1/users";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    /// A token is too random to guess, so a fast hash is enough.
    pub token_sha256: String,
}

pub fn user_path(name: &str) -> Result<Path> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    if name.is_empty() || name.len() > 32 || !name.chars().all(is_allowed) {
        return Err(bad_request("A user's name is 1 to 32 of a-z, 0-9, - and _."));
    }
    Ok(format!("{FOLDER}/{name}.user").into())
}

impl Store {
    /// Returns the user's token, which is not kept.
    pub fn add_user(&self, name: &str) -> Result<String> {
        let token = format!("{name}.{}", new_secret()?);
        let user = User { token_sha256: digest(token.as_bytes(), 64) };
        if self.put(&user_path(name)?, encode(user), PutMode::Create)? {
            Ok(token)
        } else {
            Err(bad_request(format!("There is already a user {name}.")))
        }
    }

    /// The users' names, in order.
    pub fn users(&self) -> Result<Vec<String>> {
        let (objects, _) = self.list(&FOLDER.into(), Deadline::NEVER)?;
        let names =
            objects.iter().filter_map(|meta| meta.location.filename()?.strip_suffix(".user"));
        let mut names: Vec<String> = names.map(Into::into).collect();
        names.sort();
        Ok(names)
    }

    /// The user with this name, or with none the local owner.
    pub fn owner(&self, name: Option<&str>) -> Result<Owner> {
        let Some(name) = name else { return Ok(Owner::Local) };
        let user = self.get::<User>(&user_path(name)?, Deadline::NEVER)?;
        user.map(|_| Owner::User(name.into()))
            .ok_or_else(|| not_found(format!("There is no user {name}.")))
    }

    /// Ends the user's token and their browsers' keys. Their transcripts stay, for when the name is
    /// added again.
    pub fn remove_user(&self, name: &str) -> Result<()> {
        self.owner(Some(name))?;
        self.delete(vec![user_path(name)?])?;
        self.delete_folder(&Owner::User(name.into()).browsers_folder())
    }

    /// Reads the store each time, so that a removed user is out at once on every server.
    pub fn authenticate(&self, token: &str, deadline: Deadline) -> Result<Option<Owner>> {
        let name = token.split_once('.').map_or("", |(name, _)| name);
        let Ok(path) = user_path(name) else { return Ok(None) };
        let hash = digest(token.as_bytes(), 64);
        let matches = |user: &User| user.token_sha256.as_bytes().ct_eq(hash.as_bytes()).into();
        Ok(self.get(&path, deadline)?.filter(matches).map(|_| Owner::User(name.into())))
    }
}
