//! Everything around the rows.
//!
//! egui draws the chrome from back to front, and only in frames in which it changes. Each part
//! draws itself and registers its [`Controls`]; what they do is the viewport's business. Labels go
//! through the rows' typesetter, so that titles in any script are shaped correctly and egui needs
//! no fonts of its own.
//!
//! What moves with every scroll is left to the [`instruments`], which paint among the rows.

mod arrangement;
mod ask;
mod bottom_bar;
mod button;
mod composer;
mod cut;
mod dialogs;
mod find_bar;
mod icon;
mod instruments;
mod list;
mod notices;
mod overlays;
mod pen;
mod queue;
mod replay_bar;
mod situation;
mod top_bar;
mod tracks;
mod tray;
mod words;

use bevy::{prelude::*, window::RequestRedraw};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiInput, EguiRenderOutput, begin_pass_system, egui,
    end_pass_system, input::WindowToEguiContextMap, output::process_output_system,
};
use ringside_components::{control::Controls, screen::Screen};
use ringside_systems::Phase;
pub(crate) use situation::error_message;

use crate::Picture;

/// `EguiPlugin` expects a window, a camera and winit's input. Only its pass systems are used here.
pub(crate) fn plugin(app: &mut App) {
    let mut context = EguiContext::default();
    // Those discs are in egui's own texture, which is never uploaded.
    context.get_mut().tessellation_options_mut(|options| options.prerasterized_discs = false);
    app.world_mut().spawn(context);

    let parts = (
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
    );
    let pass =
        (prepare, begin_pass_system, parts.chain(), end_pass_system, process_output_system, finish);
    app.init_resource::<EguiGlobalSettings>()
        .init_resource::<WindowToEguiContextMap>()
        .init_resource::<Messages<RequestRedraw>>()
        .init_resource::<arrangement::Arrangement>()
        .init_resource::<situation::Situation>()
        .add_systems(Update, arrangement::arrange.in_set(Phase::Arrange))
        .add_systems(
            Update,
            (situation::assess, pass.chain().run_if(situation::needs_drawing), instruments::paint)
                .chain()
                .in_set(Phase::Chrome),
        );
}

fn prepare(mut controls: ResMut<Controls>, mut input: Single<&mut EguiInput>, screen: Res<Screen>) {
    controls.clear();
    input.screen_rect = Some(pen::to_egui(screen.bounds()));
    let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
    viewport.native_pixels_per_point = Some(screen.pixel_ratio);
}

fn finish(
    mut output: Single<&mut EguiRenderOutput>,
    mut picture: ResMut<Picture>,
    mut redraws: ResMut<Messages<RequestRedraw>>,
) {
    picture.chrome = std::mem::take(&mut output.paint_jobs);
    output.textures_delta.clear();
    // The chrome has no animation, so only the viewport's systems decide when a frame is needed.
    redraws.clear();
}
