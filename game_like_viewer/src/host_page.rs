//! How the page around the canvas should be: its title, cursor, text fields and address.

use bevy::prelude::*;
use ringside_components::{
    control::{ControlKind, Controls},
    gesture::{Gesture, PointerState},
    home::Home,
    input::Field,
    route::{Jumps, Route},
    screen::{CssPoint, Screen},
    transcript::OpenTranscript,
    usage::Usage,
    view::Preferences,
    voice::{Microphone, Voice},
};
use ringside_protocol::SessionId;
use ringside_systems::{Rows, Whereabouts};
use ringside_typeset::Theme;
use serde::Serialize;

use crate::Bounds;

/// The state of the host page that the viewer decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HostPage {
    /// The open transcript, whose draft the composer holds.
    pub session: Option<SessionId>,
    /// Its title.
    pub title: Option<String>,
    /// Whether the light theme is in force.
    pub light: bool,
    /// The CSS cursor.
    pub cursor: &'static str,
    /// The text fields that are shown.
    pub fields: Vec<FieldPlacement>,
    /// What to keep for the next visit.
    pub preferences: Preferences,
    /// The state of the microphone, during a spoken conversation in the open transcript.
    pub microphone: Option<Microphone>,
    /// Goes up whenever the place just left should become a step of the browser's history.
    pub jumps: u32,
}

/// Where a text field goes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldPlacement {
    /// Which field.
    pub field: Field,
    /// Its name and placeholder.
    pub label: String,
    /// Its text.
    pub value: String,
    /// Its place.
    pub bounds: Bounds,
}

pub(crate) fn read(
    controls: Res<Controls>,
    pointer_state: Res<PointerState>,
    jumps: Res<Jumps>,
    preferences: Res<Preferences>,
    rows: Rows,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
    voice: Res<Voice>,
) -> HostPage {
    let fields = controls.reachable().iter().filter_map(|control| {
        let ControlKind::Field(field, value) = &control.kind else { return None };
        let (label, bounds) = (control.label.to_string(), control.rect.into());
        Some(FieldPlacement { field: *field, label, value: value.clone(), bounds })
    });
    HostPage {
        session: transcript.id.clone(),
        title: transcript.summary.as_ref().map(|summary| summary.title.clone()),
        light: preferences.theme(&screen) == Theme::Light,
        cursor: match (&pointer_state.gesture, pointer_state.hover()) {
            (Gesture::Selecting, _) => "text",
            (_, Some(point)) => cursor_at(point, &controls, &rows),
            _ => "default",
        },
        fields: fields.collect(),
        preferences: *preferences,
        microphone: voice.0,
        jumps: jumps.0,
    }
}

fn cursor_at(point: CssPoint, controls: &Controls, rows: &Rows) -> &'static str {
    match controls.at(point).map(|control| &control.kind) {
        Some(ControlKind::Button(Some(_)) | ControlKind::Toggle(..)) => "pointer",
        None if rows.action_at(point).is_some() => "pointer",
        None if rows.is_text_at(point) => "text",
        _ => "default",
    }
}

/// The route that returns to what is on screen, unless the viewer is between places.
pub(crate) fn route(home: Res<Home>, usage: Res<Usage>, whereabouts: Whereabouts) -> Option<Route> {
    match whereabouts.is_on_home() {
        true => Some(Route::Home(home.query.clone())),
        false if whereabouts.is_on_usage() => Some(Route::Usage(usage.view.clone())),
        false => whereabouts.in_transcript(),
    }
}
