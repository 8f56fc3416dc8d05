//! The panel that holds the transcripts, or on Home the projects: a sidebar, or on a narrow screen a drawer.

use bevy::{ecs::system::SystemParam, prelude::Res};
use ringside_components::{
    access::Access,
    action::Action,
    control::ControlKind,
    home::{Home, HomeAction, HomeVisit, Projects},
    list::TranscriptList,
    transcript::OpenTranscript,
    usage::Usage,
    view::Overlay,
};
use ringside_protocol::FilterName;
use ringside_typeset::Palette;

use super::{home::projects, list, regions::Regions, wordmark::wordmark};
use crate::widget::{
    BODY, Button, Icon, Node, SMALL, Side, TARGET, TextView, Ui, column, row, stack,
};

/// The line under the entries that names the user.
const USER_HEIGHT: f32 = 52.0;

/// All that the panel shows.
#[derive(SystemParam)]
pub(super) struct SideContent<'w> {
    access: Res<'w, Access>,
    home: Res<'w, Home>,
    list: Res<'w, TranscriptList>,
    overlay: Res<'w, Overlay>,
    projects: Res<'w, Projects>,
    regions: Res<'w, Regions>,
    transcript: Res<'w, OpenTranscript>,
    usage: Res<'w, Usage>,
    visit: Res<'w, HomeVisit>,
}

pub(super) fn draw_sidebar(mut ui: Ui, content: SideContent) {
    if content.regions.has_sidebar {
        ui.show(content.panel(&ui.palette()), content.regions.list);
    }
}

pub(super) fn draw_drawer(mut ui: Ui, content: SideContent) {
    if *content.overlay == Overlay::Drawer {
        ui.backdrop(0.6);
        ui.show(content.panel(&ui.palette()), content.regions.list);
        let close = Button::close().wide(TARGET).align(1.0, 0.0);
        ui.show(stack().pad(4.0, 4.0).child(close), content.regions.list);
    }
}

impl SideContent<'_> {
    fn picked_project(&self) -> Option<&String> {
        match *self.visit {
            HomeVisit::Usage => self.usage.view.project.as_ref(),
            _ => self.home.query.picked(FilterName::Project).map(|filter| &filter.value),
        }
    }

    fn panel(&self, palette: &Palette) -> Node<'_> {
        let is_home = self.visit.is_here();
        let (scroll, label) = match is_home {
            true => (Projects::SCROLL, "Projects"),
            false => (TranscriptList::SCROLL, "Transcripts"),
        };
        let panel = column()
            .padding([0.0, 1.0, 0.0, 0.0])
            .fill(0.0, palette.panel)
            .scrolls_buttons(scroll, label)
            .rule(Side::Right);
        // The drawer's close button takes the corner.
        let corner = if self.regions.has_sidebar { 0.0 } else { TARGET };
        let head = row().height(52.0).padding([0.0, corner + 4.0, 0.0, 8.0]);
        let user_name = match &*self.access {
            Access::Refused(_) => return panel.child(head.child(wordmark(palette))),
            Access::SignedIn(name) => Some(name.as_deref().unwrap_or("the server's owner")),
            Access::Anonymous => None,
        };

        let home = ControlKind::Button(Some(HomeAction::Show.into()));
        let search =
            Button::new("searchAll", "Search everything", Action::from(HomeAction::Search));
        let head = head
            .child(wordmark(palette).item("home", "Home", home, None, Button::INSET))
            .child(stack().grow())
            .children((!is_home).then(|| search.icon(Icon::Search)))
            .child(Button::new("new", "New workspace", Action::New).icon(Icon::Plus));
        let content = match is_home {
            true => projects::node(&self.projects, self.picked_project(), palette),
            false => list::node(&self.list, self.transcript.id.as_ref(), &self.overlay, palette),
        };
        panel.child(head).child(content.grow()).children(user_name.map(|name| user(name, palette)))
    }
}

fn user<'a>(name: &'a str, palette: &Palette) -> Node<'a> {
    let lines = column()
        .pad(0.0, 7.0)
        .child(TextView::line("Signed in as", SMALL, palette.muted).node().height(17.0))
        .child(TextView::line(name, BODY, palette.text).node().grow());
    row()
        .height(USER_HEIGHT)
        .padding([1.0, 4.0, 0.0, 20.0])
        .rule(Side::Top)
        .child(lines.grow().status("user", format!("Signed in as {name}")))
        .child(Button::worded("signOut", "Sign out", Action::Show(Overlay::SignOut)).wide(88.0))
}
