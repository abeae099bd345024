//! `Array`. <https://tc39.es/ecma262/#sec-array-objects>
//!
//! Most methods have two paths: one that works on the list of a dense array, and the specification's
//! steps for anything else. The first is chosen after the arguments are converted, since that can run
//! a script that changes the array.
mod access;
mod callbacks;
mod construct;
mod copy;
mod from_async;
mod join;
mod mutate;
mod search;
mod sort;

pub use access::{element, is_array};
pub use join::{join_elements, localize};
pub use sort::merge_sort;

use super::{array_iterator, object};
use crate::heap::{ArrayObject, Heap, PlainObject, Raw, RawObject, flags};
use crate::object::{Attributes, FastCall, Native};
use crate::runtime::{Builtin, IterationKind, Row};
use callbacks::Direction::{Backward, Forward};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Array",
    1,
    construct::call,
    construct::construct,
    &[&[
        Row::prototype(&PROTOTYPE),
        Row::method("isArray", 1, |_, args, vm| Ok(is_array(&args[0], vm)?.into())),
        Row::method("from", 1, construct::from),
        Row::method("fromAsync", 1, from_async::from_async),
        Row::method("of", 0, construct::of),
        Row::SPECIES,
    ]],
);

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Array.prototype",
    make_prototype,
    &[&[
        Row::object("constructor", &CONSTRUCTOR),
        Row::method("at", 1, search::at),
        Row::method("concat", 1, copy::concat),
        Row::method("copyWithin", 2, mutate::copy_within),
        Row::method("fill", 1, mutate::fill),
        Row::method("find", 1, |this, args, vm| Ok(callbacks::find(this, args, Forward, vm)?.1)),
        Row::method("findIndex", 1, |this, args, vm| Ok(callbacks::find(this, args, Forward, vm)?.0)),
        Row::method("findLast", 1, |this, args, vm| Ok(callbacks::find(this, args, Backward, vm)?.1)),
        Row::method("findLastIndex", 1, |this, args, vm| Ok(callbacks::find(this, args, Backward, vm)?.0)),
        Row::method("lastIndexOf", 1, search::last_index_of),
        Row::fast("pop", 0, mutate::pop, FastCall::ArrayPop),
        Row::fast("push", 1, mutate::push, FastCall::ArrayPush),
        Row::method("reverse", 0, mutate::reverse),
        Row::method("shift", 0, mutate::shift),
        Row::method("unshift", 1, mutate::unshift),
        Row::method("slice", 2, copy::slice),
        Row::method("sort", 1, sort::sort),
        Row::method("splice", 2, mutate::splice),
        Row::method("includes", 1, search::includes),
        Row::method("indexOf", 1, search::index_of),
        Row::method("join", 1, join::join),
        Row::method("keys", 0, |this, _, vm| array_iterator::create(this, IterationKind::Keys, vm)),
        Row::method("entries", 0, |this, _, vm| array_iterator::create(this, IterationKind::Entries, vm)),
        Row::object("values", &VALUES),
        Row::method("forEach", 1, callbacks::for_each),
        Row::method("filter", 1, callbacks::filter),
        Row::method("flat", 0, copy::flat),
        Row::method("flatMap", 1, copy::flat_map),
        Row::method("map", 1, callbacks::map),
        Row::method("every", 1, |this, args, vm| Ok((!callbacks::any_gives(false, this, args, vm)?).into())),
        Row::method("some", 1, |this, args, vm| Ok(callbacks::any_gives(true, this, args, vm)?.into())),
        Row::method("reduce", 1, |this, args, vm| callbacks::reduce(this, args, Forward, vm)),
        Row::method("reduceRight", 1, |this, args, vm| callbacks::reduce(this, args, Backward, vm)),
        Row::method("toReversed", 0, copy::to_reversed),
        Row::method("toSorted", 1, sort::to_sorted),
        Row::method("toSpliced", 2, copy::to_spliced),
        Row::method("with", 2, copy::with),
        Row::method("toLocaleString", 0, join::to_locale_string),
        Row::object("toString", &TO_STRING),
        Row::object("@@iterator", &VALUES),
        Row::Computed("@@unscopables", make_unscopables, Attributes::CONFIGURABLE),
    ]],
);

pub static VALUES: Builtin = Builtin::function(
    Native::new("values", 0, |this, _, vm| array_iterator::create(this, IterationKind::Values, vm)),
    &[],
);

/// Typed arrays share it.
pub static TO_STRING: Builtin = Builtin::function(Native::new("toString", 0, join::to_string), &[]);

fn make_prototype(heap: &Heap) -> RawObject<'_> {
    let prototype = ArrayObject::new(heap.intrinsic(&object::PROTOTYPE), heap.empty_list(), 0, heap).object();
    prototype.add_flags(flags::UNUSUAL);
    prototype
}

fn make_unscopables(heap: &Heap) -> Raw<'_> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let unscopables = PlainObject::new(None::<RawObject>, heap).object();
    NAMES.split(' ').for_each(|name| unscopables.put(&heap.key(name), true, Attributes::ALL, heap));
    unscopables.raw()
}
