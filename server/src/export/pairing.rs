//! Putting each result straight after its call.

use std::{io, mem};

use ringside_model::{
    calls::{Calls, Showing},
    entry::{Entry, Kind},
};

/// How many objects with rows a call waits for its result.
const OBJECTS_AHEAD: usize = 4;

#[derive(Default)]
pub struct Pairing {
    /// The rows from the first call that waits on, and for each the number of its object.
    held: Vec<Entry>,
    objects: Vec<usize>,
    count: usize,
}

/// A row in its turn to be written.
#[derive(Clone, Copy)]
pub struct PairedRow<'a> {
    pub entry: &'a Entry,
    pub showing: Showing,
    /// A call's result, or a result's call.
    pub partner: Option<&'a Entry>,
    /// A result goes by its call.
    pub is_undone: bool,
}

impl Pairing {
    /// Takes the rows of the next object.
    pub fn add(
        &mut self,
        rows: Vec<Entry>,
        write: impl FnMut(PairedRow) -> io::Result<()>,
    ) -> io::Result<()> {
        self.count += usize::from(!rows.is_empty());
        self.held.extend(rows);
        self.objects.resize(self.held.len(), self.count);
        self.write_held(OBJECTS_AHEAD, write)
    }

    pub fn finish(mut self, write: impl FnMut(PairedRow) -> io::Result<()>) -> io::Result<()> {
        self.write_held(0, write)
    }

    /// Writes up to the first call that has waited for fewer objects than `patience`.
    fn write_held(
        &mut self,
        patience: usize,
        mut write: impl FnMut(PairedRow) -> io::Result<()>,
    ) -> io::Result<()> {
        let held = mem::take(&mut self.held);
        let (calls, mut is_written) = (Calls::new(&held), vec![false; held.len()]);
        for (row, entry) in held.iter().enumerate() {
            let is_call = matches!(entry.kind, Kind::Call(_));
            let result = calls.partner(row).filter(|_| is_call);
            if is_call && result.is_none() && self.count - self.objects[row] < patience {
                break;
            }
            for row in [row].into_iter().chain(result) {
                if !mem::replace(&mut is_written[row], true) {
                    let partner = calls.partner(row).map(|it| &held[it]);
                    write(PairedRow {
                        entry: &held[row],
                        showing: calls.showing(row),
                        partner,
                        is_undone: entry.undone,
                    })?;
                }
            }
        }
        let rest = held.into_iter().zip(mem::take(&mut self.objects)).zip(is_written);
        (self.held, self.objects) = rest.filter_map(|(row, done)| (!done).then_some(row)).unzip();
        Ok(())
    }
}
