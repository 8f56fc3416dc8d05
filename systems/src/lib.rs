//! The ECS behaviour of Ringside's viewport.
