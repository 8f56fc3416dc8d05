//! Reads wheels, mice and fingers, and works out what each gesture is for.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    action::{Action, Actions},
    control::{ControlKind, Controls},
    gesture::{Flick, Gesture, PointerState, SLOP, UndecidedPress},
    host::{Effect, Effects, Wake},
    input::{Input, Inputs, Pointer, PointerPhase},
    motion::{Motion, RowScroll},
    ring::Ring,
    screen::{CssPoint, CssVector},
    scroll::{Scrolled, Scrolls},
    selection::{Granularity, Selected},
    view::Overlay,
};

use crate::{AddToPhase, Phase, Rows, selection};

/// How long a finger rests before it selects a word.
const LONG_PRESS: Duration = Duration::from_millis(500);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Controls>()
        .init_resource::<Inputs>()
        .init_resource::<PointerState>()
        .add_to_phase(Phase::Input, (read_input, hold))
        .add_to_phase(Phase::Finish, watch_controls);
}

#[derive(SystemParam)]
pub(crate) struct Gestures<'w, 's> {
    actions: ResMut<'w, Actions>,
    effects: ResMut<'w, Effects>,
    pointer_state: ResMut<'w, PointerState>,
    row_scroll: ResMut<'w, RowScroll>,
    scrolls: ResMut<'w, Scrolls>,
    selected: ResMut<'w, Selected>,
    rows: Rows<'w, 's>,
    controls: Res<'w, Controls>,
    overlay: Res<'w, Overlay>,
    ring: Res<'w, Ring>,
    time: Res<'w, Time>,
}

fn read_input(mut inputs: ResMut<Inputs>, mut gestures: Gestures) {
    for input in inputs.drain(..) {
        match input {
            Input::Act(action) => gestures.actions.push(action),
            Input::Wheel { at, delta } => gestures.wheel(at, delta),
            Input::Pointer(pointer) => gestures.pointer(pointer),
        }
    }
}

/// Notes a control that this frame has put under the pointer.
fn watch_controls(
    mut pointer_state: ResMut<PointerState>,
    controls: Res<Controls>,
    time: Res<Time>,
) {
    pointer_state.watch(&controls, time.elapsed());
}

/// Turns a resting finger into a selection.
fn hold(mut gestures: Gestures, mut wake: ResMut<Wake>) {
    let (press, since) = match gestures.pointer_state.gesture {
        Gesture::Pressed(UndecidedPress { press, since, selects: true, .. }) if press.touch => {
            (press, since)
        }
        _ => return,
    };
    if gestures.time.elapsed() < since + LONG_PRESS {
        wake.at(since + LONG_PRESS);
    } else if gestures.rows.is_text_at(press.at) {
        gestures.pointer_state.gesture = gestures.select_from(press.at, Granularity::Word);
    }
}

impl Gestures<'_, '_> {
    fn motion(&mut self, scrolled: Scrolled) -> &mut Motion {
        match scrolled {
            Scrolled::Rows => &mut self.row_scroll.motion,
            Scrolled::Panel(key) => &mut self.scrolls.of(key).motion,
        }
    }

    fn wheel(&mut self, at: CssPoint, delta: CssVector) {
        let Some(scrolled) = self.controls.scrolled_at(at) else { return };
        let sideways = scrolled == Scrolled::Rows && delta.x.abs() > delta.y.abs();
        if !(sideways && self.pan(at, delta.x)) {
            self.motion(scrolled).shift(delta.y);
        }
    }

    /// Scrolls something wide inside a row, if there is such a thing at the point.
    fn pan(&mut self, at: CssPoint, distance: f32) -> bool {
        let distance = self.rows.screen.device(distance);
        self.rows.nearest(at).is_some_and(|(entity, point)| {
            self.rows
                .get_mut(entity)
                .is_some_and(|(_, body)| body.scroll_sideways(point.y..point.y + 1, distance))
        })
    }

    /// The drag of the bar under something wide, if that is at the point.
    fn grab_thumb(&mut self, at: CssPoint) -> Option<Gesture> {
        let (entity, point) = self.rows.nearest(at)?;
        let (y, gain) = self.rows.get_mut(entity)?.1.grab_thumb(point)?;
        Some(Gesture::Panning(at + CssVector::new(0.0, self.rows.screen.css(y - point.y)), gain))
    }

    fn pointer(&mut self, pointer: Pointer) {
        let gesture = std::mem::take(&mut self.pointer_state.gesture);
        self.pointer_state.gesture = match pointer.phase {
            PointerPhase::Down => self.press(pointer),
            PointerPhase::Move => self.drag(gesture, pointer),
            PointerPhase::Up => self.release(gesture, pointer),
            PointerPhase::Cancel => Gesture::Idle,
        };
        self.pointer_state.at = (pointer.phase != PointerPhase::Cancel).then_some(pointer.at);
        self.pointer_state.touch = pointer.touch;
        self.pointer_state.aim(&self.controls);
        // The press has taken the keyboard from the dialog's field.
        let field = self.overlay.field().filter(|_| pointer.phase == PointerPhase::Up);
        self.effects.extend(field.map(Effect::Focus));
    }

    fn press(&mut self, press: Pointer) -> Gesture {
        let clicks = self.pointer_state.count_clicks(press);
        let since = self.time.elapsed();
        let pressed =
            |click, selects| Gesture::Pressed(UndecidedPress { press, since, click, selects });

        if self.pointer_state.is_too_soon(press.at, clicks, &self.controls, since) {
            return pressed(None, false);
        }
        // A touch that catches a fling only stops it.
        if let Some(scrolled) = self.controls.scrolled_at(press.at)
            && self.motion(scrolled).is_flinging()
        {
            self.motion(scrolled).stop();
            return pressed(None, false);
        }

        let is_on_rows = self.controls.at(press.at).is_none() && !press.touch;
        if let Some(drag) = is_on_rows.then(|| self.grab_thumb(press.at)).flatten() {
            return drag;
        }
        let Some(control) = self.controls.at(press.at) else {
            return match (self.rows.action_at(press.at), press.touch, clicks) {
                (Some(action), _, _) => pressed(Some(action), true),
                (None, true, _) => pressed(Some(Action::Deselect), true),
                (None, _, 1) if press.shift && self.selected.is_some() => self.select_up_to(press),
                (None, _, 1) => self.select_from(press.at, Granularity::Character),
                (None, _, 2) => self.select_from(press.at, Granularity::Word),
                (None, _, _) => self.select_from(press.at, Granularity::Paragraph),
            };
        };
        // A stray click must not throw away what has been typed.
        if matches!(control.kind, ControlKind::Backdrop) && self.overlay.field().is_some() {
            return pressed(None, false);
        }
        let ControlKind::Slider(slider) = &control.kind else {
            return pressed(control.action(), false);
        };
        let offset = slider.along(press.at) - slider.thumb_middle();
        let on_thumb = offset.abs() <= slider.thumb / 2.0;
        let seek = slider.seek(slider.value_at(slider.along(press.at)));
        // Thumbs swipe along the screen's edge, so off the rail's thumb only a tap seeks.
        if press.touch && !on_thumb && !slider.horizontal {
            let beside_rows =
                self.rows.screen.device(press.at.x) >= self.rows.viewport.column.max.x;
            return pressed(
                if beside_rows { Some(seek) } else { self.rows.action_at(press.at) },
                false,
            );
        }
        self.actions.push(Action::MarkPlace);
        self.actions.extend((!on_thumb).then_some(seek));
        Gesture::Sliding(slider.clone(), if on_thumb { offset } else { 0.0 })
    }

    /// The rows between two places are known only while both are held.
    fn select_up_to(&mut self, press: Pointer) -> Gesture {
        if self.selected.iter().any(|selection| self.ring.index_of(&selection.pivot.key).is_some())
        {
            return self.drag(Gesture::Selecting, press);
        }
        self.actions
            .push(Action::Notify("That is too far to select. A new selection starts here.".into()));
        self.select_from(press.at, Granularity::Character)
    }

    fn select_from(&mut self, at: CssPoint, granularity: Granularity) -> Gesture {
        selection::begin(&mut self.selected, at, granularity, &mut self.rows);
        Gesture::Selecting
    }

    fn drag(&mut self, mut gesture: Gesture, pointer: Pointer) -> Gesture {
        if let Gesture::Pressed(UndecidedPress { press, selects, .. }) = gesture
            && (pointer.at - press.at).length() > SLOP
        {
            gesture =
                self.purpose_of_drag(press, pointer.at - press.at, selects).unwrap_or(gesture);
            self.pointer_state.at = Some(press.at);
        }
        match &mut gesture {
            Gesture::Idle | Gesture::Pressed(_) => {}
            Gesture::Scrolling(scrolled, flick) => {
                self.motion(*scrolled).shift(flick.follow(pointer));
            }
            Gesture::Panning(at, gain) => {
                self.pan(
                    *at,
                    *gain * self.pointer_state.at.map_or(0.0, |last| pointer.at.x - last.x),
                );
            }
            Gesture::Sliding(slider, offset) => {
                let value = slider.value_at(slider.along(pointer.at) - *offset);
                if std::mem::replace(&mut slider.value, value) != value {
                    self.actions.push(slider.seek(value));
                }
            }
            Gesture::Selecting => {
                selection::extend(&mut self.selected, pointer.at, &mut self.rows, &self.ring);
            }
        }
        gesture
    }

    /// What a press has become, now that it has moved. A mouse on a button is still a click.
    fn purpose_of_drag(
        &mut self,
        press: Pointer,
        moved: CssVector,
        selects: bool,
    ) -> Option<Gesture> {
        if !press.touch {
            return selects.then(|| self.select_from(press.at, Granularity::Character));
        }
        Some(match self.controls.scrolled_at(press.at) {
            Some(Scrolled::Rows) if moved.x.abs() > moved.y.abs() && self.pan(press.at, 0.0) => {
                Gesture::Panning(press.at, -1.0)
            }
            Some(scrolled) => Gesture::Scrolling(scrolled, Flick::new(press)),
            None => Gesture::Idle,
        })
    }

    fn release(&mut self, gesture: Gesture, pointer: Pointer) -> Gesture {
        match gesture {
            Gesture::Pressed(UndecidedPress { press, click, .. }) => {
                let name_at = |point| self.controls.at(point).map(|control| &control.name);
                self.actions.extend(click.filter(|_| name_at(press.at) == name_at(pointer.at)));
            }
            Gesture::Scrolling(scrolled, flick) => {
                self.motion(scrolled).fling(flick.velocity(pointer.time));
            }
            _ => {}
        }
        Gesture::Idle
    }
}
