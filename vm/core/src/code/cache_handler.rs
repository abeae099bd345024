//! What a cache remembers about an access to a named property, and carrying that access out.
use crate::cells::{Place, RawObject, ShapeId, Shapes, flags};
use crate::gc::{Field, Heap, Raw};

#[derive(Clone, Copy)]
pub enum Load<'h> {
    /// The slot holds the value, or with `is_accessor` an `Accessor`.
    Own { place: Place, is_accessor: bool },
    /// A prototype's value or `Accessor`, or undefined if nothing has the key.
    Inherited(Raw<'h>),
}

#[derive(Clone, Copy)]
pub enum Store<'h> {
    Own(Place),
    Add(Place, ShapeId),
    /// A prototype's `Accessor`.
    Inherited(Raw<'h>),
}

/// What to do for one shape: an inherited value or `Accessor`, or else an action.
///
/// ```text
/// action:  0xFFFF | mode (3 bits) | the shape after adding (29) | word or index (16)
/// ```
#[derive(Clone, Copy)]
pub(super) struct CacheHandler(pub u64);

const ACTION: u64 = 0xFFFF << 48;
/// The slot is in the object's `extra` list.
const EXTRA: u64 = 1 << 45;
const ACCESSOR: u64 = 1 << 46;
const ADD: u64 = 1 << 47;

/// An object, and the handler for the shape that it had when this was made.
#[derive(Clone, Copy)]
pub struct CacheHit<'h> {
    object: RawObject<'h>,
    pub(super) shape: ShapeId,
    pub(super) handler: CacheHandler,
}

impl<'h> CacheHit<'h> {
    /// # Safety
    /// `handler` must come from a `CacheHit` for the object's shape, and have been kept up to date by the collector.
    #[inline(always)]
    pub(super) unsafe fn new(object: RawObject<'h>, handler: CacheHandler) -> Self {
        CacheHit { object, shape: object.shape(), handler }
    }

    fn of_value(object: RawObject<'h>, value: Raw<'h>) -> Option<Self> {
        Some(CacheHit { object, shape: object.shape(), handler: CacheHandler(value.bits()) })
    }

    /// Checks what later hits will assume, for every object of this one's shape.
    fn of_action(object: RawObject<'h>, place: Place, mode: u64, next: ShapeId, shapes: &Shapes) -> Option<Self> {
        let shape = object.shape();
        let (index, mode) = match place {
            Place::Inline(word) => (word, mode),
            Place::Extra(index) => (index, mode | EXTRA),
        };
        assert!(mode & EXTRA != 0 || shapes.keeps_inline_slot(shape, index));
        assert!(mode & ADD == 0 || shapes.get(next).root() == shapes.get(shape).root());
        let handler = CacheHandler(ACTION | mode | u64::from(next.0) << 16 | index as u64);
        (index < 1 << 16 && next.0 < 1 << 29).then_some(CacheHit { object, shape, handler })
    }

    /// `None` if the place is too far out for a handler.
    pub fn of_load(object: RawObject<'h>, load: Load<'h>, shapes: &Shapes) -> Option<Self> {
        match load {
            Load::Own { place, is_accessor } => {
                CacheHit::of_action(object, place, if is_accessor { ACCESSOR } else { 0 }, ShapeId::NONE, shapes)
            }
            Load::Inherited(stored) => CacheHit::of_value(object, stored),
        }
    }

    pub fn of_store(object: RawObject<'h>, store: Store<'h>, shapes: &Shapes) -> Option<Self> {
        match store {
            Store::Own(place) => CacheHit::of_action(object, place, 0, ShapeId::NONE, shapes),
            Store::Add(place, next) => CacheHit::of_action(object, place, ADD, next, shapes),
            Store::Inherited(accessor) => CacheHit::of_value(object, accessor),
        }
    }

    #[inline(always)]
    pub fn object(self) -> RawObject<'h> {
        self.object
    }

    /// Whether the property is, or becomes, the object's own. The next three tests apply only then.
    #[inline(always)]
    pub fn is_own(self) -> bool {
        self.handler.0 >= ACTION
    }

    #[inline(always)]
    pub fn is_extra(self) -> bool {
        self.handler.0 & EXTRA != 0
    }

    #[inline(always)]
    pub fn is_accessor(self) -> bool {
        self.handler.0 & ACCESSOR != 0
    }

    #[inline(always)]
    pub fn adds(self) -> bool {
        self.handler.0 & ADD != 0
    }

    /// Whether a change to a prototype could outdate this handler of an assignment.
    pub fn relies_on_prototypes(self) -> bool {
        !self.is_own() || self.adds()
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.handler.0 as u16 as usize
    }

    /// # Safety
    /// The property must be inherited.
    #[inline(always)]
    pub unsafe fn inherited(self) -> Raw<'h> {
        debug_assert!(!self.is_own());
        // SAFETY: minor collections update caches, and major ones empty them.
        unsafe { Raw::from_bits(self.handler.0) }
    }

    /// # Safety
    /// The property must be own and inline.
    #[inline(always)]
    pub unsafe fn inline_slot(self) -> Field<'h> {
        debug_assert!(self.is_own() && !self.is_extra());
        // SAFETY: `of_action` has checked that every object of the shape has this slot.
        unsafe { self.object.inline_slot_unchecked(self.index()) }
    }

    /// The slot of an own property in the `extra` list, if that list is long enough.
    #[inline(always)]
    pub fn extra_slot(self) -> Option<Field<'h>> {
        self.object.extra_list()?.field(self.index())
    }

    /// Gives the object the shape that has the new property.
    ///
    /// # Safety
    /// The handler must add a property.
    #[inline(always)]
    pub unsafe fn finish_adding(self) {
        debug_assert!(self.is_own() && self.adds());
        // SAFETY: `of_action` has checked that both shapes have one root, and so one layout.
        unsafe { self.object.header().set_detail((self.handler.0 >> 16) as u32 & ((1 << 29) - 1)) }
    }

    /// What the property's slot holds: a value or an `Accessor`.
    #[inline(always)]
    pub fn load(self) -> Option<Raw<'h>> {
        // SAFETY: each call follows the test that it needs.
        unsafe {
            if !self.is_own() {
                Some(self.inherited())
            } else if self.is_extra() {
                Some(self.extra_slot()?.get())
            } else {
                Some(self.inline_slot().get())
            }
        }
    }

    /// Carries out a store through `write`, unless that needs a setter, a longer list or an extensible object.
    #[inline(always)]
    fn store_with(self, write: impl FnOnce(Field<'h>) -> bool) -> Option<()> {
        if !self.is_own() || self.adds() && self.object.has_flag(flags::NOT_EXTENSIBLE) {
            return None;
        }
        // SAFETY: each call follows the test that it needs.
        unsafe {
            write(if self.is_extra() { self.extra_slot()? } else { self.inline_slot() }).then_some(())?;
            if self.adds() {
                self.finish_adding();
            }
        }
        Some(())
    }

    /// `store` for the interpreter's fast paths. It changes nothing where it would have to call anything.
    #[inline(always)]
    pub fn try_store(self, value: Raw<'h>, heap: &Heap) -> Option<()> {
        self.store_with(
            #[inline(always)]
            |slot| slot.try_set(value, heap),
        )
    }

    /// Carries out a store, unless that needs a setter or the object refuses new properties.
    #[inline]
    pub fn store(self, value: Raw<'h>, heap: &'h Heap) -> Option<()> {
        if self.is_own() && self.is_extra() {
            self.object.make_slot(Place::Extra(self.index()), heap);
        }
        self.store_with(|slot| {
            slot.set(value, heap);
            true
        })
    }
}
