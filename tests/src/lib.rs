//! Headless tests of the whole of Ringside.
