//! Scrolling over time: direct movement, key glides and touch momentum.

use std::time::Duration;

use bevy::prelude::Resource;

/// Seconds in which a glide covers all but 1/e of its remaining way.
const GLIDE_TIME: f32 = 0.045;
/// Seconds in which a fling slows to 1/e of its speed, as on phones.
const FLING_TIME: f32 = 0.4;
/// CSS pixels a second under which a fling is over.
const RESTING_SPEED: f32 = 20.0;
/// The step taken when motion begins, since the time since the last frame was spent asleep.
const FIRST_STEP: Duration = Duration::from_millis(16);
/// The longest step, so that a stalled tab does not leap.
const LONGEST_STEP: Duration = Duration::from_millis(100);
/// Seconds over which the pace of scrolling is averaged.
const PACE_TIME: f32 = 0.1;
/// CSS pixels a second beyond which nobody reads. A notch or two of a wheel stays under it.
const RACING_SPEED: f32 = 3500.0;

/// How the rows are moving.
#[derive(Resource, Default)]
pub struct RowScroll {
    /// Movement that is still to happen.
    pub motion: Motion,
    /// Device pixels that the rows move in this frame; positive is toward the end.
    pub step: i32,
    /// Their recent speed, in CSS pixels a second.
    pace: f32,
}

impl RowScroll {
    /// Takes this frame's [`step`](Self::step), of at most `limit` device pixels.
    pub fn advance(&mut self, elapsed: Duration, pixel_ratio: f32, limit: i32) {
        self.step = self.motion.advance(elapsed, pixel_ratio, limit);
        self.pace *= (-elapsed.as_secs_f32() / PACE_TIME).exp();
        self.pace += self.step.abs() as f32 / pixel_ratio / PACE_TIME;
    }

    /// If the rows are passing too fast to be read, how long it would take them to calm down.
    pub fn racing(&self) -> Option<Duration> {
        let calm_in = || Duration::from_secs_f32(PACE_TIME * (self.pace / RACING_SPEED).ln());
        (self.pace > RACING_SPEED).then(|| calm_in() + FIRST_STEP)
    }
}

/// Movement that is still to happen, in CSS pixels; positive is toward the end.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    owed: f32,
    glide: f32,
    velocity: f32,
    coasted_last_frame: bool,
    /// Whether the last frame moved less than was owed, because of its limit.
    has_backlog: bool,
}

impl Motion {
    /// Moves in the next frame, as a wheel or a finger does.
    pub fn shift(&mut self, distance: f32) {
        self.velocity = 0.0;
        self.owed += distance;
    }

    /// Moves over the next few frames, so that the eye can follow.
    pub fn glide(&mut self, distance: f32) {
        self.velocity = 0.0;
        self.glide += distance;
    }

    /// Goes on at a speed, in CSS pixels a second, that dies away.
    pub fn fling(&mut self, velocity: f32) {
        self.velocity = if velocity.abs() < RESTING_SPEED { 0.0 } else { velocity };
    }

    /// Ends all movement.
    pub fn stop(&mut self) {
        *self = Self::default();
    }

    /// Whether momentum is moving it.
    pub fn is_flinging(&self) -> bool {
        self.velocity != 0.0
    }

    /// Whether another frame is needed.
    pub fn is_moving(&self) -> bool {
        self.is_flinging() || self.glide != 0.0 || self.has_backlog
    }

    /// Takes this frame's movement in device pixels, at most `limit` of them. The rest stays owed.
    pub fn advance(&mut self, elapsed: Duration, pixel_ratio: f32, limit: i32) -> i32 {
        let step = if self.coasted_last_frame { elapsed.min(LONGEST_STEP) } else { FIRST_STEP };
        let remaining_after = |time: f32| (-step.as_secs_f32() / time).exp();

        let glide_left = self.glide * remaining_after(GLIDE_TIME);
        let glide_left = if glide_left.abs() < 0.5 { 0.0 } else { glide_left };
        let velocity = self.velocity * remaining_after(FLING_TIME);
        self.owed += self.glide - glide_left + (self.velocity - velocity) * FLING_TIME;
        self.glide = glide_left;
        self.fling(velocity);
        self.coasted_last_frame = self.is_flinging() || self.glide != 0.0;

        // Rounding half a pixel away from zero would owe it back, and so on in every frame.
        let due = (self.owed * pixel_ratio).round_ties_even() as i32;
        let pixels = due.clamp(-limit, limit);
        self.owed -= pixels as f32 / pixel_ratio;
        self.has_backlog = pixels != due;
        pixels
    }

    /// Gives up the distance that ran into an edge, but keeps momentum for when the edge moves.
    pub fn stall(&mut self) {
        (self.owed, self.glide, self.has_backlog) = (0.0, 0.0, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn travel(mut motion: Motion, frame_ms: u64, pixel_ratio: f32) -> f32 {
        let mut pixels = motion.advance(Duration::ZERO, pixel_ratio, 500);
        while motion.is_moving() {
            pixels += motion.advance(Duration::from_millis(frame_ms), pixel_ratio, 500);
        }
        pixels as f32 / pixel_ratio
    }

    #[test]
    fn half_a_pixel_does_not_tremble() {
        let mut motion = Motion::default();
        motion.shift(3.5);
        assert_eq!([(); 4].map(|()| motion.advance(Duration::ZERO, 1.0, 500)), [4, 0, 0, 0]);
    }

    #[test]
    fn every_kind_of_motion_covers_its_distance_at_any_frame_rate_and_ratio() {
        let started = |start: fn(&mut Motion)| {
            let mut motion = Motion::default();
            start(&mut motion);
            motion
        };
        for frame_ms in [4, 16, 80] {
            for ratio in [0.25, 1.0, 1.25, 3.0] {
                let travelled = |start| travel(started(start), frame_ms, ratio);
                assert!((travelled(|m| m.shift(-5001.0)) + 5001.0).abs() <= 2.0);
                assert!((travelled(|m| m.glide(700.0)) - 700.0).abs() <= 2.0);
                assert!((travelled(|m| m.fling(2000.0)) - 2000.0 * FLING_TIME).abs() < 16.0);
            }
        }
    }
}
