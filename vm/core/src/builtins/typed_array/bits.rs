//! Elements as bit patterns, so that searching, sorting and reversing depend only on the element size.
use crate::cells::Bytes;
use crate::object::ElementType;
use std::cell::Cell;

/// Evaluates the body with a constant that is the size of an element.
macro_rules! with_size {
    ($element:expr, |$size:ident| $body:expr) => {
        with_size!($element, $size, $body, 1 => 1, 2 => 2, 4 => 4, _ => 8)
    };
    ($element:expr, $size:ident, $body:expr, $($pattern:pat => $bytes:literal),*) => {
        match $element.size() {
            $($pattern => {
                const $size: usize = $bytes;
                $body
            })*
        }
    };
}
pub(super) use with_size;

#[inline(always)]
pub fn read<const SIZE: usize>(element: &[Cell<u8>; SIZE]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..SIZE].copy_from_slice(&Bytes::read::<SIZE>(element).unwrap_or([0; SIZE]));
    u64::from_le_bytes(bytes)
}

#[inline(always)]
pub fn write<const SIZE: usize>(element: &[Cell<u8>; SIZE], bits: u64) {
    bits.to_le_bytes().first_chunk::<SIZE>().and_then(|&bytes| Bytes::write(element, bytes));
}

pub fn sign_bit(element: ElementType) -> u64 {
    1 << (8 * element.size() - 1)
}

/// The bits of infinity in a floating-point type, or `None` for an integer type. Every greater magnitude is a NaN.
pub fn infinity(element: ElementType) -> Option<u64> {
    match element {
        ElementType::Float16 => Some(0x7C00),
        ElementType::Float32 => Some(f32::INFINITY.to_bits().into()),
        ElementType::Float64 => Some(f64::INFINITY.to_bits()),
        _ => None,
    }
}
