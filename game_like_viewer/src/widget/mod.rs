//! The widgets that the chrome is made of, drawn with egui.
//!
//! A panel is a system that takes a [`Ui`] and the resources that it shows. It builds a tree of
//! [`Node`]s and has the `Ui` lay it out in a rectangle:
//!
//! ```text
//! fn draw(mut ui: Ui, regions: Res<Regions>) {
//!     let words = TextView::line("Saved", BODY, ui.palette().text);
//!     let bar = row().pad(4.0, 4.0).child(words.node().grow()).child(Button::close());
//!     ui.show(bar, regions.top_bar);
//! }
//! ```
//!
//! [`AddPanel::add_panel`] draws it again whenever one of those resources changes, and never else.
//!
//! Whatever can be operated or should be heard registers a
//! [`Control`](ringside_components::control::Control) as it is drawn. Pointers hit-test that list,
//! and the screen reader's mirror is made from it, which gives each control its Tab stop and keys.
//!
//! Labels go through the rows' typesetter, so that titles in any script are shaped correctly and
//! egui needs no fonts of its own.

mod button;
mod chart;
mod code;
mod decoration;
mod field;
mod icon;
mod layout;
mod list;
mod menu;
mod node;
mod pass;
mod snippet;
mod style;
mod text;
mod ui;

pub(crate) use self::{
    button::{Button, tab},
    chart::bar_chart,
    code::code_line,
    decoration::{Side, dot},
    field::text_field,
    icon::Icon,
    layout::wrap_lines,
    list::VirtualList,
    menu::{MenuItem, show_menu},
    node::{Node, column, row, space, stack},
    pass::{AddPanel, ChromeStage, plugin},
    snippet::snippet,
    style::{BODY, CODE, RADIUS, SMALL, SMALL_BOLD, TARGET, TITLE, faded, selected_tint},
    text::TextView,
    ui::{Hovered, Ui, to_egui},
};

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;
    use ringside_components::{screen::Screen, view::Preferences};

    use super::Ui;
    use crate::Viewer;

    /// Runs a function as a panel would be run.
    pub fn with_ui<T: 'static>(run: impl Fn(&mut Ui) -> T + Send + Sync + 'static) -> T {
        let mut viewer = Viewer::new(Screen::default(), Preferences::default());
        viewer.world().run_system_once(move |mut ui: Ui| run(&mut ui)).unwrap()
    }
}
