//! Everything around the rows, drawn by egui from back to front.
//!
//! Each part draws itself and registers its [`Controls`]; what they do is the viewport's business.
//! Labels go through the rows' typesetter, so that titles in any script are shaped correctly and
//! egui needs no fonts of its own.

mod arrangement;
mod bottom_bar;
mod button;
mod composer;
mod cut;
mod dialogs;
mod find_bar;
mod icon;
mod list;
mod notices;
mod overlays;
mod pen;
mod replay_bar;
mod top_bar;
mod tracks;
mod tray;
mod words;

use bevy::{prelude::*, window::RequestRedraw};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiInput, begin_pass_system, egui, end_pass_system,
    input::WindowToEguiContextMap, output::process_output_system,
};
pub(crate) use notices::error_message;
use ringside_components::{control::Controls, gesture::Hand, screen::Screen};
use ringside_systems::Phase;

/// `EguiPlugin` expects a window, a camera and winit's input. Only its pass systems are used here.
pub(crate) fn plugin(app: &mut App) {
    app.world_mut().spawn(EguiContext::default());
    app.init_resource::<EguiGlobalSettings>()
        .init_resource::<WindowToEguiContextMap>()
        .init_resource::<Messages<RequestRedraw>>()
        .init_resource::<arrangement::Arrangement>()
        .init_resource::<pen::Hovered>()
        .add_systems(Update, arrangement::arrange.in_set(Phase::Arrange))
        .add_systems(
            Update,
            (
                (prepare, begin_pass_system).chain(),
                (
                    notices::edges,
                    notices::empty_state,
                    top_bar::draw,
                    list::draw_sidebar,
                    tracks::draw,
                    bottom_bar::draw,
                    composer::draw,
                    tray::draw,
                    replay_bar::draw,
                    find_bar::draw,
                    notices::error,
                    notices::copy_button,
                    list::draw_drawer,
                    overlays::draw,
                    notices::toast,
                )
                    .chain(),
                (end_pass_system, process_output_system, ignore_redraws).chain(),
            )
                .chain()
                .in_set(Phase::Chrome),
        );
}

fn prepare(
    mut controls: ResMut<Controls>,
    mut hovered: ResMut<pen::Hovered>,
    mut input: Single<&mut EguiInput>,
    hand: Res<Hand>,
    screen: Res<Screen>,
) {
    let control = hand.hover().and_then(|point| controls.at(point));
    hovered.0 = control.map(|control| control.name.clone());
    controls.clear();

    input.screen_rect = Some(pen::to_egui(screen.bounds()));
    let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
    viewport.native_pixels_per_point = Some(screen.pixel_ratio);
}

/// The chrome has no animation, so only the viewport's systems decide when a frame is needed.
fn ignore_redraws(mut redraws: ResMut<Messages<RequestRedraw>>) {
    redraws.clear();
}

/// A new context sends its texture afresh.
pub(crate) fn forget_textures(mut context: Single<&mut EguiContext>) {
    **context = EguiContext::default();
}
