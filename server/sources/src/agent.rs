//! The agents that providers know, and where each usually keeps its sessions.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use ringside_model::about::About;

use crate::shell::Shell;

/// The programs that are VS Code under one name or another, and so can run its extensions.
const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

/// A program that writes sessions.
pub struct Agent {
    /// Stored ids come from it, so its spelling never changes.
    pub id: &'static str,
    /// What people call it.
    pub name: &'static str,
    /// The command that goes on with a session, up to the session's id.
    pub resume: Option<&'static str>,
    /// Where it keeps them.
    pub homes: &'static [Home],
}

/// A usual place for an agent's sessions.
pub struct Home {
    /// What `folder` lies in.
    pub base: Base,
    /// A relative path.
    pub folder: &'static str,
    /// As in a [`Root`].
    pub files: &'static [&'static str],
}

/// A folder that differs from system to system.
#[derive(Clone, Copy)]
pub enum Base {
    /// The user's own.
    User,
    /// That which an environment variable names.
    Variable(&'static str),
    /// `~/.local/share` or `$XDG_DATA_HOME`, on every system.
    XdgData,
    /// Where programs keep their settings.
    Settings,
    /// The folder `User` of VS Code, and that of each of its forks.
    Editors,
}

/// A file or a folder to look for sessions in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    /// Where it is.
    pub path: PathBuf,
    /// If there are any, only files at these paths within it are looked at. Each name may have one `*`.
    pub files: &'static [&'static str],
    /// The id of the agent whose usual place it is.
    pub agent: Option<&'static str>,
}

/// What decides where the usual places are.
pub struct Environment<'a> {
    /// As [`std::env::consts::OS`] spells it.
    pub system: &'a str,
    /// The user's own folder.
    pub home: Option<&'a Path>,
    /// Gives the value of an environment variable.
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
}

impl Agent {
    /// An agent that has no usual place, and cannot go on with a session.
    pub const fn named(id: &'static str, name: &'static str) -> Self {
        Self { id, name, resume: None, homes: &[] }
    }

    /// Its usual places. They need not exist.
    pub fn roots(&self, environment: &Environment) -> Vec<Root> {
        let mut roots = Vec::new();
        for &Home { base, folder, files } in self.homes {
            for base in environment.folders(base) {
                let path = base.components().chain(Path::new(folder).components()).collect();
                let root = Root { path, files, agent: Some(self.id) };
                roots.extend((!roots.contains(&root)).then_some(root));
            }
        }
        roots
    }

    /// A line for this system's shell that goes on with a session, in its folder.
    pub fn resume_command(&self, about: &About) -> Option<String> {
        let id = about.native_id.as_deref().filter(|_| !about.is_subagent)?;
        Shell::OF_THIS_SYSTEM.command_in(about.cwd.as_deref(), self.resume?, id)
    }
}

impl Environment<'_> {
    fn folders(&self, base: Base) -> Vec<PathBuf> {
        let named = |name| (self.variable)(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let in_home = |folder| self.home.map(|home| home.join(folder));
        let settings = || match self.system {
            "macos" => in_home("Library/Application Support"),
            "windows" => named("APPDATA").or_else(|| in_home("AppData/Roaming")),
            _ => named("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
        };
        Vec::from_iter(match base {
            Base::User => in_home(""),
            Base::Variable(name) => named(name),
            Base::XdgData => named("XDG_DATA_HOME").or_else(|| in_home(".local/share")),
            Base::Settings => settings(),
            Base::Editors => {
                let local = EDITORS.map(|editor| Some(settings()?.join(editor).join("User")));
                return local
                    .into_iter()
                    .chain([in_home(".vscode-server/data/User")])
                    .flatten()
                    .collect();
            }
        })
    }
}

impl Root {
    /// Whether a file in it is to be looked at, or a folder to be entered.
    pub(crate) fn admits(&self, path: &Path, is_folder: bool) -> bool {
        let fits = |pattern: &str, name: &std::ffi::OsStr| {
            let name = name.to_string_lossy();
            match pattern.split_once('*') {
                Some((start, end)) => name.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
                None => name == pattern,
            }
        };
        let leads_there = |pattern: &&str| {
            let (mut parts, within) =
                (pattern.split('/'), path.strip_prefix(&self.path).unwrap_or(path));
            within.iter().all(|name| parts.next().is_some_and(|part| fits(part, name)))
                && parts.next().is_some() == is_folder
        };
        self.files.is_empty() || self.files.iter().any(leads_there)
    }
}

impl From<PathBuf> for Root {
    fn from(path: PathBuf) -> Self {
        Self { path, files: &[], agent: None }
    }
}
