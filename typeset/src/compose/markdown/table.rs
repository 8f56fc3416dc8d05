//! Collecting a table's cells.

use std::sync::Arc;

use pulldown_cmark::Alignment;

use crate::{
    Spot,
    block::{Column, Content, Table, TableRow},
    compose::Composition,
    limits::{MARKDOWN_BLOCKS, TABLE_COLUMNS, TABLE_ROW_BYTES},
    text::{Align, Text},
};

pub struct TableBuilder {
    columns: Vec<Column>,
    rows: Vec<(Spot, Vec<Text>)>,
}

impl TableBuilder {
    /// `None` if the table is past a limit.
    pub fn new(alignments: &[Alignment], source: &str) -> Option<Self> {
        let row_fits =
            |(index, row): (usize, &str)| index < MARKDOWN_BLOCKS && row.len() <= TABLE_ROW_BYTES;
        let column = |alignment: &Alignment| {
            let align = match alignment {
                Alignment::None | Alignment::Left => Align::Left,
                Alignment::Center => Align::Center,
                Alignment::Right => Align::Right,
            };
            Column { align, ems: 0.0..0.0 }
        };
        (alignments.len() <= TABLE_COLUMNS && source.lines().enumerate().all(row_fits))
            .then(|| Self { columns: alignments.iter().map(column).collect(), rows: Vec::new() })
    }

    pub fn row(&mut self, start: Spot) {
        self.rows.push((start, Vec::new()));
    }

    pub fn cell(&mut self, text: Text) {
        let Some((_, cells)) = self.rows.last_mut() else { return };
        if let Some(Column { ems, .. }) = self.columns.get_mut(cells.len()) {
            let (word, whole) = text.nominal_widths();
            *ems = ems.start.max(word)..ems.end.max(whole);
            cells.push(text);
        }
    }

    pub fn finish(self, out: &mut Composition) {
        let Some(&(start, _)) = self.rows.first() else { return };
        let table = Arc::new(Table { start, columns: self.columns });
        for (index, (start, mut cells)) in self.rows.into_iter().enumerate() {
            // The parser pads short rows, which could multiply a small source.
            cells.truncate(
                cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
            );
            cells.shrink_to_fit();
            let row = TableRow { table: table.clone(), cells, is_head: index == 0 };
            out.push(start, Content::TableRow(row));
        }
    }
}
