//! Draws the panels, in the frames in which something that they read has changed.

use bevy::{
    ecs::{
        change_detection::Tick,
        component::{ComponentId, Mutable},
        query::FilteredAccessSet,
        system::SystemChangeTick,
    },
    prelude::*,
};
use bevy_egui::egui::epaint::{TessellationOptions, Tessellator};
use ringside_components::{control::Controls, host::Wake, row::Press, screen::Screen};
use ringside_systems::{AddToPhase, Phase};

use super::ui::{self, Shapes};
use crate::Picture;

/// The stages of [`Phase::Chrome`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChromeStage {
    /// Every frame: state that changes all the time is reduced to what panels show of it.
    Summaries,
    /// What the panels last drew is forgotten.
    Begin,
    /// The panels draw, back to front.
    Panels,
    /// Their shapes become the picture's chrome.
    End,
    /// Every frame: what moves with each scroll is painted among the rows.
    Quads,
}

/// The stages that a frame skips if no panel's resources have changed.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pass;

/// The resources that panels take, and when the panels last drew.
#[derive(Resource, Default)]
struct Watched {
    resources: Vec<ComponentId>,
    drawn_at: Option<Tick>,
}

pub fn plugin(app: &mut App) {
    use ChromeStage::*;

    app.init_resource::<Shapes>()
        .init_resource::<Watched>()
        .configure_sets(
            Update,
            (Summaries, Pass.run_if(is_stale), Quads).chain().in_set(Phase::Chrome),
        )
        .configure_sets(Update, (Begin, Panels, End).chain().in_set(Pass))
        .add_to_phase(Begin, |mut controls: ResMut<Controls>| controls.clear())
        .add_to_phase(End, tessellate)
        .add_summary(ui::hovered)
        .add_summary(ui::appearance);
}

/// Adds parts of the chrome.
pub trait AddPanel {
    /// Adds a panel over those added so far. The chrome is drawn again whenever a resource among the
    /// panel's parameters has changed.
    fn add_panel<M>(&mut self, panel: impl IntoSystem<(), (), M> + Copy) -> &mut Self;

    /// Keeps what a system returns as a resource, which changes only when its value does. This is how
    /// a panel reads state that changes with every scroll or token, without being drawn as often.
    fn add_summary<T: Resource<Mutability = Mutable> + Default + PartialEq, M>(
        &mut self,
        summarize: impl IntoSystem<(), T, M>,
    ) -> &mut Self;
}

impl AddPanel for App {
    fn add_panel<M>(&mut self, panel: impl IntoSystem<(), (), M> + Copy) -> &mut Self {
        let access = IntoSystem::into_system(panel).initialize(self.world_mut());
        watch(self.world_mut(), &access);
        self.add_to_phase(ChromeStage::Panels, IntoSystem::into_system(panel))
    }

    fn add_summary<T: Resource<Mutability = Mutable> + Default + PartialEq, M>(
        &mut self,
        summarize: impl IntoSystem<(), T, M>,
    ) -> &mut Self {
        let store = |In(summary): In<T>, mut stored: ResMut<T>| _ = stored.set_if_neq(summary);
        self.init_resource::<T>().add_to_phase(ChromeStage::Summaries, summarize.pipe(store))
    }
}

fn watch(world: &mut World, access: &FilteredAccessSet) {
    // Panels draw into these, and the rows change them in every frame.
    let outputs = [
        world.component_id::<Controls>(),
        world.component_id::<Press>(),
        world.component_id::<Shapes>(),
        world.component_id::<Wake>(),
    ];
    let taken = access.combined_access().try_reads_and_writes();
    let taken = taken.expect("a panel names what it reads, and does not take the whole world");
    let watched = &mut world.resource_mut::<Watched>().into_inner().resources;
    watched.extend(taken.iter().filter(|&id| !outputs.contains(&Some(id))));
    watched.sort_unstable();
    watched.dedup();
}

fn is_stale(world: &World, ticks: SystemChangeTick) -> bool {
    let Watched { resources, drawn_at } = world.resource();
    let mut changes = resources.iter().filter_map(|&id| world.get_resource_change_ticks_by_id(id));
    drawn_at.is_none_or(|drawn_at| changes.any(|it| it.is_changed(drawn_at, ticks.this_run())))
}

/// egui's context is never made. It would bring a second text stack, a third of the download.
fn tessellate(
    mut shapes: ResMut<Shapes>,
    mut picture: ResMut<Picture>,
    mut watched: ResMut<Watched>,
    screen: Res<Screen>,
    ticks: SystemChangeTick,
) {
    // Those discs are in egui's own texture.
    let options = TessellationOptions { prerasterized_discs: false, ..default() };
    let mut tessellator = Tessellator::new(screen.pixel_ratio, options, [1, 1], Vec::new());
    picture.chrome.paint_jobs = tessellator.tessellate_shapes(std::mem::take(&mut shapes.0));
    picture.is_chrome_new = true;
    // What the panels wrote as they drew, such as a scroll that met its end, is already on screen.
    watched.drawn_at = Some(ticks.this_run());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widget::Ui;

    #[derive(Resource, Default)]
    struct Shown(u32);

    #[derive(Resource, Default)]
    struct Draws(u32);

    #[test]
    fn a_panel_is_drawn_when_what_it_takes_has_changed_and_never_else() {
        let mut app = App::new();
        app.add_plugins((ringside_systems::plugin, plugin, crate::picture::plugin))
            .init_resource::<Shown>()
            .init_resource::<Draws>()
            .add_panel(|_: Ui, _: Res<Shown>, mut draws: ResMut<Draws>| draws.0 += 1);
        let draws_so_far = |app: &mut App| {
            (0..3).for_each(|_| app.update());
            app.world().resource::<Draws>().0
        };
        assert_eq!(draws_so_far(&mut app), 1);
        app.world_mut().resource_mut::<Shown>().0 += 1;
        assert_eq!(draws_so_far(&mut app), 2);
    }
}
