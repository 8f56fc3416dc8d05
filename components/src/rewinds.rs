//! The rows that rewinds took back, and which of them are unfolded.

use std::collections::{HashSet, VecDeque};

use bevy::prelude::Resource;
use ringside_protocol::RowSpan;
use ringside_typeset::Standing;

use crate::{page::HeldRow, row::SourceKey};

/// Undone rows that follow each other fold as one, under a line in the first.
#[derive(Resource, Default)]
pub struct UndoneRows {
    /// What the stream has told of. Pages that were read before lack these marks.
    pub spans: Vec<RowSpan>,
    /// A run is open if any of its rows is here, so it stays open as the window moves.
    pub opened: HashSet<SourceKey>,
    /// One for each row of the viewed window.
    standings: Vec<Standing>,
}

impl UndoneRows {
    /// Whether a rewind took a row back.
    pub fn has(&self, held: &HeldRow) -> bool {
        let holds = |span: &RowSpan| {
            (span.start..span.end).contains(&held.key.raw_start)
                && span.object_id == held.key.object_id
        };
        held.row.undone || self.spans.iter().any(holds)
    }

    /// How the row at an index of the viewed window stands.
    pub fn standing(&self, index: usize) -> Standing {
        self.standings.get(index).copied().unwrap_or_default()
    }

    /// Opens or closes the run that starts with this row.
    pub fn toggle(&mut self, head: &SourceKey, rows: &VecDeque<HeldRow>) {
        if self.opened.insert(head.clone()) {
            return;
        }
        let run =
            rows.iter().skip_while(|held| held.key != *head).take_while(|held| self.has(held));
        for held in run.collect::<Vec<_>>() {
            self.opened.remove(&held.key);
        }
    }

    /// Works out the standing of each row of the viewed window.
    pub fn arrange(&mut self, rows: &VecDeque<HeldRow>) {
        let was_open = std::mem::take(&mut self.opened);
        self.standings.clear();
        while let Some(first) = rows.get(self.standings.len()) {
            if !self.has(first) {
                self.standings.push(Standing::Stands);
                continue;
            }
            let run = rows.range(self.standings.len()..).take_while(|held| self.has(held));
            let run: Vec<_> = run.map(|held| &held.key).collect();
            let is_open = run.iter().any(|key| was_open.contains(key));
            self.standings.push(Standing::HeadsUndone { is_open });
            self.standings.extend(run[1..].iter().map(|_| Standing::Undone { is_open }));
            self.opened.extend(run.into_iter().filter(|_| is_open).cloned());
        }
    }
}
