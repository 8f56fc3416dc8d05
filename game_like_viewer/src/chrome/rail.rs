//! The rail with its marks, and a replay's timeline. They move with every scroll, so they are quads.

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    control::{Control, ControlKind, Controls, Slider, SliderScope},
    find::{Find, RAIL_SLOTS},
    gesture::{Gesture, PointerState},
    layout::{Progress, ScrollProgress},
    replay::Replay,
    review::Sums,
    screen::{CssPoint, CssRect, CssVector},
};
use ringside_protocol::{MarkKind, RailMark};
use ringside_systems::AddToPhase;

use super::{
    quads::{QuadPainter, around},
    regions::Regions,
    tracks::{OBJECT_RAIL, TIMELINE, WHOLE_RAIL},
    words,
};
use crate::widget::{ChromeStage, Hovered, TARGET, faded};

const KNOB: f32 = 10.0;
/// From the right of the rail's touch area, or the foot of the timeline's, to its line.
const INSET: f32 = 14.0;
/// How far above a prompt's mark the pointer is still on it.
const MARK_REACH: f32 = 3.0;

pub(super) fn plugin(app: &mut App) {
    app.add_to_phase(ChromeStage::Quads, paint);
}

fn paint(
    mut controls: ResMut<Controls>,
    mut painter: QuadPainter,
    hovered: Res<Hovered>,
    marks: RailMarks,
    pointer: Res<PointerState>,
    progress: Res<ScrollProgress>,
    regions: Res<Regions>,
    replay: Res<Replay>,
) {
    for Control { name, rect, kind, .. } in controls.iter_mut() {
        let ControlKind::Slider(slider) = kind else { continue };
        (slider.scope, slider.value) = match (&**name, &progress.0, &replay.0) {
            (WHOLE_RAIL, Some(Progress { object, in_transcript: Some(share), .. }), _) => {
                (SliderScope::Transcript(Some(object.clone())), *share)
            }
            (OBJECT_RAIL, Some(Progress { object, in_object, .. }), _) => {
                (SliderScope::Object(object.id.clone(), object.total_rows), *in_object)
            }
            (TIMELINE, _, Some(replay)) => (SliderScope::Replay, replay.progress.fraction as f32),
            _ => continue,
        };
        let line = rect.inflate(-KNOB / 2.0, -KNOB / 2.0);
        slider.travel = [slider.along(line.min), slider.along(line.max)];
        // A finger can only drag the upright one by its knob.
        slider.thumb =
            if !slider.horizontal && (pointer.touch || regions.compact) { TARGET } else { KNOB };
        let is_held = follow_pointer(slider, &pointer);
        let track = Track { slider, rect: *rect };
        track.paint_line(&mut painter);
        if name == WHOLE_RAIL {
            marks.paint(&mut painter, &track);
        }
        track.paint_knob(&mut painter, is_held || hovered.is(name));
        let pointed = pointer.hover().filter(|_| hovered.is(name)).map(|at| slider.value_at(at.y));
        if let Some(share) =
            is_held.then_some(slider.value).or(pointed).filter(|_| name == WHOLE_RAIL)
        {
            marks.tip(&mut painter, &track, share, regions.stage);
        }
    }
}

/// While a slider is dragged, it stays as the pointer holds it, whatever the rows do meanwhile.
fn follow_pointer(slider: &mut Slider, pointer: &PointerState) -> bool {
    let kind = |slider: &Slider| std::mem::discriminant(&slider.scope);
    match &pointer.gesture {
        Gesture::Sliding(held, _) if kind(held) == kind(slider) => {
            slider.clone_from(held);
            true
        }
        _ => false,
    }
}

struct Track<'a> {
    slider: &'a Slider,
    rect: CssRect,
}

impl Track<'_> {
    fn at(&self, share: f32) -> CssPoint {
        let along = self.slider.travel[0].lerp(self.slider.travel[1], share);
        match self.slider.horizontal {
            true => CssPoint::new(along, self.rect.max.y - INSET),
            false => CssPoint::new(self.rect.max.x - INSET, along),
        }
    }

    fn paint_line(&self, painter: &mut QuadPainter) {
        let (palette, up_to) = (painter.palette(), |share| {
            CssRect::new(self.at(0.0), self.at(share)).inflate(1.0, 1.0)
        });
        painter.pill(up_to(1.0), palette.border);
        if self.slider.horizontal {
            painter.pill(up_to(self.slider.value), faded(palette.accent, 0.55));
        }
    }

    fn paint_knob(&self, painter: &mut QuadPainter, is_active: bool) {
        let (palette, size) = (painter.palette(), if is_active { KNOB + 4.0 } else { KNOB });
        let knob = around(self.at(self.slider.value), size, size);
        painter.pill(knob.inflate(2.0, 2.0), palette.ground);
        painter.pill(knob, palette.accent);
    }
}

#[derive(SystemParam)]
struct RailMarks<'w> {
    find: Res<'w, Find>,
    sums: Res<'w, Sums>,
}

impl RailMarks<'_> {
    fn of_session(&self) -> &[RailMark] {
        self.sums.review.as_ref().map_or(&[], |review| &review.marks)
    }

    /// Each kind has a shape or a side of its own, so that colour is not needed to tell them apart.
    fn paint(&self, painter: &mut QuadPainter, track: &Track) {
        let palette = painter.palette();
        let mark = |position: f64, x: f32, width, height| {
            around(track.at(position as f32), width, height).translate((x, 0.0).into())
        };
        for &RailMark { kind, position, .. } in self.of_session() {
            match kind {
                MarkKind::Prompt => {
                    painter.fill(mark(position, 0.0, 8.0, 2.0), faded(palette.muted, 0.6));
                }
                MarkKind::Failure => painter.fill(mark(position, -8.0, 4.0, 4.0), palette.ember),
                MarkKind::Compaction => {
                    painter.fill(mark(position, 0.0, 20.0, 2.0), faded(palette.accent, 0.7));
                }
                MarkKind::Bookmark => painter.pill(mark(position, 9.0, 6.0, 6.0), palette.warm),
            }
        }
        for &slot in self.find.hits.slots.iter().filter(|_| self.find.open) {
            painter.fill(mark(f64::from(slot) / RAIL_SLOTS, 0.0, 12.0, 2.0), palette.warm);
        }
    }

    /// Says which turn lies at a share of the transcript.
    fn tip(&self, painter: &mut QuadPainter, track: &Track, share: f32, room: CssRect) {
        let reach = track.slider.value_at(track.at(share).y + MARK_REACH);
        let prompt = self
            .of_session()
            .iter()
            .rfind(|mark| mark.kind == MarkKind::Prompt && mark.position <= reach.into());
        let time = prompt.and_then(|mark| mark.at).map(|at| painter.calendar().time(at));
        let caption = time.unwrap_or_else(|| format!("{} through", words::share(share)));
        painter.tip(
            &caption,
            prompt.map(|mark| &*mark.text),
            track.at(share) - CssVector::new(18.0, 0.0),
            room,
        );
    }
}
