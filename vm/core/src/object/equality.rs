//! The equality comparisons that do no type conversion.
use super::BigIntOps;
use crate::agent::Agent;
use crate::cells::{RawBigInt, RawString};
use crate::gc::Raw;
use crate::string::StringOps;
use easy_ext::ext;
use std::cmp::Ordering;

#[ext(Equality)]
impl Agent {
    /// `===`.
    #[inline]
    pub fn strictly_equal<'h>(&'h self, a: Raw<'h>, b: Raw<'h>) -> bool {
        if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            a == b
        } else if let (Some(a), Some(b)) = (a.cast::<RawString>(), b.cast::<RawString>()) {
            a.equals(b, self)
        } else if let (Some(a), Some(b)) = (a.cast::<RawBigInt>(), b.cast::<RawBigInt>()) {
            a.compare(b) == Ordering::Equal
        } else {
            a == b
        }
    }

    pub fn same_value<'h>(&'h self, a: Raw<'h>, b: Raw<'h>) -> bool {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            _ => self.strictly_equal(a, b),
        }
    }

    #[inline]
    pub fn same_value_zero<'h>(&'h self, a: Raw<'h>, b: Raw<'h>) -> bool {
        self.strictly_equal(a, b) || a.as_number().is_some_and(f64::is_nan) && b.as_number().is_some_and(f64::is_nan)
    }
}
