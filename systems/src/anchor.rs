//! Moves the anchor: to a destination, or by the reader's input. Nothing else moves it.

use bevy::prelude::*;
use ringside_components::{
    anchor::{Anchor, Landing, Position},
    direction::Direction::{self, Earlier, Newer},
    host::Wake,
    layout::{Layout, Settling},
    motion::RowScroll,
    navigation::{Navigation, ReadAhead},
    ring::Ring,
    row::{Body, Press, RowEntities, SourceKey},
    screen::{Screen, Viewport},
    view::Preferences,
};
use ringside_typeset::{Rect, Reveal, Spot};

use crate::{AddToPhase, InitPerTranscript, Phase, piece::Pieces, row::top_line};

/// The most screens that one frame scrolls, which bounds the rows that it measures.
const SCREENS_PER_FRAME: i32 = 3;
/// Where on the screen a hit lands, and the part of the screen in which it is left alone.
const HIT_LINE: f32 = 0.4;
const COMFORTABLE: std::ops::Range<f32> = 0.15..0.85;

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<RowScroll>()
        .init_per_transcript::<Position>()
        .add_to_phase(Phase::Measure, (land, unsettle, advance_motion))
        .add_to_phase(Phase::RestoreAnchor, restore);
}

/// Turns a destination into an anchor, once there is a row for it.
fn land(
    mut position: ResMut<Position>,
    mut layout: ResMut<Layout>,
    mut row_scroll: ResMut<RowScroll>,
    mut preferences: ResMut<Preferences>,
    mut typesetter: ResMut<Press>,
    mut pieces: Pieces,
    mut bodies: Query<(&SourceKey, &mut Body)>,
    entities: Res<RowEntities>,
    ring: Res<Ring>,
    screen: Res<Screen>,
    viewport: Res<Viewport>,
) {
    let Position::Arriving(destination) = &*position else { return };
    let nearest = ring.viewed().and_then(|rows| rows.nearest(&destination.object, destination.row));
    let Some(&entity) = entities.get(nearest.unwrap_or(0)) else { return };
    let Ok((key, mut body)) = bodies.get_mut(entity) else { return };

    let (spot, y) = match &destination.landing {
        _ if nearest.is_none() => (Spot::START, 0),
        Landing::Nearby if nearest == Some(0) && ring.reaches(Earlier) => {
            (Spot::START, viewport.head_room)
        }
        Landing::Nearby => (Spot::START, 0),
        Landing::Line { spot, y } => {
            body.unfold_to(*spot);
            if let Some((row, byte)) = body.missing_piece(*spot) {
                pieces.request(key, row, byte, Some(destination.landing.clone()));
            }
            // An address can say anything, so its line is kept within reach of the screen.
            (*spot, screen.device(*y).clamp(-viewport.height(), viewport.height()))
        }
        Landing::Share { of_row, of_screen } => {
            body.measure(&mut typesetter, Spot::START, 0, 0);
            let raw_rows = key.raw_end.0.saturating_sub(key.raw_start.0).max(1) as f32;
            let share = (destination.row.0 as f32 - key.raw_start.0 as f32 + of_row) / raw_rows;
            let depth = (share.clamp(0.0, 1.0) * body.height() as f32) as i32;
            let spot = body.spot_at_y(depth);
            (spot, viewport.y_at(*of_screen) - (depth - body.y_of(spot)))
        }
        Landing::Opened => {
            preferences.reveal(body.row().role);
            (body.open_call(destination.row), viewport.head_room / 2)
        }
        Landing::Hit(bytes) => {
            preferences.reveal(body.row().role);
            let height_before = body.height();
            let reveal = body.reveal(destination.row, bytes.clone());
            if reveal == Reveal::NeedsPiece {
                pieces.request(
                    key,
                    destination.row,
                    bytes.start,
                    Some(destination.landing.clone()),
                );
            }
            let spots =
                if let Reveal::At(spots) = reveal { spots } else { Spot::START..Spot::START };
            let spot = spots.start;
            body.measure(&mut typesetter, spot, 0, 0);
            body.scroll_sideways_to(spots);
            let slot = layout.visible().iter().find(|slot| slot.entity == entity);
            let comfortable = viewport.y_at(COMFORTABLE.start)..viewport.y_at(COMFORTABLE.end);
            let y = slot.filter(|slot| slot.top >= 0 || body.height() == height_before);
            let y = y.map(|slot| slot.top + body.y_of(spot)).filter(|y| comfortable.contains(y));
            (spot, y.unwrap_or(viewport.y_at(HIT_LINE)))
        }
    };
    let is_approximate = destination.landing == Landing::Nearby;
    layout.settling = if is_approximate { Settling::Any } else { Settling::Lasting };
    *position = Position::At(Anchor { key: key.clone(), spot, y });
    row_scroll.motion.stop();
}

/// Lets empty space close in a frame that resizes or hides rows. It follows [`land`], which may
/// unhide some: a frame later, the reader would see the text move.
fn unsettle(
    mut column: Local<Rect>,
    mut layout: ResMut<Layout>,
    preferences: Res<Preferences>,
    viewport: Res<Viewport>,
) {
    let is_resized = std::mem::replace(&mut *column, viewport.column) != viewport.column;
    if is_resized || preferences.is_changed() {
        layout.settling = layout.settling.max(Settling::Lasting);
    }
}

fn advance_motion(
    mut row_scroll: ResMut<RowScroll>,
    screen: Res<Screen>,
    time: Res<Time>,
    viewport: Res<Viewport>,
) {
    let limit = SCREENS_PER_FRAME * viewport.height().max(1);
    row_scroll.advance(time.delta(), screen.pixel_ratio, limit);
}

/// Moves the measured rows by this frame's input, and anchors the line that ends up on top.
fn restore(
    mut layout: ResMut<Layout>,
    mut row_scroll: ResMut<RowScroll>,
    mut navigation: ResMut<Navigation>,
    mut position: ResMut<Position>,
    mut wake: ResMut<Wake>,
    bodies: Query<(&SourceKey, &Body)>,
    ring: Res<Ring>,
    viewport: Res<Viewport>,
) {
    let step = row_scroll.step;
    let direction = if step < 0 { Earlier } else { Newer };
    let measured_top = layout.slots.first().map(|slot| slot.top);
    let settling = measured_top.map_or(Settling::None, |_| std::mem::take(&mut layout.settling));

    let closes = |end| match settling {
        Settling::None => false,
        Settling::Lasting => ring.reaches(end) || !ring.is_ordered(),
        Settling::Any => true,
    };
    if closes(Newer) {
        retreat_from(Newer, &mut layout, &viewport);
    }
    // Text at the end stays at the bottom while pages may still arrive above it.
    let following = *position == Position::Following;
    let hangs_from_top = if following { ring.opened_whole() } else { closes(Earlier) };
    if hangs_from_top {
        retreat_from(Earlier, &mut layout, &viewport);
    }

    let room = slack(direction, &layout, &viewport).max(0);
    let moved = step.clamp(-room, room);
    scroll(&mut layout, moved);

    let at_edge = step != 0 && step.abs() >= room;
    if step != 0 {
        let pushing = at_edge && !row_scroll.motion.is_flinging();
        navigation.read_ahead[direction] = if pushing { ReadAhead::Push } else { ReadAhead::Ahead };
    }
    if at_edge {
        stop_at_edge(direction, &mut row_scroll, &mut navigation, &ring);
    }
    if row_scroll.motion.is_moving() {
        wake.now();
    }

    let needs_new_anchor = match &*position {
        Position::Following => moved != 0 || !ring.reaches(Newer),
        // An anchor that needs no change keeps its spot, so that rewrapping twice does not drift.
        Position::At(anchor) => {
            layout.slots.first().map(|slot| slot.top) != measured_top
                || (settling != Settling::None && anchor.y > 0)
        }
        Position::Arriving(_) => false,
    };
    if at_edge && direction == Newer && ring.reaches(Newer) {
        // Following closes any gap that a fold left under the last row, which takes another frame.
        if position.set_if_neq(Position::Following) {
            wake.now();
        }
    } else if needs_new_anchor {
        let top = layout.slots.iter().find(|slot| slot.bottom() > 0).or(layout.slots.last());
        if let Some(slot) = top
            && let Ok((key, body)) = bodies.get(slot.entity)
        {
            *position = Position::At(top_line(slot, key, body));
        }
    }
}

/// How far the rows can scroll one way before the window's edge. It is negative past the edge.
fn slack(direction: Direction, layout: &Layout, viewport: &Viewport) -> i32 {
    match (direction, layout.slots.first(), layout.slots.last()) {
        _ if !layout.exhausts[direction] => i32::MAX,
        (Earlier, Some(first), _) => viewport.head_room - first.top,
        (Newer, _, Some(last)) => last.bottom() + viewport.foot_room - viewport.height(),
        _ => 0,
    }
}

/// Closes the empty space beyond one end of the window.
fn retreat_from(end: Direction, layout: &mut Layout, viewport: &Viewport) {
    let overshoot = slack(end, layout, viewport).min(0);
    scroll(layout, overshoot * end.sign() as i32);
}

fn scroll(layout: &mut Layout, distance: i32) {
    for slot in &mut layout.slots {
        slot.top -= distance;
    }
}

/// A fling waits for the next page and then goes on. It ends where none will come unasked.
fn stop_at_edge(
    end: Direction,
    row_scroll: &mut RowScroll,
    navigation: &mut Navigation,
    ring: &Ring,
) {
    if ring.is_ordered() && ring.beyond(end).is_some() {
        row_scroll.motion.stall();
    } else {
        row_scroll.motion.stop();
        navigation.read_ahead[end] = ReadAhead::Push;
    }
}
