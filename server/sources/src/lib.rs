//! Finding the agents' own sessions, and reading them in place.
//!
//! A [`Provider`] knows one agent: where it keeps sessions, how to tell them, and what their records
//! say. The [`catalog`] walks folders, and asks the [`Providers`] whose each file is. A session is
//! then read through one of the [`containers`], which cuts it into objects and hands the records of
//! one object to the provider.
//!
//! This crate knows nothing of the store, of live agents or of HTTP.

mod agent;
pub mod catalog;
pub mod containers;
pub mod copy;
pub mod diagnosis;
pub mod disk;
mod heading;
pub mod opening;
mod provider;
pub mod providers;
mod registry;
mod session;
mod shell;
mod side_files;

pub use self::{
    agent::{Agent, Base, Environment, Home, Root},
    containers::log::EarlierLines,
    heading::Heading,
    provider::{ActivityReader, Decoder, FileRole, NameIndex, Provider, Sample, Start, TurnReader},
    registry::{FileKind, LogFile, Providers},
    session::{FileClaim, HeldSession, NativeSession, SessionFile},
    side_files::SideFiles,
};
