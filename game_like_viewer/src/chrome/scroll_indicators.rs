//! What moves with every scroll: thumbs, the position in words, and what lies beyond the rows.
//!
//! These are painted as quads among the rows, so that scrolling needs no egui pass and no allocation.

use std::fmt::{Display, Write};

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    control::{Control, ControlKind, Controls, Slider, SliderScope},
    direction::Direction::{self, Earlier, Newer},
    embedding::Features,
    gesture::{Gesture, PointerState},
    layout::{Layout, Progress, ScrollProgress},
    live::Live,
    navigation::Navigation,
    replay::Replay,
    ring::Ring,
    row::{Press, RowScene},
    screen::{CssPoint, CssRect, Screen, Viewport},
};
use ringside_systems::AddToPhase;
use ringside_typeset::{Brush, Color, Point};

use super::{
    bottom_bar::PositionRoom,
    regions::{FOOT_ROOM, Regions},
    tracks::{INSET, RAIL, RAIL_INSET, SCROLLBAR},
    words,
};
use crate::{
    strips::CutStrips,
    widget::{ChromeStage, Hovered, SMALL, TARGET, faded},
};

/// Sizes the thumb. The true number changes with every line scrolled, and would make it pulse.
const ROWS_PER_SCREEN: f32 = 12.0;
const KNOB: f32 = 10.0;

pub(super) fn plugin(app: &mut App) {
    app.add_to_phase(ChromeStage::Quads, paint);
}

fn paint(
    mut controls: ResMut<Controls>,
    mut painter: QuadPainter,
    edges: Edges,
    scroll_progress: Res<ScrollProgress>,
    pointer_state: Res<PointerState>,
    replay: Res<Replay>,
    hovered: Res<Hovered>,
    live: Res<Live>,
    room: Res<PositionRoom>,
) {
    edges.paint(&mut painter);
    if let Some(progress) = scroll_progress.0.as_ref().filter(|_| !live.is_down) {
        painter.position(progress, room.0);
    }

    // The rail comes last, because its tip lies over the scrollbar.
    for Control { name, rect, kind, .. } in controls.iter_mut().rev() {
        let ControlKind::Slider(slider) = kind else { continue };
        match (&**name, &scroll_progress.0, &replay.0) {
            (SCROLLBAR, Some(progress), _) => set_thumb(slider, *rect, progress),
            (RAIL, Some(Progress { in_transcript: Some(share), .. }), _) => {
                set_knob(slider, *rect, *share);
            }
            (_, _, Some(replay)) => set_knob(slider, *rect, replay.progress.fraction as f32),
            _ => continue,
        }
        let is_active = follow_pointer(slider, &pointer_state) || hovered.is(name);
        match scroll_progress.0.as_ref().filter(|_| name == SCROLLBAR) {
            Some(progress) => painter.scrollbar(slider, *rect, progress, is_active),
            None => painter.rail(slider, *rect, is_active),
        }
    }
}

fn set_thumb(slider: &mut Slider, rect: CssRect, progress: &Progress) {
    let total_rows = progress.object.total_rows;
    let shown = ROWS_PER_SCREEN / total_rows.max(1) as f32;
    slider.scope = SliderScope::Object(progress.object.id.clone(), total_rows);
    slider.value = progress.in_object;
    slider.thumb = (shown * rect.height()).min(rect.height() * 0.8).max(TARGET);
    slider.travel = [rect.min.y + slider.thumb / 2.0, rect.max.y - slider.thumb / 2.0];
}

fn set_knob(slider: &mut Slider, rect: CssRect, share: f32) {
    let line = rect.inflate(-KNOB / 2.0, -KNOB / 2.0);
    (slider.value, slider.thumb) = (share, KNOB);
    slider.travel = [slider.along(line.min), slider.along(line.max)];
}

/// While a slider is dragged, it stays as the pointer holds it, whatever the rows do meanwhile.
fn follow_pointer(slider: &mut Slider, pointer_state: &PointerState) -> bool {
    let kind = |slider: &Slider| std::mem::discriminant(&slider.scope);
    match &pointer_state.gesture {
        Gesture::Sliding(held, _) if kind(held) == kind(slider) => {
            slider.clone_from(held);
            true
        }
        _ => false,
    }
}

fn around(centre: CssPoint, width: f32, height: f32) -> CssRect {
    CssRect::new(centre, centre).centred(width, height)
}

/// Paints in CSS pixels, under the chrome.
#[derive(SystemParam)]
struct QuadPainter<'w, 's> {
    press: ResMut<'w, Press>,
    scene: ResMut<'w, RowScene>,
    regions: Res<'w, Regions>,
    screen: Res<'w, Screen>,
    text: Local<'s, String>,
}

impl QuadPainter<'_, '_> {
    fn brush(&mut self) -> Brush<'_> {
        let clip = self.screen.device_rect(self.screen.bounds());
        self.press.brush(Point::zero(), clip, &mut self.scene)
    }

    /// A box with round ends.
    fn pill(&mut self, rect: CssRect, color: Color) {
        let area = self.screen.device_rect(rect);
        self.brush().rounded(area, i32::MAX, color);
    }

    /// Takes the text that [`write`](Self::write) will paint, and gives its width.
    fn compose(&mut self, text: impl Display) -> f32 {
        self.text.clear();
        // Writing to a string cannot fail.
        _ = write!(self.text, "{text}");
        self.screen.css(self.press.readout_width(&self.text, SMALL.size))
    }

    fn write(&mut self, centre: CssPoint, clip: CssRect, color: Color) {
        let (centre, clip) = (self.screen.device_point(centre), self.screen.device_rect(clip));
        let mut brush = self.press.brush(Point::zero(), clip, &mut self.scene);
        brush.readout(&self.text, SMALL.size, centre, color);
    }

    /// Says in the bottom bar as much of the position as there is room for.
    fn position(&mut self, progress: &Progress, mut room: CssRect) {
        let rows = words::rows_in_part(progress);
        let share = progress.in_transcript.map(words::share_of_all);
        match share {
            Some(share) if self.regions.compact => {
                room = room.cut_top(20.0);
                self.compose(share);
            }
            Some(share) if self.compose(format_args!("{rows}  ·  {share}")) <= room.width() => {}
            _ if self.compose(&rows) <= room.width() => {}
            _ => _ = self.compose(words::rows(progress)),
        }
        self.write(room.center(), room, self.press.palette().muted);
    }

    fn scrollbar(&mut self, slider: &Slider, rect: CssRect, progress: &Progress, is_active: bool) {
        let (palette, x) = (self.press.palette(), rect.max.x - INSET);
        let middle = CssPoint::new(x, slider.thumb_middle());
        let (width, ink) =
            if is_active { (8.0, palette.accent) } else { (6.0, faded(palette.muted, 0.7)) };
        let track = around(CssPoint::new(x, rect.center().y), width, rect.height());
        self.pill(track, faded(palette.border, 0.5));
        self.pill(around(middle, width, slider.thumb), ink);
        if is_active {
            self.tip(words::rows_in_part(progress), middle);
        }
    }

    fn rail(&mut self, slider: &Slider, rect: CssRect, is_active: bool) {
        let palette = self.press.palette();
        let at = |along: f32| match slider.horizontal {
            true => CssPoint::new(along, rect.max.y - INSET),
            false => CssPoint::new(rect.min.x + RAIL_INSET, along),
        };
        let ([start, end], knob) = (slider.travel.map(at), at(slider.thumb_middle()));
        let size = if is_active { KNOB + 4.0 } else { KNOB };
        self.pill(CssRect::new(start, end).inflate(1.0, 1.0), palette.border);
        self.pill(CssRect::new(start, knob).inflate(1.0, 1.0), faded(palette.accent, 0.55));
        self.pill(around(knob, size, size), palette.accent);
        if is_active && !slider.horizontal {
            self.tip(
                format_args!("{} the whole transcript", words::share_of_all(slider.value)),
                knob,
            );
        }
    }

    /// Says what a thumb stands for, to its left.
    fn tip(&mut self, text: impl Display, thumb: CssPoint) {
        let (palette, width) = (self.press.palette(), self.compose(text) + 20.0);
        let card = around(CssPoint::new(thumb.x - 18.0 - width / 2.0, thumb.y), width, 28.0);
        let (area, [radius, line]) =
            (self.screen.device_rect(card), [6.0, 1.0].map(|it| self.screen.device(it)));
        self.brush().rounded(area, radius, palette.raised);
        self.brush().border(area, radius, line, palette.border);
        self.write(card.center(), card, palette.text);
    }
}

/// What lies beyond the first and the last row.
#[derive(SystemParam)]
struct Edges<'w> {
    features: Res<'w, Features>,
    layout: Res<'w, Layout>,
    navigation: Res<'w, Navigation>,
    ring: Res<'w, Ring>,
    viewport: Res<'w, Viewport>,
}

impl Edges<'_> {
    fn paint(&self, painter: &mut QuadPainter) {
        let Self { features, layout, navigation, ring, viewport } = self;
        let has_dock = !painter.regions.dock.is_empty();
        for end in Direction::BOTH.into_iter().filter(|_| !layout.visible().is_empty()) {
            let gap = painter.screen.css(layout.gap(end, viewport));
            let loading =
                navigation.awaited().is_some_and(|intent| intent.direction() == Some(end));
            painter.compose(match end {
                _ if gap == 0.0 => continue,
                _ if loading => "Loading…",
                Earlier if ring.reaches(Earlier) => "Start of the transcript",
                Earlier => "Scroll up for earlier rows",
                Newer if ring.reaches(Newer) && (has_dock || !features.has_list) => continue,
                Newer if ring.reaches(Newer) => "To steer an agent, start Ringside with --agent",
                Newer if ring.beyond(Newer).is_some() => "Scroll down for newer rows",
                Newer => "End of this snapshot",
            });
            let [column, mut rest] = [painter.regions.column; 2];
            let line = match end {
                Earlier => rest.cut_top(gap).cut_bottom(TARGET - 8.0),
                Newer => rest.cut_bottom(gap).cut_top(FOOT_ROOM),
            };
            painter.write(line.center(), column, painter.press.palette().muted);
        }
    }
}
