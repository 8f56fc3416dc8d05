//! The keys. One table binds them and fills the help, so the two cannot disagree.
//!
//! A key that is not here stays the browser's: reload, zoom, tabs, the address bar.

use serde::Deserialize;

use crate::{
    action::{Action, FindAction},
    bookmarks::BookmarkAction,
    direction::Direction::{Earlier, Newer},
    home::HomeAction,
    input::Field,
    navigation::Landmark,
    review::ReviewAction,
    steering::SteerAction,
    view::Overlay,
};

/// A key going down.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct KeyPress {
    /// The key's value as the browser names it, such as `PageUp` or `?`.
    pub key: String,
    /// Whether Ctrl or Cmd is held.
    pub command: bool,
    /// Whether Shift is held.
    pub shift: bool,
    /// The text field that has the caret.
    pub field: Option<Field>,
}

/// One action and its keys.
pub struct Binding {
    /// Each as [`KeyPress::chord`] writes it.
    pub chords: &'static [&'static str],
    /// What the help says.
    pub meaning: &'static str,
    /// What happens.
    pub action: Action,
}

const fn bind(chords: &'static [&'static str], meaning: &'static str, action: Action) -> Binding {
    Binding { chords, meaning, action }
}

/// Every key, in the order of the help.
pub static BINDINGS: [Binding; 33] = [
    bind(&["↑", "k"], "Scroll up", Action::ScrollLines(Earlier)),
    bind(&["↓", "j"], "Scroll down", Action::ScrollLines(Newer)),
    bind(&["←"], "Scroll a wide table left", Action::ScrollSideways(Earlier)),
    bind(&["→"], "Scroll a wide table right", Action::ScrollSideways(Newer)),
    bind(&["PageUp", "Shift+Space"], "Screen up", Action::ScrollScreen(Earlier)),
    bind(&["PageDown", "Space"], "Screen down", Action::ScrollScreen(Newer)),
    bind(&["Home", "Ctrl+↑"], "Start", Action::Start),
    bind(&["End", "Ctrl+↓"], "Latest", Action::Latest),
    bind(&["p"], "Previous prompt", Action::Step(Landmark::Prompt, Earlier)),
    bind(&["n"], "Next prompt", Action::Step(Landmark::Prompt, Newer)),
    bind(&["F"], "Previous failure", Action::Step(Landmark::Failure, Earlier)),
    bind(&["f"], "Next failure", Action::Step(Landmark::Failure, Newer)),
    bind(&["E"], "Previous edit", Action::Step(Landmark::Edit, Earlier)),
    bind(&["e"], "Next edit", Action::Step(Landmark::Edit, Newer)),
    bind(&["["], "Far back", Action::Turn(Earlier)),
    bind(&["]"], "Far ahead", Action::Turn(Newer)),
    bind(&["v"], "Show or hide the review", Action::Review(ReviewAction::Toggle)),
    bind(&["Ctrl+K"], "Search everything", Action::Home(HomeAction::Search)),
    bind(&["Ctrl+F", "/"], "Find", Action::Find(FindAction::Open)),
    bind(&["Ctrl+G", "F3"], "Earlier match", Action::Find(FindAction::Step(Earlier))),
    bind(&["Ctrl+Shift+G", "Shift+F3"], "Newer match", Action::Find(FindAction::Step(Newer))),
    bind(&["Ctrl+A"], "Select the loaded rows", Action::SelectAll),
    bind(&["b"], "Bookmark a row", Action::Bookmark(BookmarkAction::Here)),
    bind(&["u"], "Raw record of a row", Action::ShowRecords),
    bind(&["l"], "Filter transcripts", Action::Focus(Field::Filter)),
    bind(&["i"], "Write a prompt", Action::Focus(Field::Composer)),
    bind(&["t"], "Show or hide tools", Action::ToggleTools),
    bind(&["h"], "Show or hide thinking", Action::ToggleThinking),
    bind(&["c"], "Conversation only", Action::ToggleConversation),
    bind(&["o"], "Open or fold all tools", Action::ToggleCalls),
    bind(&["r"], "Retry", Action::Retry),
    bind(&["?"], "These keys", Action::Show(Overlay::Help)),
    bind(&["Escape"], "Close", Action::Dismiss),
];

impl KeyPress {
    /// The press as bindings spell it. Shift is left out where it only chose the character.
    pub fn chord(&self) -> String {
        let key = match self.key.as_str() {
            " " => "Space",
            "ArrowUp" => "↑",
            "ArrowDown" => "↓",
            "ArrowLeft" => "←",
            "ArrowRight" => "→",
            key => key,
        };
        let is_character = key.len() == 1;
        let shift = if self.shift && (self.command || !is_character) { "Shift+" } else { "" };
        match (self.command, is_character) {
            (true, true) => format!("Ctrl+{shift}{}", key.to_ascii_uppercase()),
            (true, false) => format!("Ctrl+{shift}{key}"),
            (false, _) => format!("{shift}{key}"),
        }
    }

    /// The character that it would type, if it has missed every field.
    pub fn typed(&self) -> Option<char> {
        let character = self.key.parse().ok().filter(|it| !matches!(it, ' ' | '/' | '?'));
        character.filter(|_| self.field.is_none() && !self.command)
    }

    /// What the press asks for, if it is Ringside's.
    pub fn action(&self) -> Option<Action> {
        let chord = self.chord();
        let bound = BINDINGS.iter().find(|binding| binding.chords.contains(&chord.as_str()));
        let bound = bound.map(|binding| binding.action.clone());
        match (self.field, chord.as_str()) {
            (Some(Field::Find), "Enter") => Some(Action::Find(FindAction::Step(Earlier))),
            (Some(Field::Find), "Shift+Enter") => Some(Action::Find(FindAction::Step(Newer))),
            (Some(Field::Title), "Enter") => Some(Action::Rename),
            (Some(Field::Composer), "Enter" | "Ctrl+Enter") => {
                Some(Action::Steer(SteerAction::Send))
            }
            (Some(Field::Queued), "Enter") => Some(Action::Steer(SteerAction::SaveEdit)),
            (Some(Field::Choice), "Enter") => Some(Action::Choose(0)),
            (Some(Field::Note), "Enter") => Some(Action::Bookmark(BookmarkAction::Save)),
            (None | Some(Field::Search), "Enter") => Some(Action::Home(HomeAction::Choose)),
            (Some(Field::Search), "↑" | "↓")
            | (None, _)
            | (_, "Escape" | "PageUp" | "PageDown") => bound,
            // A field keeps every key that types or moves its caret.
            (_, "/") => None,
            (Some(_), _) => bound.filter(|it| matches!(it, Action::Find(_) | Action::Home(_))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn action(chord: &str, field: Option<Field>) -> Option<Action> {
        let key = chord.rsplit('+').next().unwrap_or_default().to_owned();
        KeyPress { key, command: chord.contains("Ctrl"), shift: chord.contains("Shift"), field }
            .action()
    }

    #[test]
    fn the_browser_keeps_its_keys() {
        let chords =
            ["F5", "F12", "Tab", "Ctrl+r", "Ctrl+l", "Ctrl+t", "Ctrl+n", "Ctrl+p", "Ctrl+c"];
        for chord in chords.into_iter().chain(["Ctrl+-", "Ctrl+0", "Ctrl+[", "Ctrl+PageUp"]) {
            assert_eq!(action(chord, None), None, "{chord}");
        }
    }

    #[test]
    fn a_field_keeps_the_keys_that_edit() {
        for chord in ["n", "/", "Shift+?", " ", "Home", "End", "ArrowUp", "Ctrl+ArrowUp"] {
            assert!(action(chord, None).is_some(), "{chord}");
            assert_eq!(action(chord, Some(Field::Find)), None, "{chord}");
        }
        assert_eq!(action("Escape", Some(Field::Filter)), Some(Action::Dismiss));
        assert_eq!(action("Ctrl+F", Some(Field::Filter)), Some(Action::Find(FindAction::Open)));
    }
}
