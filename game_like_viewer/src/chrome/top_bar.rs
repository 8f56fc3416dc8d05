//! The transcript's title, and the buttons that open things.

use bevy::prelude::Res;
use ringside_components::{
    action::{Action, FindAction},
    control::ControlKind,
    embedding::Features,
    transcript::Transcript,
    view::Overlay,
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{Pen, SMALL, TITLE},
    words,
};

pub(super) fn draw(mut pen: Pen, features: Res<Features>, transcript: Res<Transcript>) {
    let palette = pen.palette();
    let mut bar = pen.regions.top_bar;
    pen.control("topBar", "", bar, ControlKind::Panel);
    pen.fill({ bar }.cut_bottom(1.0), 0.0, palette.border);
    bar = bar.inflate(-4.0, -4.0);

    if features.has_list && !pen.regions.has_sidebar {
        let button = Button::new("list", "Transcripts", Action::Show(Overlay::Drawer));
        pen.button(button.icon(Icon::List), bar.cut_left(TARGET));
    }
    if let Some(parent) = transcript.summary.as_ref().and_then(|summary| summary.parent.clone()) {
        let button = Button::new("parent", "Open the parent transcript", Action::Open(parent));
        pen.button(button.icon(Icon::Back), bar.cut_left(TARGET));
    }

    let count = 1 + u8::from(features.find) + u8::from(!pen.regions.compact);
    let mut buttons = bar.cut_right(TARGET * f32::from(count));
    if features.find {
        let find = Button::new("find", "Find", Action::Find(FindAction::Open));
        pen.button(find.icon(Icon::Search), buttons.cut_left(TARGET));
    }
    let menu = Button::new("menu", "Options", Action::Show(Overlay::Menu));
    pen.button(menu.icon(Icon::Options), buttons.cut_left(TARGET));
    if !pen.regions.compact {
        pen.button(Button::new("help", "Keys", Action::Show(Overlay::Help)).text("?"), buttons);
    }

    let Some(summary) = &transcript.summary else { return };
    bar.min.x = (bar.min.x + 4.0).max(pen.regions.column.min.x);
    bar = bar.inflate(0.0, -2.0);
    let mut particulars = words::particulars_and_size(summary, &pen.press);
    let uncut = pen.line(&particulars, SMALL, 2.0 * bar.width());
    if pen.size(&uncut).width > bar.width() {
        particulars = words::particulars(summary, &pen.press);
    }
    let title = if particulars.is_empty() { bar } else { bar.cut_top(22.0) };
    pen.text(&summary.title, TITLE, title, palette.strong);
    pen.text(&particulars, SMALL, bar, palette.muted);
}
