//! Cache handlers: how a cache records an access to a named property, and how a hit performs it.
use crate::cells::{Place, RawObject, ShapeId, Shapes, flags};
use crate::gc::{Field, Heap, Raw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load<'h> {
    /// The slot holds the value, or with `is_accessor` an `Accessor`.
    Own { place: Place, is_accessor: bool },
    /// A prototype's value or `Accessor`, or undefined if no object in the chain has the key.
    Inherited(Raw<'h>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store<'h> {
    Own(Place),
    Add(Place, ShapeId),
    /// A prototype's `Accessor`.
    Inherited(Raw<'h>),
}

/// The cached access for one shape. It is an inherited value or `Accessor`, or else an encoded action on an own slot.
///
/// ```text
/// action:  0xFFFF | mode (3 bits) | the shape after adding (29) | word or index (16)
/// ```
#[derive(Clone, Copy)]
pub(super) struct CacheHandler(pub u64);

const ACTION: u64 = 0xFFFF << 48;
/// The slot is out of line.
const EXTRA: u64 = 1 << 45;
const ACCESSOR: u64 = 1 << 46;
const ADD: u64 = 1 << 47;

/// How machine code reads a load's handler: the bits from `MODE_SHIFT` up say what it is.
pub mod handler_bits {
    pub const MODE_SHIFT: u8 = super::EXTRA.trailing_zeros() as u8;
    pub const INLINE: i32 = (super::ACTION >> MODE_SHIFT) as i32;
    pub const OUT_OF_LINE: i32 = INLINE + 1;
}

/// An object, and the cache handler for the shape that the object had when this was made.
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

    /// Encodes an action. It asserts what later hits will assume of every object with this shape.
    fn of_action(object: RawObject<'h>, place: Place, mode: u64, next: ShapeId, shapes: &Shapes) -> Option<Self> {
        let shape = object.shape();
        let (index, mode) = match place {
            Place::Inline(word) => (word, mode),
            Place::OutOfLine(index) => (index, mode | EXTRA),
        };
        assert!(mode & EXTRA != 0 || shapes.keeps_inline_slot(shape, index));
        assert!(mode & ADD == 0 || shapes.get(next).root() == shapes.get(shape).root());
        let handler = CacheHandler(ACTION | mode | u64::from(next.0) << 16 | index as u64);
        (index < 1 << 16 && next.0 < 1 << 29).then_some(CacheHit { object, shape, handler })
    }

    /// Returns `None` if the slot's index is too large to encode.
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
    pub fn is_out_of_line(self) -> bool {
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

    /// Whether a change to a prototype could invalidate this store handler.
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
        debug_assert!(self.is_own() && !self.is_out_of_line());
        // SAFETY: `of_action` has checked that every object of the shape has this slot.
        unsafe { self.object.inline_slot_unchecked(self.index()) }
    }

    /// The out-of-line slot of an own property, if the object's list is long enough.
    #[inline(always)]
    pub fn extra_slot(self) -> Option<Field<'h>> {
        self.object.out_of_line_list()?.field(self.index())
    }

    /// Gives the object the shape that has the new property.
    ///
    /// # Safety
    /// The handler must add a property.
    #[inline(always)]
    pub unsafe fn finish_adding(self) {
        debug_assert!(self.is_own() && self.adds());
        // SAFETY: `of_action` has checked that both shapes have the same root, and so the same layout.
        unsafe { self.object.header().set_detail((self.handler.0 >> 16) as u32 & ((1 << 29) - 1)) }
    }

    /// What the property's slot holds: a value or an `Accessor`.
    #[inline(always)]
    pub fn load(self) -> Option<Raw<'h>> {
        // SAFETY: the tests of `is_own` and `is_out_of_line` are the preconditions of the calls that they guard.
        unsafe {
            if !self.is_own() {
                Some(self.inherited())
            } else if self.is_out_of_line() {
                Some(self.extra_slot()?.get())
            } else {
                Some(self.inline_slot().get())
            }
        }
    }

    /// Performs a store through `write`. Returns `None` if it needs a setter or a longer out-of-line list, or if the
    /// object is not extensible.
    #[inline(always)]
    fn store_with(self, write: impl FnOnce(Field<'h>) -> bool) -> Option<()> {
        if !self.is_own() || self.adds() && self.object.has_flag(flags::NOT_EXTENSIBLE) {
            return None;
        }
        // SAFETY: the property is own, and the tests of `is_out_of_line` and `adds` guard the calls that require them.
        unsafe {
            write(if self.is_out_of_line() { self.extra_slot()? } else { self.inline_slot() }).then_some(())?;
            if self.adds() {
                self.finish_adding();
            }
        }
        Some(())
    }

    /// `store` for the interpreter's fast paths. Returns `None`, and changes nothing, if the store would need a call.
    #[inline(always)]
    pub fn try_store(self, value: Raw<'h>, heap: &Heap) -> Option<()> {
        self.store_with(
            #[inline(always)]
            |slot| slot.try_set(value, heap),
        )
    }

    /// Performs a store. Returns `None` if it needs a setter, or adds to an object that is not extensible.
    #[inline]
    pub fn store(self, value: Raw<'h>, heap: &'h Heap) -> Option<()> {
        if self.is_own() && self.is_out_of_line() {
            self.object.make_slot(Place::OutOfLine(self.index()), heap);
        }
        self.store_with(|slot| {
            slot.set(value, heap);
            true
        })
    }
}
