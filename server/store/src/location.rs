//! Opening the store that `--data` names.

use std::{env, path::PathBuf, sync::Arc, time::Duration};

use object_store::{
    BackoffConfig, RetryConfig, aws::AmazonS3Builder, local::LocalFileSystem, memory::InMemory,
    path::Path, prefix::PrefixStore,
};
use ringside_model::{
    deadline::Deadline,
    error::{Result, unavailable},
    text::printable,
};

use crate::{backend::Store, folder::Folder};

/// A request that has failed for this long is given up, so that whoever waits for it is told.
const RETRY_TIME: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

impl Store {
    /// A folder, which need not exist yet, or `s3://BUCKET/PREFIX`. With neither, memory.
    pub fn open(location: Option<&std::path::Path>) -> Result<Self> {
        let Some(location) = location else {
            return Ok(Self::new(Arc::new(InMemory::new()), None));
        };
        let opened = match location.to_str().and_then(|it| it.split_once("://")) {
            Some(("s3", address)) => Self::in_bucket(address),
            Some(_) => Err("only folders and s3:// addresses work".into()),
            None => Self::in_folder(location),
        };
        let name = |store: &Self| {
            let real = store.0.folder.as_ref().map_or(location, |folder| &folder.path);
            store.0.location.get_or_init(|| real.display().to_string());
        };
        opened.inspect(name).map_err(|cause| {
            let (location, cause) = (location.display(), cause.to_string());
            let cause = cause.trim_end_matches('.');
            unavailable(printable(&format!("The store at {location} cannot be used: {cause}.")))
        })
    }

    /// The real path of its folder, or the address of its bucket.
    pub fn location(&self) -> &str {
        self.0.location.get().map_or("", String::as_str)
    }

    /// A store over any backend. With `on_disk`, that backend keeps its objects in this folder.
    pub fn over(objects: Arc<dyn object_store::ObjectStore>, on_disk: Option<PathBuf>) -> Self {
        Self::new(objects, on_disk.map(Folder::new))
    }

    fn in_folder(folder: &std::path::Path) -> Result<Self, Box<dyn std::error::Error>> {
        let folder = resolve(std::path::absolute(folder)?);
        if folder.is_file() {
            return Err("it is a file".into());
        }
        // The folder need not exist yet, and on Windows deleting fails unless the root names a drive.
        let root = folder.ancestors().last().unwrap_or(&folder);
        let files = LocalFileSystem::new_with_prefix(root)?;
        let depth = Path::from_absolute_path(root)?.parts().count();
        let prefix: Path = Path::from_absolute_path(&folder)?.parts().skip(depth).collect();
        let objects = PrefixStore::new(files.with_fsync(true).with_automatic_cleanup(true), prefix);
        Ok(Self::new(Arc::new(objects), Some(Folder::new(folder))))
    }

    fn in_bucket(address: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
        let (bucket, prefix) = (bucket(name)?, Path::parse(prefix)?);
        let client = |retry| {
            let client = bucket.clone().with_retry(retry).build();
            client.map(|client| Arc::new(PrefixStore::new(client, prefix.clone())))
        };
        let once = client(RetryConfig { max_retries: 0, ..RetryConfig::default() })?;
        let backoff = BackoffConfig { max_backoff: LONGEST_PAUSE, ..BackoffConfig::default() };
        let retry = RetryConfig { backoff, retry_timeout: RETRY_TIME, ..RetryConfig::default() };
        let store = Self::with_retries(once, client(retry)?, None);
        // A wrong key or address should stop the start, not the first reader. One 503 should not.
        let (root, deadline) = (Path::from("v1"), Deadline::start());
        store.list(&root, deadline).map(drop).or_else(|first| {
            let again = store.0.retrying.list_with_delimiter(Some(&root));
            store.wait(deadline, again).map(drop).map_err(|_| first)
        })?;
        Ok(store)
    }
}

/// The real path of a folder whose last parts may not exist.
fn resolve(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent.into()).join(name),
        _ => path,
    })
}

fn bucket(name: &str) -> Result<AmazonS3Builder, Box<dyn std::error::Error>> {
    let setting =
        |names: &[&str]| names.iter().find_map(|it| env::var(it).ok().filter(|it| !it.is_empty()));
    // Without keys, the client would go looking for them at a cloud's metadata address.
    let keys = setting(&["AWS_ACCESS_KEY_ID"]).zip(setting(&["AWS_SECRET_ACCESS_KEY"]));
    let (key, secret) = keys.ok_or("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")?;
    let mut builder = AmazonS3Builder::new()
        .with_bucket_name(name)
        .with_access_key_id(key)
        .with_secret_access_key(secret);
    if let Some(token) = setting(&["AWS_SESSION_TOKEN"]) {
        builder = builder.with_token(token);
    }
    if let Some(region) = setting(&["AWS_REGION", "AWS_DEFAULT_REGION"]) {
        builder = builder.with_region(region);
    }
    if let Some(endpoint) = setting(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"]) {
        if !reqwest::Url::parse(&endpoint).is_ok_and(|url| url.has_host()) {
            return Err("AWS_ENDPOINT_URL must be an http:// or https:// address".into());
        }
        builder = builder.with_allow_http(endpoint.starts_with("http://")).with_endpoint(endpoint);
    }
    #[allow(
        deprecated,
        reason = "the other provider needs a long C build; ring lacks only post-quantum keys"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if a provider is installed already.
    _ = provider.install_default();
    Ok(builder)
}
