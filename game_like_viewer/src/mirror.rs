//! The screen in words, for screen readers and for the Tab key.

use bevy::prelude::*;
use ringside_components::{
    action::Action,
    control::{Control, ControlKind, Controls},
    home::{HomeAction, Link},
    review::OpenFile,
    row::Press,
    screen::{Screen, Viewport},
    steering::SteerAction,
    view::Overlay,
};
use ringside_protocol::Role;
use ringside_systems::Rows;
use ringside_typeset::{Document, Spot, Standing, Target};
use serde::Serialize;

use crate::Bounds;

/// Rows longer than this are mirrored only as far as they are on screen.
const WHOLE_ROW_BYTES: usize = 8 << 10;

/// What a screen reader finds.
#[derive(Clone, Debug, Serialize)]
pub struct Mirror {
    /// The visible rows, unless an overlay hides them.
    pub rows: Vec<MirrorRow>,
    /// The chrome's controls and statuses.
    pub controls: Vec<MirrorControl>,
    /// Whether an overlay is open, so that the controls are its own.
    pub modal: bool,
}

/// A visible row.
#[derive(Clone, Debug, Serialize)]
pub struct MirrorRow {
    /// Identifies it from one mirror to the next.
    pub name: String,
    /// Who speaks, and when.
    pub label: String,
    /// The text as it is shown.
    pub text: String,
    /// Its visible folds, links and buttons.
    pub controls: Vec<MirrorControl>,
}

/// A control or a status.
#[derive(Clone, Debug, Serialize)]
pub struct MirrorControl {
    /// Identifies it to [`Viewer::activate`](crate::Viewer::activate).
    pub name: String,
    /// What it is called, or what it says.
    pub label: String,
    /// Its ARIA role: `button`, `link`, `slider`, `status`, `note` for text, or `group` for a list that scrolls.
    pub role: &'static str,
    /// Where its focus ring goes.
    pub bounds: Bounds,
    /// Whether it does nothing for now.
    pub disabled: bool,
    /// Whether a toggle is on.
    pub pressed: Option<bool>,
    /// Whether a fold is open.
    pub expanded: Option<bool>,
    /// A slider's value, from 0 to 1.
    pub value: Option<f32>,
    /// Whether the keyboard goes on to the rows once it has been used.
    pub yields: bool,
    /// What a click does.
    #[serde(skip)]
    pub action: Option<Action>,
}

impl Mirror {
    /// The controls of the chrome, then those of the rows.
    pub fn into_controls(self) -> impl Iterator<Item = MirrorControl> {
        self.controls.into_iter().chain(self.rows.into_iter().flat_map(|row| row.controls))
    }
}

impl MirrorControl {
    fn button(name: String, label: &str, bounds: Bounds, action: Option<Action>) -> Self {
        let (label, disabled) = (label.to_owned(), action.is_none());
        let (role, pressed, expanded, value) = ("button", None, None, None);
        let yields = matches!(
            action,
            Some(
                Action::Open(_)
                    | Action::OpenCaller(_)
                    | Action::Home(HomeAction::Open(
                        Link::Session(_) | Link::Hit(..) | Link::Row(..)
                    ))
            )
        );
        Self { name, label, role, bounds, disabled, pressed, expanded, value, yields, action }
    }

    fn of_chrome(control: &Control) -> Option<Self> {
        let action = control.action();
        // The next question's button is another, so that a repeated key does not reach it.
        let name = match &action {
            Some(Action::Steer(SteerAction::Command(command)))
                if let Some(id) = command.subject() =>
            {
                format!("{}@{id}", control.name)
            }
            _ => control.name.to_string(),
        };
        let button = Self::button(name, &control.label, control.rect.into(), action);
        match &control.kind {
            ControlKind::Button(_) => Some(button),
            ControlKind::Toggle(_, on) => Some(Self { pressed: Some(*on), ..button }),
            ControlKind::Slider(slider) => {
                Some(Self { role: "slider", value: Some(slider.value), disabled: false, ..button })
            }
            ControlKind::Status => Some(Self { role: "status", disabled: false, ..button }),
            ControlKind::Text => Some(Self { role: "note", disabled: false, ..button }),
            ControlKind::Scroller { .. } => Some(Self { role: "group", disabled: false, ..button }),
            ControlKind::Field(..) | ControlKind::Panel | ControlKind::Backdrop => None,
        }
    }
}

pub(crate) fn read(
    controls: Res<Controls>,
    file: Res<OpenFile>,
    overlay: Res<Overlay>,
    typesetter: Res<Press>,
    rows: Rows,
    screen: Res<Screen>,
    viewport: Res<Viewport>,
) -> Mirror {
    let modal = *overlay != Overlay::None;
    let mirrored = rows.visible().filter(|_| !modal && file.is_none()).map(|(slot, key, body)| {
        let name = format!("{}:{}-{}", key.object_id, key.raw_start, key.raw_end);
        let mut controls = Vec::new();
        rows.targets(slot, |rect, target, label| {
            let on_screen = screen.css_rect(rect.translate(slot.origin(&viewport).to_vector()));
            let button = MirrorControl::button(
                format!("{name}@{},{}", rect.min.x, rect.min.y),
                label,
                on_screen.into(),
                Some(Action::Use(key.clone(), target.clone())),
            );
            controls.push(match target {
                Target::Fold(fold) => {
                    MirrorControl { expanded: Some(body.is_open(*fold)), ..button }
                }
                Target::Link(_) => MirrorControl { role: "link", ..button },
                _ => button,
            });
        });
        let undone = (body.standing() != Standing::Stands).then_some("undone");
        let details = body.row().label.as_deref().into_iter().chain(undone);
        let speaker = details.fold(speaker(body.row().role).to_owned(), |all, it| all + ", " + it);
        let label = match body.row().at {
            Some(at) => format!("{speaker}, {}", typesetter.calendar().time(at)),
            None => speaker,
        };
        let text = shown_text(body, -slot.top, viewport.height() - slot.top);
        MirrorRow { name, label, text, controls }
    });
    Mirror {
        rows: mirrored.collect(),
        controls: controls.reachable().iter().filter_map(MirrorControl::of_chrome).collect(),
        modal,
    }
}

fn shown_text(body: &Document, top: i32, bottom: i32) -> String {
    let is_small = body.row().text.len() <= WHOLE_ROW_BYTES && body.row().calls.is_empty();
    let start = if is_small || top <= 0 { Spot::START } else { body.spot_at_y(top) };
    let end = if is_small || bottom >= body.height() { Spot::END } else { body.spot_at_y(bottom) };
    body.text_between(start..end)
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::User => "Prompt",
        Role::Assistant => "Reply",
        Role::Thinking => "Thinking",
        Role::ToolRun => "Tool calls",
        Role::System => "Notice",
        Role::Error => "Error",
        Role::SkillAttached => "Skill",
    }
}
