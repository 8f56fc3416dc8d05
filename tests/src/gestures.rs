//! The reader's hands. Each method queues events; the test decides when frames run.

use ringside_components::{
    action::Action,
    input::{Field, Input, Pointer, PointerPhase},
    keymap::KeyPress,
    screen::{CssPoint, CssVector},
};
use ringside_viewer::Bounds;

use crate::Rig;

fn share_of(bounds: Bounds, x: f32, y: f32) -> CssPoint {
    CssPoint::new(bounds.x + x * bounds.width, bounds.y + y * bounds.height)
}

impl Rig {
    /// The point at these shares of the row column's width and height.
    pub fn in_column(&self, x: f32, y: f32) -> CssPoint {
        share_of(self.state.viewport, x, y)
    }

    /// The point at these shares of a control's width and height.
    pub fn in_control(&self, name: &str, x: f32, y: f32) -> CssPoint {
        let bounds = self.state.controls.get(name);
        share_of(*bounds.unwrap_or_else(|| panic!("there is no control {name}")), x, y)
    }

    /// The middle of the first fold, link or button of a row whose name has `label` in it.
    pub fn target(&mut self, label: &str) -> CssPoint {
        let mut targets = self.viewer.mirror().rows.into_iter().flat_map(|row| row.controls);
        let target = targets.find(|target| target.label.contains(label));
        share_of(target.unwrap_or_else(|| panic!("no row has {label}")).bounds, 0.5, 0.5)
    }

    /// Turns the wheel over the rows; positive is down.
    pub fn wheel(&mut self, distance: f32) -> &mut Self {
        let at = self.in_column(0.5, 0.5);
        self.viewer.input(Input::Wheel { at, delta: CssVector::new(0.0, distance) });
        self
    }

    /// Presses a key, named as browsers name it.
    pub fn key(&mut self, key: &str) -> &mut Self {
        assert!(self.viewer.key(&KeyPress { key: key.to_owned(), ..KeyPress::default() }));
        self
    }

    /// Presses a key while a field has the caret.
    pub fn key_in(&mut self, field: Field, key: &str) -> &mut Self {
        let press = KeyPress { key: key.to_owned(), field: Some(field), ..KeyPress::default() };
        assert!(self.viewer.key(&press));
        self
    }

    /// Replaces the text of a field.
    pub fn edit(&mut self, field: Field, text: &str) -> &mut Self {
        self.viewer.act(Action::Edit(field, text.to_owned()));
        self
    }

    fn point(&mut self, phase: PointerPhase, at: CssPoint, touch: bool) -> &mut Self {
        let time = self.now.as_secs_f64() * 1000.0;
        self.viewer.input(Input::Pointer(Pointer { phase, at, time, touch, shift: false }));
        self
    }

    /// One event of the mouse.
    pub fn mouse(&mut self, phase: PointerPhase, at: CssPoint) -> &mut Self {
        self.point(phase, at, false)
    }

    /// One event of a finger.
    pub fn finger(&mut self, phase: PointerPhase, at: CssPoint) -> &mut Self {
        self.point(phase, at, true)
    }

    /// Presses and releases the mouse.
    pub fn click_at(&mut self, at: CssPoint) -> &mut Self {
        self.mouse(PointerPhase::Down, at).mouse(PointerPhase::Up, at)
    }

    /// Clicks the middle of a control.
    pub fn click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.in_control(name, 0.5, 0.5))
    }

    /// Swipes for six frames at `step` CSS pixels a frame, downward if positive, and lets go.
    pub fn swipe(&mut self, step: f32) -> &mut Self {
        let mut at = self.in_column(0.5, 0.5);
        self.finger(PointerPhase::Down, at).frame();
        for _ in 0..6 {
            at.y += step;
            self.finger(PointerPhase::Move, at).frame();
        }
        self.finger(PointerPhase::Up, at)
    }
}
