//! Takes the place of the `inventory` crate, and registers nothing.
//!
//! bevy_egui turns on `bevy_reflect`'s default features, and a dependent cannot turn them off. One
//! of them submits every reflected type in Bevy to `inventory`, whose constructors the linker must
//! keep: megabytes of Wasm for a type registry that Ringside never creates.
//!
//! `bevy_reflect` is the only user. `./x test` checks that, since any other would silently break.

use std::marker::PhantomData;

/// Drops a submission.
#[macro_export]
macro_rules! submit {
    ($($value:tt)*) => {};
}

/// Declares nothing.
#[macro_export]
macro_rules! collect {
    ($collected:ty) => {};
}

/// The submissions of a type, of which there are none.
pub enum Submissions<T> {
    /// The value that `inventory::iter::<T>` names.
    #[expect(non_camel_case_types, reason = "the name is the original's")]
    iter,
    #[doc(hidden)]
    Unused(PhantomData<T>),
}

pub use Submissions::iter;

impl<T: 'static> IntoIterator for Submissions<T> {
    type Item = &'static T;
    type IntoIter = std::iter::Empty<&'static T>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::empty()
    }
}
