//! The ECS data of Ringside's viewport.
