//! The keys of browsers. They are good from memory at once, and reach the store when it lets them.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use ringside_model::{
    deadline::Deadline,
    error::{Result, store_timeout},
    sync::lock,
};
use ringside_protocol::limits::READ_BUDGET;
use ringside_store::{BrowserKey, BrowserRecord, Owner, Store};
use tokio::time::{sleep, timeout};

use super::limiters::Limiter;
use crate::threads::blocking;

/// How long the local owner waits to hear whether a key has been ended, before it counts as good.
pub const BRIEF_WAIT: Duration = Duration::from_millis(100);
const SAVE_RETRY: Duration = Duration::from_secs(10);
/// How long a server that is stopping waits for keys that are being written.
const LAST_SAVE_WAIT: Duration = Duration::from_secs(1);

pub struct Browsers {
    of_local_owner: Store,
    of_users: Store,
    store_reads: Limiter,
    known: Arc<Mutex<HashMap<BrowserKey, Arc<KnownKey>>>>,
}

/// A key that this server has made, read or ended.
#[derive(Default)]
struct KnownKey {
    /// Its record, until the store has it.
    unsaved: Mutex<Option<BrowserRecord>>,
    is_ended: AtomicBool,
    /// Whether the store is being waited for already, so that no request need do so too.
    is_store_busy: AtomicBool,
    /// Held while the store is asked, so that a store that hangs costs one thread for each key.
    store_access: Arc<tokio::sync::Mutex<()>>,
}

impl KnownKey {
    fn is_accepted(&self, store: &Store, key: &BrowserKey, deadline: Deadline) -> Result<bool> {
        let unsaved = lock(&self.unsaved).clone();
        let is_accepted = match unsaved {
            Some(record) => store.accepts_unsaved_browser(key, &record, deadline)?,
            None => store.accepts_browser(key, deadline)?,
        };
        self.is_ended.fetch_or(!is_accepted, SeqCst);
        Ok(is_accepted)
    }

    /// Does `work` once the store has answered all that was asked about this key before.
    async fn in_turn<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let access = self.store_access.clone().lock_owned().await;
        blocking(move || {
            let outcome = work(&self);
            self.is_store_busy.store(false, SeqCst);
            drop(access);
            outcome
        })
        .await
    }
}

impl Browsers {
    pub fn new(of_local_owner: Store, of_users: Store, store_reads: Limiter) -> Self {
        let browsers = Self { of_local_owner, of_users, store_reads, known: Arc::default() };
        let (store, known) = (browsers.of_local_owner.clone(), browsers.known.clone());
        // Read now, they stay good if the store fails before their browsers come back.
        tokio::task::spawn_blocking(move || {
            for key in store.local_browsers().unwrap_or_default() {
                lock(&known).entry(key).or_default();
            }
        });
        browsers
    }

    fn store(&self, key: &BrowserKey) -> Store {
        if key.owner == Owner::Local { &self.of_local_owner } else { &self.of_users }.clone()
    }

    /// Makes a key for the owner of `token`.
    pub fn sign_in(&self, owner: &Owner, token: &str) -> Result<String> {
        let (key, text) = BrowserKey::generate(owner)?;
        let unsaved = Mutex::new(Some(BrowserRecord::new(owner, token)));
        let known =
            Arc::new(KnownKey { unsaved, is_store_busy: true.into(), ..KnownKey::default() });
        lock(&self.known).insert(key.clone(), known.clone());
        tokio::spawn(keep_saving(self.store(&key), key, known));
        Ok(text)
    }

    pub async fn accepts(&self, key: &BrowserKey) -> Result<bool> {
        let (store, asked) = (self.store(key), key.clone());
        let held = lock(&self.known).get(key).cloned();
        let known = match held {
            Some(known) if known.is_ended.load(SeqCst) => return Ok(false),
            Some(known) if key.owner == Owner::Local => known,
            // A user's transcripts are in the store, so waiting for it costs them nothing.
            held => {
                let check =
                    move |deadline| held.unwrap_or_default().is_accepted(&store, &asked, deadline);
                let is_accepted = self.store_reads.within_budget(check).await?;
                if is_accepted {
                    lock(&self.known).entry(key.clone()).or_default();
                }
                return Ok(is_accepted);
            }
        };
        if !known.is_store_busy.load(SeqCst) {
            let check = move |known: &KnownKey| known.is_accepted(&store, &asked, Deadline::NEVER);
            let mut checking = Box::pin(known.clone().in_turn(check));
            if timeout(BRIEF_WAIT, &mut checking).await.is_err() {
                known.is_store_busy.store(true, SeqCst);
                let known = known.clone();
                tokio::spawn(async move {
                    _ = checking.await;
                    known.is_store_busy.store(false, SeqCst);
                });
            }
        }
        Ok(!known.is_ended.load(SeqCst))
    }

    /// Ends a key on this server at once. The result tells whether the store has forgotten it too.
    pub fn sign_out(&self, key: BrowserKey) -> impl Future<Output = Result<()>> + use<> {
        let (store, known) =
            (self.store(&key), lock(&self.known).entry(key.clone()).or_default().clone());
        known.is_ended.store(true, SeqCst);
        let removing = tokio::spawn(known.in_turn(move |known| {
            let was_saved = lock(&known.unsaved).is_none();
            store.remove_browser(&key).or_else(|error| if was_saved { Err(error) } else { Ok(()) })
        }));
        async {
            let removed = timeout(READ_BUDGET, removing).await.ok().and_then(Result::ok);
            removed.unwrap_or_else(|| Err(store_timeout()))
        }
    }

    /// Gives the writes that are under way a moment to finish.
    pub async fn finish_saving(&self) {
        let known: Vec<_> = lock(&self.known).values().cloned().collect();
        let finished = async {
            for known in known {
                drop(known.store_access.lock().await);
            }
        };
        _ = timeout(LAST_SAVE_WAIT, finished).await;
    }
}

async fn keep_saving(store: Store, key: BrowserKey, known: Arc<KnownKey>) {
    let save = move |known: &KnownKey| {
        let unsaved = lock(&known.unsaved).clone().filter(|_| !known.is_ended.load(SeqCst));
        if let Some(record) = unsaved {
            known.is_ended.fetch_or(!store.save_browser(&key, &record)?, SeqCst);
            *lock(&known.unsaved) = None;
        }
        Ok(())
    };
    if let Err(error) = known.clone().in_turn(save.clone()).await {
        tracing::warn!("A browser's sign-in is not saved, so a restart would end it. {error}");
        while known.clone().in_turn(save.clone()).await.is_err() {
            sleep(SAVE_RETRY).await;
        }
    }
}
