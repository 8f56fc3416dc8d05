//! Digesting and archiving transcripts while nobody waits.

use std::{
    collections::HashSet,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use ringside_sources::{catalog::Urgency, disk::make_private_folder};
use ringside_store::Owner;
use tokio::time::sleep;

use super::Library;
use crate::threads::blocking;

/// Between looks for something new. The first leaves the start to the first page.
const PAUSE: Duration = Duration::from_millis(500);

/// Runs for as long as the library is in use. Without a folder for the caches it does nothing.
pub async fn keep_digesting(library: Weak<Library>) {
    let Some(folder) = library.upgrade().and_then(|it| it.cache.clone()) else { return };
    sleep(PAUSE).await;
    let scratch = folder.join("watching");
    if let (Some(library), Ok(())) = (library.upgrade(), make_private_folder(&scratch)) {
        library.catalog.watch_from(&scratch);
    }
    let mut swept = HashSet::new();
    while let Some(library) = library.upgrade() {
        let has_more;
        (has_more, swept) = blocking(move || Ok((digest_round(&library, &mut swept), swept)))
            .await
            .unwrap_or_default();
        if !has_more {
            sleep(PAUSE).await;
        }
    }
}

/// Likewise. It looks soon after the start, whenever the owner's choice changes, and once a minute.
pub async fn keep_archiving(library: Weak<Library>) {
    let (mut due, mut last_choice) = (Instant::now() + 10 * PAUSE, None);
    loop {
        sleep(PAUSE).await;
        let Some(own) = library.upgrade().map(|it| it.of(&Owner::Local)) else { return };
        let choice = own.archive().choice;
        if std::mem::replace(&mut last_choice, choice) != choice || Instant::now() >= due {
            let began = Instant::now();
            if let Err(error) = blocking(move || own.maintain_archive()).await {
                tracing::warn!("The archive was not brought up to date. {error}");
            }
            due = Instant::now() + Duration::from_mins(1).max(20 * began.elapsed());
        }
    }
}

/// Gives each owner a turn, and tells whether there may be more to read.
pub fn digest_round(library: &Arc<Library>, swept: &mut HashSet<Owner>) -> bool {
    library.of(&Owner::Local).refresh_files(Urgency::Idle);
    let mut has_more = false;
    for own in library.in_use() {
        let sessions = own.sessions_in_background();
        if own.history().catch_up(&sessions) {
            has_more = true;
        } else if own.knows_store() && swept.insert(own.owner.clone()) {
            own.history().sweep_cache(&sessions);
        }
    }
    has_more
}
