//! Everything around the rows, as panels made of [`widget`](crate::widget)s.
//!
//! Each panel draws itself and registers its controls; what they do is the viewport's business.

mod agent_settings;
mod ask;
mod bottom_bar;
mod chooser;
mod composer;
mod dialogs;
mod draft_cards;
mod entry;
mod find_bar;
mod full_image;
mod help;
mod home;
mod list;
mod menu;
mod notices;
mod progress;
mod quads;
mod queue;
mod rail;
mod records;
mod regions;
mod replay_bar;
mod replay_events;
mod review;
mod scroll_indicators;
mod side_panel;
mod top_bar;
mod tracks;
mod usage;
mod wordmark;
mod words;
mod workspace_cards;

use bevy::prelude::App;
pub(crate) use notices::Errors;

use crate::widget::AddPanel;

/// Adds the panels, back to front. One that keeps state of its own is added by its plugin.
pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(regions::plugin)
        .add_plugins(notices::emptiness_plugin)
        .add_panel(home::draw)
        .add_panel(usage::draw)
        .add_panel(top_bar::draw)
        .add_panel(side_panel::draw_sidebar)
        .add_plugins(tracks::plugin)
        .add_plugins(bottom_bar::plugin)
        .add_panel(composer::draw)
        .add_panel(workspace_cards::draw)
        .add_panel(replay_bar::draw)
        .add_panel(replay_events::draw)
        .add_panel(review::draw_beside)
        .add_panel(find_bar::draw)
        .add_plugins(notices::plugin)
        .add_panel(side_panel::draw_drawer)
        .add_panel(review::draw_sheet)
        .add_plugins(menu::plugin)
        .add_panel(help::draw)
        .add_panel(records::draw)
        .add_plugins(full_image::plugin)
        .add_panel(dialogs::draw)
        .add_panel(chooser::draw)
        .add_panel(notices::draw_toast)
        .add_plugins((scroll_indicators::plugin, rail::plugin));
}
