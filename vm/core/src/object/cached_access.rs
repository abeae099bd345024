//! Loads and stores through the megamorphic caches, and the code that fills those caches.
use super::{CachePlanning, ExoticBehaviour, MAX_SHARED_COMPUTED_KEYS, NamedProperties, ShapeOps};
use crate::agent::Agent;
use crate::cells::{Key, RawObject};
use crate::code::{CacheHit, DEFINITION, Load, Store, presence_of};
use crate::gc::Raw;
use easy_ext::ext;

#[ext(CachedAccess)]
impl Agent {
    /// Resolves a load, and adds it to the megamorphic cache.
    pub fn resolve_load<'h>(&'h self, object: RawObject<'h>, key: Key) -> Option<CacheHit<'h>> {
        let (atom, hit) = (key.atom()?, CacheHit::of_load(object, object.plan_load(key, self)?, &self.shapes)?);
        object.note_cached(self);
        self.caches.fill_load(hit, atom, (!hit.is_own()).then_some(atom), self);
        Some(hit)
    }

    /// Finds a store in the megamorphic cache, or resolves and adds it. `flavor` is 0 or `DEFINITION`.
    pub fn resolve_store<'h>(&'h self, object: RawObject<'h>, key: Key, flavor: u32) -> Option<CacheHit<'h>> {
        let atom = key.atom()?;
        self.caches.find_store(object, atom | flavor).or_else(|| {
            let plan = object.plan_store(key, flavor == DEFINITION, self)?;
            let is_cacheable = !(key.is_private() && matches!(plan, Store::Own(_)));
            let hit = CacheHit::of_store(object, plan, &self.shapes).filter(|_| is_cacheable)?;
            object.note_cached(self);
            self.caches.fill_store(hit, atom | flavor, store_dependency(hit, atom, flavor), self);
            Some(hit)
        })
    }

    /// Whether an object has a named property, own or inherited. This caches the answer.
    pub fn resolve_presence<'h>(&'h self, object: RawObject<'h>, key: Key) -> Option<bool> {
        // Other dictionaries are mostly tested in order to add to them.
        let is_stable = !object.has_dictionary_shape(self) || self.shapes.get(object.shape()).is_prototype();
        let is_cacheable = is_stable && !self.caches.is_crowded();
        let atom = key.atom().filter(|_| is_cacheable && object.exotic_for(key, self).is_none())?;
        let is_present = object.find_position(key, self).is_some()
            || object.prototype(self).map_or(Some(None), |prototype| prototype.watch_chain(key, self))?.is_some();
        self.remember_verdict(object, presence_of(atom), is_present, [key]);
        Some(is_present)
    }

    /// Caches a fact about the objects of this one's shape, under a number that is no atom. It must depend only on their
    /// own keys, and on what watched prototypes have under `keys`.
    pub fn remember_verdict<'h, 'k>(
        &'h self,
        object: RawObject<'h>,
        number: u32,
        verdict: bool,
        keys: impl IntoIterator<Item = Key<'k>>,
    ) {
        if let Some(hit) = CacheHit::of_load(object, Load::Inherited(verdict.into()), &self.shapes) {
            object.note_cached(self);
            keys.into_iter().for_each(|key| self.caches.fill_load(hit, number, key.atom(), self));
        }
    }

    /// Assigns or defines a named property through the cache. Returns false if the store needs the slow path.
    #[inline]
    pub fn store_through_cache<'h>(
        &'h self,
        object: RawObject<'h>,
        key: Key,
        value: Raw<'h>,
        is_definition: bool,
    ) -> bool {
        let (Some(atom), flavor) = (key.atom(), if is_definition { DEFINITION } else { 0 }) else { return false };
        let is_record =
            || !object.has_dictionary_shape(self) && object.named_count(self) < MAX_SHARED_COMPUTED_KEYS as usize;
        let resolve = || if is_record() { self.resolve_store(object, key, flavor) } else { None };
        self.caches.find_store(object, atom | flavor).or_else(resolve).and_then(|hit| hit.store(value, self)).is_some()
    }

    /// What the object or its prototypes hold for a named key: a value, an `Accessor`, or undefined. Returns `None` if
    /// the load needs the slow path.
    #[inline]
    pub fn load_through_cache<'h>(&'h self, object: RawObject<'h>, key: Key) -> Option<Raw<'h>> {
        self.caches.find_load(object, key.atom()?).or_else(|| self.resolve_load(object, key))?.load()
    }
}

/// The atom of the prototype property whose change would invalidate this store handler.
pub fn store_dependency(hit: CacheHit, atom: u32, flavor: u32) -> Option<u32> {
    (flavor != DEFINITION && hit.relies_on_prototypes()).then_some(atom)
}
