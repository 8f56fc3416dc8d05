//! Turns transcript rows into measured, paintable text.
