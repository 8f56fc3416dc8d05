//! The chrome's interactive parts, as it last drew them.
//!
//! Pointers, the screen reader's mirror and `state()` all work from this one list.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::ObjectId;

use crate::{
    action::Action,
    input::Field,
    page::ObjectInfo,
    replay::ReplayAction,
    review::ReviewAction,
    screen::{CssPoint, CssRect},
    scroll::{ScrollKey, Scrolled},
    usage::UsageAction,
};

/// One interactive rectangle.
#[derive(Clone, Debug)]
pub struct Control {
    /// Its key in `state().controls`.
    pub name: Cow<'static, str>,
    /// What a screen reader calls it.
    pub label: Cow<'static, str>,
    /// Where it takes input.
    pub rect: CssRect,
    /// What it does.
    pub kind: ControlKind,
}

/// What a [`Control`] does.
#[derive(Clone, Debug)]
pub enum ControlKind {
    /// Acts on a click, unless it is disabled.
    Button(Option<Action>),
    /// A button that is on or off.
    Toggle(Action, bool),
    /// Seeks while it is dragged.
    Slider(Slider),
    /// Holds a text field with this value.
    Field(Field, String),
    /// Words that a screen reader announces when they change.
    Status,
    /// Words that a screen reader can read, and does not announce.
    Text,
    /// Takes wheels and drags for a list, whatever buttons lie on it, and keys while it has the focus.
    Scroller {
        /// The list.
        key: ScrollKey,
        /// Whether those buttons move as it scrolls.
        moves_buttons: bool,
    },
    /// Hides from pointers what lies beneath it.
    Panel,
    /// Hides everything beneath it from everyone, and dismisses its overlay on a click.
    Backdrop,
}

impl Control {
    /// Whether a reader would call it a control, unlike a panel or a status.
    pub fn is_operable(&self) -> bool {
        use ControlKind::{Button, Field, Slider, Toggle};
        matches!(self.kind, Button(_) | Toggle(..) | Slider(_) | Field(..))
    }

    /// What a click does.
    pub fn action(&self) -> Option<Action> {
        self.kind.action().cloned()
    }
}

impl ControlKind {
    /// What a click does.
    pub fn action(&self) -> Option<&Action> {
        match self {
            Self::Button(action) => action.as_ref(),
            Self::Toggle(action, _) => Some(action),
            Self::Backdrop => Some(&Action::Dismiss),
            _ => None,
        }
    }
}

/// A thumb on a track.
#[derive(Clone, Debug)]
pub struct Slider {
    /// What its length stands for.
    pub scope: SliderScope,
    /// Whether it runs left to right, and not top to bottom.
    pub horizontal: bool,
    /// Where the thumb is, from 0 to 1.
    pub value: f32,
    /// Where the thumb's middle is at 0 and at 1, along the slider's axis.
    pub travel: [f32; 2],
    /// The thumb's length.
    pub thumb: f32,
}

/// What the length of a [`Slider`] stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum SliderScope {
    /// The raw rows of one object.
    Object(ObjectId, u32),
    /// The whole transcript. Within the object that is on screen, it is exact.
    Transcript(Option<Arc<ObjectInfo>>),
    /// The responses in the plot of a session's context.
    Context,
    /// The bars of the chart of cost.
    CostBars,
    /// The events of a replay.
    Replay,
}

impl Slider {
    /// A point's coordinate on the slider's axis.
    pub fn along(&self, point: CssPoint) -> f32 {
        if self.horizontal { point.x } else { point.y }
    }

    /// The middle of the thumb on that axis.
    pub fn thumb_middle(&self) -> f32 {
        self.travel[0] + self.value * (self.travel[1] - self.travel[0])
    }

    /// The value that puts the thumb's middle at a coordinate.
    pub fn value_at(&self, along: f32) -> f32 {
        ((along - self.travel[0]) / (self.travel[1] - self.travel[0]).max(1.0)).clamp(0.0, 1.0)
    }

    /// The action that goes to a value.
    pub fn seek(&self, share: f32) -> Action {
        match self.scope.clone() {
            SliderScope::Object(object, total_rows) => {
                Action::SeekObject { object, total_rows, share, of_screen: share }
            }
            SliderScope::Transcript(Some(object))
                if let Some(span) = object.share
                    && span.start < share.into()
                    && f64::from(share) < span.end =>
            {
                Action::SeekObject {
                    object: object.id.clone(),
                    total_rows: object.total_rows,
                    share: span.depth_of(share.into()) as f32,
                    of_screen: share,
                }
            }
            SliderScope::Transcript(_) => Action::SeekTranscript(share),
            SliderScope::Context => ReviewAction::SeekContext(share).into(),
            SliderScope::CostBars => UsageAction::PickBar(share).into(),
            SliderScope::Replay => Action::Replay(ReplayAction::Seek(share)),
        }
    }
}

/// Which of so many things, spread evenly over a slider's travel, is nearest to a value.
pub fn index_at(value: f32, count: usize) -> usize {
    (value * count.saturating_sub(1) as f32).round() as usize
}

/// The controls, back to front.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Controls(pub Vec<Control>);

impl Controls {
    fn under(&self, point: CssPoint) -> impl Iterator<Item = &Control> {
        let takes_input =
            |control: &&Control| !matches!(control.kind, ControlKind::Status | ControlKind::Text);
        self.iter().rev().filter(takes_input).filter(move |control| control.rect.contains(point))
    }

    /// The uppermost control at a point. Where there is none, the point is on the rows.
    pub fn at(&self, point: CssPoint) -> Option<&Control> {
        self.under(point).next()
    }

    /// The uppermost control at a point that takes scrolling or stops it.
    fn scroller_at(&self, point: CssPoint) -> Option<&ControlKind> {
        let mut kinds = self.under(point).map(|control| &control.kind);
        kinds.find(|kind| matches!(kind, ControlKind::Scroller { .. } | ControlKind::Backdrop))
    }

    /// What a wheel or a drag at a point scrolls.
    pub fn scrolled_at(&self, point: CssPoint) -> Option<Scrolled> {
        match self.scroller_at(point) {
            Some(ControlKind::Scroller { key, .. }) => Some(Scrolled::Panel(*key)),
            Some(_) => None,
            None => Some(Scrolled::Rows),
        }
    }

    /// Whether the reader can scroll other buttons to a point.
    pub(crate) fn buttons_scroll_at(&self, point: CssPoint) -> bool {
        matches!(self.scroller_at(point), Some(ControlKind::Scroller { moves_buttons: true, .. }))
    }

    /// The controls that no backdrop hides.
    pub fn reachable(&self) -> &[Control] {
        let backdrop =
            self.iter().rposition(|control| matches!(control.kind, ControlKind::Backdrop));
        &self[backdrop.map_or(0, |index| index + 1)..]
    }
}
