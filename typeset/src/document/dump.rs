//! The measured layout as text, for snapshots.

use super::Document;
use crate::{
    block::Content,
    layout::{Figure, Hotspot, Shape},
};

impl Document {
    /// One line for each line of text, icon, image and control: its y, x, kind and words.
    pub fn dump(&self) -> String {
        let mut dump = format!("{:?}, {} high\n", self.row.role, self.height);
        for placed in self.placed_in(0..self.height) {
            let kind = match &self.composition.blocks[placed.index].content {
                Content::Prose(_) => "text",
                Content::TableRow(_) => "cell",
                Content::Bar(_) | Content::Picture(_) => "bar",
                Content::Rule => "rule",
            };
            let drawing = placed.drawing;
            let lines = drawing.lines.iter().map(|line| {
                (
                    line.bounds.min,
                    if line.selectable { kind } else { "label" },
                    line.text.to_string(),
                )
            });
            let figures =
                drawing.figures.iter().filter_map(|Figure { area, shape, .. }| match shape {
                    Shape::Icon(icon) => Some((area.min, "icon", format!("{icon:?}"))),
                    Shape::Image(..) => Some((area.min, "image", format!("{:?}", area.size()))),
                    _ => (kind == "rule").then(|| (area.min, kind, String::new())),
                });
            let hotspots = drawing.hotspots.iter();
            let hotspots =
                hotspots.map(|Hotspot { area, name, .. }| (area.min, "target", name.to_string()));
            for (at, kind, words) in figures.chain(lines).chain(hotspots) {
                let at = at + placed.offset;
                dump += format!("{:>5} {:>4} {kind:<6} {words}", at.y, at.x).trim_end();
                dump.push('\n');
            }
        }
        dump
    }
}
