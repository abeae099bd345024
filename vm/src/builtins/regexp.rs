use crate::heap::{Heap, List, RawObject};
use crate::runtime::Js;

/// Evaluates a literal. The list holds its pattern, its flags, and a hole in which to keep the compiled program.
pub fn from_literal<'h>(_: List<'h>, heap: &'h Heap) -> Js<RawObject<'h>> {
    Err(heap.type_error("Regular expressions are not supported"))
}
