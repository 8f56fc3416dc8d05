//! What a host that embeds the viewer leaves out or changes.

use bevy::prelude::Resource;
use ringside_typeset::{Color, Palette};
use serde::Deserialize;

use crate::{action::Action, input::Field, view::Overlay};

/// What the backend can do beyond serving pages.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Features {
    /// Whether it is a whole Ringside, with a list of transcripts to choose, manage and replay.
    pub has_list: bool,
    /// Whether it can search.
    pub find: bool,
}

impl Features {
    /// Ringside's own server.
    pub const ALL: Self = Self { has_list: true, find: true };
    /// A backend that has pages alone.
    pub const NONE: Self = Self { has_list: false, find: false };

    /// Whether a key or a menu should offer an action.
    pub fn offers(&self, action: &Action) -> bool {
        match action {
            Action::Find(_) => self.find,
            Action::CycleTheme
            | Action::Focus(Field::Filter)
            | Action::Replay(_)
            | Action::Home(_)
            | Action::Bookmark(_)
            | Action::ShowRecords
            | Action::Share
            | Action::SetNotifying(_)
            | Action::SetVoice(_)
            | Action::Review(_)
            | Action::Usage(_)
            | Action::Star(..)
            | Action::Show(
                Overlay::Rename(_) | Overlay::Clear | Overlay::Delete | Overlay::Continue,
            ) => self.has_list,
            _ => true,
        }
    }
}

impl Default for Features {
    fn default() -> Self {
        Self::ALL
    }
}

macro_rules! colors {
    ($($name:ident),*) => {
        /// Colours that replace those of the same name in the [`Palette`] of either theme.
        #[derive(Resource, Clone, Copy, Debug, Default, Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct Colors {
            $(
                #[doc = concat!("In place of [`Palette::", stringify!($name), "`].")]
                pub $name: Option<[u8; 4]>,
            )*
        }

        impl Colors {
            /// A palette with these colours put in.
            pub fn over(&self, mut palette: Palette) -> Palette {
                $(palette.$name = self.$name.map_or(palette.$name, Color);)*
                palette
            }
        }
    };
}

colors!(
    ground, panel, raised, hover, border, text, strong, muted, accent, on_accent, warm, selection
);
