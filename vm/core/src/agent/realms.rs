//! The agent's realms, and which of them is current.
use super::Agent;
use crate::cells::{NativeFunction, ObjectHeader, RawObject};
use crate::code::{Closure, RealmId};
use crate::realm::Realm;
use std::cell::{Cell, OnceCell, RefCell};

type Block = Box<[OnceCell<Realm>]>;

/// The realms of an agent. They are stored in blocks of doubling size, so that the table can grow while its items are
/// borrowed, and finding one takes constant time.
pub struct Realms {
    first: Realm,
    /// Block `n` holds the realms from 2^n up to 2^(n+1).
    blocks: OnceCell<Box<[OnceCell<Block>; u32::BITS as usize]>>,
    /// How many ids have been given out.
    count: Cell<u32>,
    /// The ids of the realms that have been freed.
    free: RefCell<Vec<RealmId>>,
    /// Whether any realm but the first is alive.
    has_several: Cell<bool>,
    /// Set during `in_realm`.
    entered: Cell<Option<RealmId>>,
}

impl Realms {
    pub(super) fn new() -> Realms {
        Realms {
            first: Realm::new(RealmId(0)),
            blocks: OnceCell::new(),
            count: Cell::new(1),
            free: RefCell::default(),
            has_several: Cell::new(false),
            entered: Cell::new(None),
        }
    }

    /// Makes the realm if it does not exist yet.
    pub(super) fn get(&self, id: RealmId) -> &Realm {
        let Some(block) = id.0.checked_ilog2() else { return &self.first };
        let make_block = || (0..1 << block).map(|_| OnceCell::new()).collect();
        let realms = self.blocks.get_or_init(Box::default)[block as usize].get_or_init(make_block);
        realms[(id.0 - (1 << block)) as usize].get_or_init(|| Realm::new(id))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Realm> {
        (0..self.count.get()).map(|id| self.get(RealmId(id)))
    }

    pub(super) fn id_limit(&self) -> usize {
        self.count.get() as usize
    }

    /// Frees the realms that a collection found dead. `dead` also has those that were free already.
    pub(super) fn release(&mut self, dead: Vec<RealmId>) {
        for id in dead.iter().filter(|id| id.0 > 0) {
            let block = id.0.ilog2();
            let realms = self.blocks.get_mut().and_then(|blocks| blocks[block as usize].get_mut());
            realms.and_then(|realms| realms[(id.0 - (1 << block)) as usize].get_mut()).map(Realm::reset);
        }
        self.has_several.set(dead.len() + 1 < self.id_limit());
        self.free.replace(dead);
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
        if !self.realms.has_several.get() { &self.realms.first } else { self.realm_among_several() }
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

    #[inline]
    pub fn realm_with_id(&self, id: RealmId) -> &Realm {
        if id.0 == 0 { &self.realms.first } else { self.realms.get(id) }
    }

    pub fn realms(&self) -> impl Iterator<Item = &Realm> {
        self.realms.iter()
    }

    /// The caller must make the realm's global object before the next collection, which would otherwise free it.
    pub fn add_realm(&self) -> RealmId {
        let realms = &self.realms;
        realms.has_several.set(true);
        realms.free.borrow_mut().pop().unwrap_or_else(|| RealmId(realms.count.replace(realms.count.get() + 1)))
    }

    /// Keeps a header's shape alive for as long as the current realm.
    pub fn pin(&self, header: ObjectHeader) -> ObjectHeader<'static> {
        self.shapes.pin(header, self.realm().id.0)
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
