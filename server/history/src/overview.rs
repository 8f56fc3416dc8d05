//! What the transcripts add up to: projects and agents.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use ringside_model::{error::Result, paging::ListPage};
use ringside_protocol::{Overview, Project};

use crate::{
    history::History,
    list::EXAMINED_PER_PAGE,
    session::{Sessions, Source},
    table::Item,
};

const PROJECTS_PER_PAGE: usize = 200;

impl History {
    /// The folders of the logs and workspaces that have been described, the latest first.
    pub fn folders(&self) -> Vec<String> {
        let (table, mut seen) = (self.table(), HashSet::new());
        let summaries = table.iter().filter_map(|item| item.summary());
        let own =
            summaries.filter(|it| !it.archived && !it.subagent && (it.workspace || !it.stored));
        own.filter_map(|it| it.cwd.as_deref())
            .filter(|it| seen.insert(*it))
            .map(Into::into)
            .collect()
    }

    /// The overview, with one page of the projects and without the folders.
    pub fn overview(&self, sessions: &dyn Sessions, cursor: Option<&str>) -> Result<Overview> {
        let page = ListPage::at(cursor, PROJECTS_PER_PAGE)?;
        let items: Vec<_> = self.table().iter().cloned().collect();
        let mut examined = 0;
        let described = |item: Arc<Item>| {
            examined += usize::from(item.description.is_none());
            let is_due = item.description.is_none() && examined <= EXAMINED_PER_PAGE;
            if is_due { self.described(sessions, item) } else { item }
        };
        let items: Vec<_> = items.into_iter().map(described).collect();

        let (mut agents, mut projects) =
            (BTreeSet::new(), HashMap::<_, (Project, HashSet<_>)>::new());
        let listed =
            items.iter().filter_map(|item| item.description.as_ref()).filter(|it| it.is_listed);
        for summary in listed.map(|description| &description.summary).filter(|it| !it.subagent) {
            agents.extend(summary.agent.as_deref());
            let Some(folder) = summary.project_folder() else { continue };
            let (project, worktrees) = projects.entry(folder).or_default();
            project.sessions += 1;
            project.updated_at = project.updated_at.max(summary.updated_at);
            worktrees.extend(summary.cwd.as_deref().filter(|_| summary.repository.is_some()));
        }
        let mut projects: Vec<_> = projects.into_iter().collect();
        projects.sort_by_key(|&(folder, (Project { updated_at, .. }, _))| {
            (Reverse(updated_at), folder)
        });
        let cursor = page.next_cursor(projects.len());
        let projects = page.items(projects).map(|(folder, (project, worktrees))| Project {
            folder: folder.into(),
            worktrees: worktrees.len() as u64,
            ..project
        });
        Ok(Overview {
            projects: projects.collect(),
            cursor,
            agents: agents.into_iter().map(Into::into).collect(),
            uncounted: examined.saturating_sub(EXAMINED_PER_PAGE) as u64,
            is_empty: items.iter().all(|item| item.source == Source::Demo),
            ..Overview::default()
        })
    }
}
