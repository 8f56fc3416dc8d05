//! Table rows. Columns are sized from nominal widths, so each row can be set by itself.

use std::ops::Range;

use super::{Drawing, Overflow, Shape};
use crate::{
    Point, Typesetter,
    block::{Column, TableRow},
    geometry::{CssLength, Scale, rect},
    text::{self, Flow, Metrics},
    theme::Ink,
};

const PADDING: CssLength = 10.0;
/// A longer word is broken, so that one address cannot push the table off the screen.
const LONGEST_WORD_EMS: f32 = 18.0;
/// A column of sentences gets at least this much before the table starts to scroll.
const READABLE_EMS: f32 = 5.5;

pub fn draw(t: &mut Typesetter, row: &TableRow, xs: Range<i32>, drawing: &mut Drawing) -> i32 {
    let scale = t.scale();
    let (padding, air) = (scale.px(PADDING), scale.px(7.0));
    let widths = column_widths(&row.table.columns, xs.end - xs.start, scale);
    let (mut x, mut bottom) = (xs.start, air + scale.px(Metrics::SMALL.leading));
    for ((cell, column), width) in row.cells.iter().zip(&row.table.columns).zip(&widths) {
        let flow = Flow::new(Point::new(x + padding, air), width - 2 * padding, Metrics::SMALL);
        bottom = bottom.max(text::set(t, cell, Flow { align: column.align, ..flow }, drawing).y);
        x += width;
    }
    let whole = rect(xs.start, 0, widths.iter().sum(), bottom + air + scale.hairline());
    let rule = rect(xs.start, bottom + air, whole.width(), scale.hairline());
    drawing.add(rule, Ink::Border, Shape::Fill);
    if row.is_head {
        drawing.add(whole, Ink::Chip, Shape::Fill);
        drawing.figures.rotate_right(1);
    }
    let excess = whole.max.x - xs.end;
    if excess > 0 {
        drawing.overflow = Some(Overflow { owner: row.table.start, window: xs, excess });
    }
    whole.height()
}

/// Each column gets its least width, and a share of the rest by how much more it could use.
fn column_widths(columns: &[Column], room: i32, scale: Scale) -> Vec<i32> {
    let px = |ems: f32| scale.px(ems * Metrics::SMALL.size + 2.0) + 2 * scale.px(PADDING);
    let limits = columns.iter().map(|Column { ems, .. }| {
        (px(ems.start.clamp(READABLE_EMS, LONGEST_WORD_EMS).min(ems.end)), px(ems.end))
    });
    let (least, most) = limits.clone().fold((0, 0), |sum, (a, b)| (sum.0 + a, sum.1 + b));
    let share = ((room - least) as f32 / (most - least).max(1) as f32).clamp(0.0, 1.0);
    limits.map(|(least, most)| least + ((most - least) as f32 * share) as i32).collect()
}
