//! The list of transcripts beside the open one.

use std::collections::HashMap;

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{SessionId, SessionList, SessionSummary};

use crate::{
    paged::{Batch, Listed, Paged},
    scroll::ScrollKey,
};

/// The list, newest first, as far as the reader has scrolled it.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct TranscriptList {
    /// The text of its filter.
    pub filter: String,
    /// Its entries.
    #[deref]
    pub entries: Paged<SessionSummary, FirstScreen>,
}

impl TranscriptList {
    /// The name of its place in [`Scrolls`](crate::scroll::Scrolls).
    pub const SCROLL: ScrollKey = ScrollKey("entries");
}

/// What the server wants shown when the address names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FirstScreen {
    /// The first transcript of the list.
    #[default]
    Newest,
    /// Home.
    Home,
}

impl From<SessionList> for Batch<SessionSummary, FirstScreen> {
    fn from(SessionList { sessions, cursor, home }: SessionList) -> Self {
        let about = if home { FirstScreen::Home } else { FirstScreen::Newest };
        Self { items: sessions, cursor, about }
    }
}

impl Listed for SessionSummary {
    type Key = SessionId;

    fn key(&self) -> SessionId {
        self.id.clone()
    }

    fn inherit(new: &mut [Self], old: &[Self]) {
        keep_counts(new.iter_mut(), old.iter());
    }
}

/// A log that has grown is counted again a moment later. Meanwhile its count should not blink.
pub(crate) fn keep_counts<'a>(
    new: impl Iterator<Item = &'a mut SessionSummary>,
    old: impl Iterator<Item = &'a SessionSummary>,
) {
    let counts: HashMap<_, _> = old.filter_map(|it| Some((&it.id, it.prompts?))).collect();
    for summary in new.filter(|summary| summary.prompts.is_none()) {
        summary.prompts = counts.get(&summary.id).copied();
    }
}
