//! The agent's realms, and which of them is current.
use super::Agent;
use crate::cells::{NativeFunction, RawObject};
use crate::code::{Closure, RealmId};
use crate::realm::Realm;
use std::cell::{Cell, OnceCell};

/// A node in the list of realms. A linked list can grow while its items are borrowed.
struct Link {
    realm: Realm,
    next: OnceCell<Box<Link>>,
}

pub struct Realms {
    first: Link,
    /// Set during `in_realm`.
    entered: Cell<Option<RealmId>>,
}

impl Realms {
    pub(super) fn new() -> Realms {
        Realms { first: Link { realm: Realm::new(RealmId(0)), next: OnceCell::new() }, entered: Cell::new(None) }
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(Some(&self.first), |link| link.next.get().map(Box::as_ref))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Realm> {
        self.links().map(|link| &link.realm)
    }
}

/// Drops the links in a loop, since dropping a long list recursively could overflow the stack.
impl Drop for Realms {
    fn drop(&mut self) {
        let mut rest = self.first.next.take();
        while let Some(mut link) = rest {
            rest = link.next.take();
        }
    }
}

/// A closure's or a built-in's realm. Other functions have none of their own.
pub fn own_realm(function: RawObject) -> Option<RealmId> {
    let of_native = || Some(RealmId(function.cast::<NativeFunction>()?.realm().get()));
    function.cast::<Closure>().map(|closure| closure.code().get().realm).or_else(of_native)
}

impl Agent {
    /// The current realm, which is that of the running function, so a call has nothing to switch. Outside any call it
    /// is the first realm.
    #[inline(always)]
    pub fn realm(&self) -> &Realm {
        if self.realms.first.next.get().is_none() { &self.realms.first.realm } else { self.realm_among_several() }
    }

    #[cold]
    #[inline(never)]
    fn realm_among_several(&self) -> &Realm {
        let running = || self.frames().find_map(|call| own_realm(call.function()));
        self.realm_with_id(self.realms.entered.get().or_else(running).unwrap_or(RealmId(0)))
    }

    /// A fast path may stand in for a built-in only then, since results and errors belong to the built-in's realm.
    #[inline(always)]
    pub fn is_in_current_realm(&self, function: NativeFunction) -> bool {
        function.realm().get() == self.realm().id.0
    }

    pub fn realm_with_id(&self, id: RealmId) -> &Realm {
        self.realms().nth(id.0 as usize).expect("a realm lives as long as its agent")
    }

    pub fn realms(&self) -> impl Iterator<Item = &Realm> {
        self.realms.iter()
    }

    pub fn add_realm(&self) -> RealmId {
        let last = self.realms.links().last().unwrap_or(&self.realms.first);
        let id = RealmId(last.realm.id.0 + 1);
        last.next.get_or_init(|| Box::new(Link { realm: Realm::new(id), next: OnceCell::new() }));
        id
    }

    /// Makes a realm current while `work` runs. `work` cannot run a script, since the agent stays borrowed.
    #[inline]
    pub fn in_realm<T>(&self, id: RealmId, work: impl FnOnce() -> T) -> T {
        let outer = self.realms.entered.replace(Some(id));
        let result = work();
        self.realms.entered.set(outer);
        result
    }
}
