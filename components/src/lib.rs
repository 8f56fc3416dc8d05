//! The data of Ringside's viewport: components and resources, with the rules that keep each valid.
//!
//! Behaviour that spans several of them lives in `ringside-systems`.
//!
//! This crate knows no browser, GPU or I/O.

pub mod access;
pub mod action;
pub mod anchor;
pub mod bookmarks;
pub mod chooser;
pub mod control;
pub mod direction;
pub mod embedding;
pub mod fetch;
pub mod find;
pub mod gesture;
pub mod home;
pub mod host;
pub mod http;
pub mod input;
pub mod keymap;
pub mod layout;
pub mod list;
pub mod live;
pub mod motion;
pub mod navigation;
pub mod page;
pub mod paged;
pub mod records;
pub mod replay;
pub mod request;
pub mod review;
pub mod rewinds;
pub mod ring;
pub mod route;
pub mod row;
pub mod screen;
pub mod scroll;
pub mod selection;
pub mod steering;
pub mod transcript;
pub mod usage;
pub mod view;
pub mod voice;
pub mod window;
