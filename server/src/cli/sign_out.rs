//! Where browsers' keys are kept, and ending them all.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use ringside_model::hash::digest;
use ringside_store::Store;

use super::{CliResult, folders::default_store};

/// A key of whoever starts the server opens their files and agents, so it must not be kept in a
/// bucket, where it would be good on everyone's server. This is the folder for it instead.
pub fn own_data(data: &Path) -> CliResult<Option<PathBuf>> {
    let Some(bucket) = data.to_str().and_then(|it| it.strip_prefix("s3://")) else {
        return Ok(None);
    };
    let home = default_store().ok_or("There is no home folder to keep sign-ins in. Set HOME.")?;
    Ok(Some(home.join("buckets").join(digest(bucket.trim_end_matches('/').as_bytes(), 16))))
}

pub fn sign_out(data: &Path) -> CliResult {
    // A misspelt folder would become a new store, while the real one's browsers stayed in.
    if own_data(data)?.is_none() && !data.join("v1").is_dir() {
        return Err(
            format!("There is no store at {}, so nobody was signed out.", data.display()).into()
        );
    }
    // Either is signed out though the other fails.
    let own = own_data(data)?.map(|folder| Store::open(Some(&folder))?.sign_out_browsers());
    Store::open(Some(data))?.sign_out_browsers()?;
    own.transpose()?;
    Ok(writeln!(io::stdout(), "Every browser is signed out.")?)
}
