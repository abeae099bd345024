//! A realm: one global scope, and one set of the built-in objects. Several can share a heap.
mod globals;
mod intrinsics;

use crate::code::RealmId;
pub use globals::{Binding, Globals, Lexical};
pub use intrinsics::{Intrinsic, Intrinsics, LazyIndex};

/// A realm, which lives as long as its agent.
pub struct Realm {
    pub id: RealmId,
    pub globals: Globals,
    pub intrinsics: Intrinsics,
}

impl Realm {
    pub fn new(id: RealmId) -> Realm {
        Realm { id, globals: Globals::default(), intrinsics: Intrinsics::new() }
    }
}
