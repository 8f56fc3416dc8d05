//! Ringside's Bevy app: chrome, painter and browser entry.
