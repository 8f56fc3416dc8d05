//! The projects, each of which narrows Home to itself.

use ringside_components::{
    control::ControlKind,
    home::{HomeAction, Projects},
    paged::Rest,
};
use ringside_protocol::{Filter, FilterName, Project, last_name};
use ringside_typeset::{LabelStyle, Palette};

use super::heading;
use crate::{
    chrome::words,
    widget::{BODY, Node, SMALL, TextView, VirtualList, column, row, selected_tint, stack},
};

const HEIGHT: f32 = 54.0;

pub(in crate::chrome) fn node<'a>(
    projects: &'a Projects,
    picked: Option<&'a String>,
    palette: &Palette,
) -> Node<'a> {
    let uncounted = projects.about.uncounted;
    let list = VirtualList::new(Projects::SCROLL, projects.items.len(), move |ui, index| {
        let project = &projects.items[index];
        let entry = entry(project, picked == Some(&project.folder), uncounted == 0, &ui.palette());
        stack().pad(8.0, 0.0).child(entry)
    });
    let remark = match &projects.rest {
        Rest::Nothing if uncounted > 0 => format!("Looking into {uncounted} more…"),
        Rest::Nothing if projects.items.is_empty() => "None yet.".into(),
        _ => String::new(),
    };
    let remark = TextView::line(remark, SMALL, palette.muted).node().pad(20.0, 0.0).height(36.0);
    column()
        .child(heading("Projects", palette).pad(20.0, 0.0))
        .child(list.item_height(HEIGHT).with_thumb().trailer(remark).node().grow())
}

fn entry<'a>(project: &'a Project, is_picked: bool, is_total: bool, palette: &Palette) -> Node<'a> {
    let Project { folder, sessions, worktrees, .. } = project;
    let action = match is_picked {
        true => HomeAction::Unpick(FilterName::Project),
        false => HomeAction::Pick(Filter::new(FilterName::Project, folder)),
    };
    let name = last_name(folder);
    let worktrees = (*worktrees > 0).then(|| words::count(*worktrees, "worktree"));
    let count = format!("{sessions}{}", if is_total { "" } else { "+" });
    let label = words::series([
        Some(folder.clone()),
        Some(format!("sessions: {count}")),
        worktrees.clone(),
    ]);

    let path = TextView::line(folder, SMALL, palette.muted).or_shorter(words::path_ends(folder));
    let aside =
        |words| TextView::line(words, SMALL, palette.muted).node().padding([0.0, 0.0, 0.0, 10.0]);
    let ink = if is_picked { palette.strong } else { palette.text };
    let title = TextView::line(name, LabelStyle { bold: is_picked, ..BODY }, ink);
    let kind = ControlKind::Toggle(action.into(), is_picked);
    let tint = is_picked.then(|| selected_tint(palette));
    column()
        .pad(12.0, 7.0)
        .item(format!("project:{folder}"), label, kind, tint, 2.0)
        .child(row().height(21.0).child(title.node().grow()).child(aside(count)))
        .child(row().grow().child(path.node().grow()).children(worktrees.map(aside)))
}
