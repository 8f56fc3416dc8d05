//! Noticing that an owner's list has changed, by looking again and again while someone watches.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ringside_model::{deadline::Deadline, error::Result};
use ringside_sources::catalog::Urgency;
use ringside_store::Owner;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    library::{Library, OwnLibrary},
    registry::Registry,
    threads::blocking,
};

const POLL: Duration = Duration::from_secs(1);
/// A list that keeps changing is made ever less often, down to once in so many polls.
const MOST_POLLS: u32 = 4;
/// In between, the files alone are looked at, for a session that has changed its state.
const GLANCE: Duration = Duration::from_millis(200);
/// A list that is slow to make is made less often, so that it takes at most this share of the time.
const DUTY: u32 = 20;
/// A store that hangs must not keep a file's stream from opening.
const FIRST_LISTING_WAIT: Duration = Duration::from_secs(1);

/// Differs once a reader could notice a change, with whether the store can be listed.
type ListState = (u64, bool);
type Latest = watch::Sender<Option<ListState>>;

#[derive(Default)]
pub struct ListWatchers(Registry<Owner, Latest>);

/// The list is watched for as long as this is kept.
pub struct ListWatch {
    changes: watch::Receiver<Option<ListState>>,
    _in_use: Arc<Latest>,
}

impl ListWatch {
    pub async fn changed(&mut self) -> bool {
        self.changes.changed().await.is_ok()
    }
}

impl ListWatchers {
    pub async fn watch(&self, library: &Arc<Library>, owner: &Owner) -> Result<ListWatch> {
        let latest = self.0.get_or_make(owner, || {
            let latest = Arc::new(Latest::new(None));
            tokio::spawn(keep_listing(
                self.0.clone(),
                library.clone(),
                owner.clone(),
                latest.clone(),
            ));
            Ok(latest)
        })?;
        let mut changes = latest.subscribe();
        // A first listing that comes later counts as a change, so none is missed.
        _ = timeout(FIRST_LISTING_WAIT, changes.wait_for(Option::is_some)).await;
        Ok(ListWatch { changes, _in_use: latest })
    }
}

fn listing(own: &OwnLibrary) -> ListState {
    let has_store = own.refresh_stored(Deadline::start()).is_ok();
    own.refresh_files(Urgency::Followed);
    own.refresh_reports();
    (own.history().state(&own.sessions()), has_store)
}

fn attention(own: &OwnLibrary) -> u64 {
    own.refresh_files(Urgency::Followed);
    own.refresh_reports();
    own.history().attention_state(&own.sessions())
}

/// Does `look` off the runtime's threads.
async fn looked_at<T: Send + 'static>(own: &OwnLibrary, look: fn(&OwnLibrary) -> T) -> Option<T> {
    let own = own.clone();
    blocking(move || Ok(look(&own))).await.ok()
}

async fn keep_listing(
    registry: Registry<Owner, Latest>,
    library: Arc<Library>,
    owner: Owner,
    latest: Arc<Latest>,
) {
    let (own, mut due, mut states) = (library.of(&owner), Instant::now(), None);
    let mut changes_in_a_row = 0;
    loop {
        let began = Instant::now();
        let states_before = std::mem::replace(&mut states, looked_at(&own, attention).await);
        // At the start, the readers have yet to ask for the list.
        let has_new_state = states_before.is_some() && states != states_before;
        if began >= due || has_new_state {
            let has_changed = looked_at(&own, listing).await.is_some_and(|now| {
                latest.send_if_modified(|before| before.replace(now) != *before || has_new_state)
            });
            // An agent at work changes the list all the time, and each change has every reader ask.
            changes_in_a_row = if has_changed { MOST_POLLS.min(changes_in_a_row + 1) } else { 1 };
            due =
                Instant::now() + (began.elapsed() * DUTY).clamp(changes_in_a_row * POLL, 10 * POLL);
        }
        sleep(GLANCE).await;
        if registry.retire(&owner, &latest) {
            return;
        }
    }
}
