//! Where formulas come from.

use std::task::Poll;

use ringside_math::Formula;

/// Does what [`ringside_math::set`] does, or says that it cannot yet.
#[derive(Clone, Copy)]
pub struct FormulaSetter(pub fn(&str, bool) -> Poll<Option<Formula>>);

impl FormulaSetter {
    /// The one that needs no waiting, and is linked only into programs that name it.
    pub const BUILT_IN: Self = Self(|tex, is_display| ringside_math::set(tex, is_display).into());
}

impl Default for FormulaSetter {
    /// On Wasm formulas are left as source, since a host there may rather load a setter later.
    fn default() -> Self {
        if cfg!(target_arch = "wasm32") { Self(|_, _| None.into()) } else { Self::BUILT_IN }
    }
}
