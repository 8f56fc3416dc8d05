//! The raw records of a row, for the dialog that shows them.

use std::{ops::Range, sync::Arc};

use bevy::prelude::Resource;
use ringside_protocol::Records;

use crate::{fetch::Pending, scroll::ScrollKey};

/// A longer line is shown as several, so that only those on screen are laid out.
const LINE_BYTES: usize = 1000;

/// Empty while the dialog is closed.
#[derive(Resource, Default)]
pub struct ShownRecords {
    /// The request for them.
    pub awaited: Option<Pending<Records>>,
    /// All of them.
    pub text: Arc<str>,
    /// The parts of that to show one under another.
    pub lines: Vec<Range<usize>>,
    /// What the reader should know about them.
    pub remark: Option<String>,
}

impl ShownRecords {
    /// The list of lines.
    pub const SCROLL: ScrollKey = ScrollKey("records");

    /// Ready to be shown.
    pub fn new(Records { text, is_cut, is_original }: Records) -> Self {
        let (mut lines, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let most = &text[start..text.floor_char_boundary(start + LINE_BYTES)];
            let (length, ending) = most.find('\n').map_or((most.len(), 0), |length| (length, 1));
            lines.push(start..start + length);
            start += length + ending;
        }
        let remark = match (is_original, is_cut) {
            (false, _) => {
                Some("The agent's own record was not kept. This is how Ringside holds the row.")
            }
            (true, true) => Some("It is too long to show, so this is only its start."),
            (true, false) => None,
        };
        Self { awaited: None, text: text.into(), lines, remark: remark.map(Into::into) }
    }
}
