//! Typed views of cells and of their fields, and the write barrier.
use super::raw::{NUMBER_TAG, UNDEFINED};
use super::{Heap, Raw, Slot};
use std::marker::PhantomData;

/// A checked conversion from a value to a typed view of it.
pub trait Cast<'h>: Sized {
    fn cast(raw: Raw<'h>) -> Option<Self>;
}

/// What a field can hold.
///
/// # Safety
/// `to_bits` must give a word that the collector can scan.
pub unsafe trait Word<'h>: Copy {
    const IS_WEAK: bool = false;
    const IS_IMMEDIATE: bool = false;
    fn to_bits(self) -> u64;
    /// # Safety
    /// `bits` must come from `to_bits`, and have been kept up to date by the collector.
    unsafe fn from_bits(bits: u64) -> Self;
}

// SAFETY: a `Raw` is a scanned word by definition.
unsafe impl<'h> Word<'h> for Raw<'h> {
    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.bits()
    }
    #[inline(always)]
    unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: passed on from the caller.
        unsafe { Raw::from_bits(bits) }
    }
}

macro_rules! immediate_words {
    ($($type:ty, $to_bits:expr, $from_bits:expr;)*) => {$(
        // SAFETY: the word has the bits of a number or a constant, which the collector skips.
        unsafe impl Word<'_> for $type {
            const IS_IMMEDIATE: bool = true;
            #[inline(always)]
            fn to_bits(self) -> u64 {
                let to_bits: fn(Self) -> u64 = $to_bits;
                to_bits(self)
            }
            #[inline(always)]
            unsafe fn from_bits(bits: u64) -> Self {
                let from_bits: fn(u64) -> Self = $from_bits;
                from_bits(bits)
            }
        }
    )*};
}

immediate_words! {
    u32, |value| NUMBER_TAG | u64::from(value), |bits| bits as u32;
    // Lengths and indices, which stay below 2^53.
    u64, |value| value | 1 << 63, |bits| bits & !(1 << 63);
    bool, |value| Raw::boolean(value).bits(), |bits| bits == Raw::TRUE.bits();
    f64, |value| Raw::double(value).bits(), |bits| f64::from_bits(bits.wrapping_add(NUMBER_TAG));
}

// SAFETY: the inverted address has the bits of a number, which the collector skips.
unsafe impl<T: Sync> Word<'_> for &'static T {
    const IS_IMMEDIATE: bool = true;
    #[inline(always)]
    fn to_bits(self) -> u64 {
        !(std::ptr::from_ref(self) as u64)
    }
    #[inline(always)]
    unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: this is the address of a static.
        unsafe { &*(!bits as usize as *const T) }
    }
}

// SAFETY: undefined is an immediate, and no cell's bits equal it.
unsafe impl<'h, T: Word<'h> + Cast<'h>> Word<'h> for Option<T> {
    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.map_or(UNDEFINED, T::to_bits)
    }
    #[inline(always)]
    unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: passed on from the caller.
        if bits == UNDEFINED { None } else { Some(unsafe { T::from_bits(bits) }) }
    }
}

/// A weak reference. A major collection sets it to undefined once nothing else keeps its target alive.
#[derive(Clone, Copy)]
pub struct Weak<'h>(pub Raw<'h>);

// SAFETY: the word is a `Raw`, which the collector can scan.
unsafe impl<'h> Word<'h> for Weak<'h> {
    const IS_WEAK: bool = true;
    fn to_bits(self) -> u64 {
        self.0.bits()
    }
    unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: passed on from the caller.
        Weak(unsafe { Raw::from_bits(bits) })
    }
}

/// One word of a cell, which holds a `T`.
#[derive(Clone, Copy)]
pub struct Field<'h, T = Raw<'h>>(&'h Slot, PhantomData<T>);

impl<'h> Field<'h> {
    /// The field of a slot that may hold any value.
    #[inline(always)]
    pub(super) fn of(slot: &'h Slot) -> Self {
        Field(slot, PhantomData)
    }
}

impl<'h, T: Word<'h>> Field<'h, T> {
    /// # Safety
    /// `slot` must be a scanned word of a live cell, and hold a `T`.
    #[inline(always)]
    pub unsafe fn at(slot: *mut u64) -> Self {
        // SAFETY: passed on from the caller. Nothing moves during `'h`.
        Field(unsafe { &*slot.cast() }, PhantomData)
    }

    #[inline(always)]
    pub fn get(self) -> T {
        // SAFETY: the slot holds a `T`.
        unsafe { T::from_bits(self.0.bits()) }
    }

    #[inline(always)]
    pub fn set(self, value: T, heap: &Heap) {
        let bits = value.to_bits();
        if !T::IS_IMMEDIATE {
            heap.write_barrier(self.0, bits);
        }
        self.0.store(bits);
    }

    /// `set` for a type that never needs the write barrier.
    #[inline(always)]
    pub fn set_immediate(self, value: T) {
        const { assert!(T::IS_IMMEDIATE) };
        self.0.store(value.to_bits());
    }

    /// The cheapest form of `set`. Returns false, and stores nothing, if the store might need the barrier.
    #[inline(always)]
    pub fn set_if_no_barrier(self, value: T, heap: &Heap) -> bool {
        let bits = value.to_bits();
        if heap.needs_barrier(bits) && !heap.is_young(self.0.address() as u64) {
            return false;
        }
        self.0.store(bits);
        true
    }

    /// `set` for the interpreter's call-free paths. Returns false, and stores nothing, if the remembered set would have
    /// to grow.
    #[inline(always)]
    pub fn try_set(self, value: T, heap: &Heap) -> bool {
        let bits = value.to_bits();
        if !T::IS_IMMEDIATE && heap.must_remember(self.0, bits) && !heap.try_remember(self.0) {
            return false;
        }
        self.0.store(bits);
        true
    }
}

/// Declares a copyable, typed view of a cell: its tagged pointer, with the conversions that all views have.
///
/// A view with `$note_references` is told how many references to its cell may be about to be stored.
macro_rules! cell_view {
    ($(#[$doc:meta])* $name:ident, $tag:expr, $accepts:expr $(, $note_references:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name<'h>($crate::gc::Raw<'h>);

        #[allow(dead_code, reason = "not every type needs every conversion")]
        impl<'h> $name<'h> {
            #[inline(always)]
            pub fn raw(self) -> $crate::gc::Raw<'h> {
                $(self.$note_references(u8::MAX);)?
                self.0
            }

            /// Converts to a view of a narrower kind.
            #[inline(always)]
            pub fn cast<T: $crate::gc::Cast<'h>>(self) -> Option<T> {
                // SAFETY: a view has its tag. Saying so lets the compiler drop the cast's test of it.
                unsafe { std::hint::assert_unchecked($crate::gc::raw::has_tag(self.0.bits(), $tag)) };
                self.raw().cast()
            }

            #[inline(always)]
            pub fn address(self) -> *mut u64 {
                (self.0.bits() - $tag) as usize as *mut u64
            }

            #[inline(always)]
            pub fn header(self) -> &'h $crate::gc::HeaderInPlace {
                // SAFETY: this is a live cell, and nothing moves during `'h`.
                unsafe { &*self.address().cast() }
            }

            /// # Safety
            /// `cell` must be an initialised cell of this type, allocated during `'h`.
            #[inline(always)]
            pub unsafe fn at(cell: *mut u64) -> Self {
                // SAFETY: passed on from the caller.
                unsafe { $crate::gc::Word::from_bits(cell as u64 + $tag) }
            }
        }

        impl<'h> $crate::gc::Cast<'h> for $name<'h> {
            #[inline(always)]
            fn cast(raw: $crate::gc::Raw<'h>) -> Option<Self> {
                let accepts: fn(u8) -> bool = $accepts;
                let fits = $crate::gc::raw::has_tag(raw.bits(), $tag) && accepts($name(raw).header().kind_number());
                if fits { Some($name(raw)) } else { None }
            }
        }

        // SAFETY: the view is a `Raw`.
        unsafe impl<'h> $crate::gc::Word<'h> for $name<'h> {
            #[inline(always)]
            fn to_bits(self) -> u64 {
                $(self.$note_references(1);)?
                self.0.bits()
            }
            #[inline(always)]
            unsafe fn from_bits(bits: u64) -> Self {
                // SAFETY: passed on from the caller.
                let raw = unsafe { $crate::gc::Raw::from_bits(bits) };
                debug_assert!(<Self as $crate::gc::Cast>::cast(raw).is_some(), "a cell is of another kind");
                $name(raw)
            }
        }

        impl<'h> From<$name<'h>> for $crate::gc::Raw<'h> {
            #[inline(always)]
            fn from(view: $name<'h>) -> Self {
                view.raw()
            }
        }
    };
}
pub(crate) use cell_view;
