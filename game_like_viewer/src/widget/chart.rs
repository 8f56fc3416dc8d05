//! Stacked bars, among which a click, a drag or the arrow keys choose.

use bevy_egui::egui::Mesh;
use ringside_components::{
    control::{ControlKind, Slider, SliderScope},
    screen::{CssPoint, CssRect},
};
use ringside_typeset::Color;

use super::{Node, Side, faded, stack, to_egui};
use crate::picture::color32;

const WIDEST_BAR: f32 = 40.0;

/// From the bottom up, each part's share of the chart's height, and its colour.
pub type ChartBar = Vec<(f32, Color)>;

/// If one bar is `chosen`, the others are faint.
pub fn bar_chart<'a>(
    name: &'static str,
    label: String,
    bars: Vec<ChartBar>,
    chosen: Option<usize>,
    scope: SliderScope,
) -> Node<'a> {
    stack().rule(Side::Bottom).behind(move |ui, rect| {
        let (count, border) = (bars.len().max(1) as f32, ui.palette().border);
        let pitch = rect.width() / count;
        let width = if pitch < 4.0 { pitch } else { (0.78 * pitch).min(WIDEST_BAR) };
        let mut mesh = Mesh::default();
        let mut add = |left: f32, width: f32, bottom: f32, height: f32, color| {
            let area = CssRect::new(
                CssPoint::new(left, bottom - height),
                CssPoint::new(left + width, bottom),
            );
            mesh.add_colored_rect(to_egui(area), color32(color));
        };
        for share in [0.0, 0.5] {
            add(
                rect.min.x,
                rect.width(),
                rect.min.y + share * rect.height() + 1.0,
                1.0,
                faded(border, 0.6),
            );
        }
        for (index, parts) in bars.iter().enumerate() {
            let (left, mut bottom) =
                (rect.min.x + (index as f32 + 0.5) * pitch - width / 2.0, rect.max.y - 1.0);
            for &(share, color) in parts.iter().filter(|(share, _)| *share > 0.0) {
                let height = (share * (rect.height() - 1.0)).max(1.0);
                add(
                    left,
                    width,
                    bottom,
                    height,
                    if chosen.is_none_or(|it| it == index) { color } else { faded(color, 0.3) },
                );
                bottom -= height;
            }
        }
        ui.shape(mesh);
        let value = chosen.map_or(0.0, |index| index as f32 / (count - 1.0).max(1.0));
        let travel = [rect.min.x + pitch / 2.0, rect.max.x - pitch / 2.0];
        // With no thumb to hold, every press chooses.
        let slider = Slider { scope, horizontal: true, value, travel, thumb: -1.0 };
        ui.control(name.into(), label.into(), rect, ControlKind::Slider(slider));
    })
}
