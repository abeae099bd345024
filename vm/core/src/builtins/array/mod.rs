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

pub(super) use join::Joining;

pub use access::{dense, element, is_array};
pub use join::{join_elements, localize};
pub use sort::merge_sort;

use super::{array_iterator, object};
use crate::abstract_ops::IterationKind;
use crate::agent::Agent;
use crate::cells::{ArrayObject, Attributes, PlainObject, RawObject, flags};
use crate::gc::Raw;
use crate::object::{Builtin, FastCall, Formula, Instantiating, Keys, NamedProperties, Native, PropertySpec};
use callbacks::Direction::{Backward, Forward};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Array",
    1,
    construct::call,
    construct::construct,
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::with_formula("isArray", |_, args, vm| Ok(is_array(&args[0], vm)?.into()), Formula::IsArray),
        PropertySpec::method("from", 1, construct::from),
        PropertySpec::method("fromAsync", 1, from_async::from_async),
        PropertySpec::method("of", 0, construct::of),
        PropertySpec::SPECIES,
    ]],
);

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Array.prototype",
    make_prototype,
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("at", 1, search::at),
        PropertySpec::method("concat", 1, copy::concat),
        PropertySpec::method("copyWithin", 2, mutate::copy_within),
        PropertySpec::method("fill", 1, mutate::fill),
        PropertySpec::method("find", 1, |this, args, vm| Ok(callbacks::find(this, args, Forward, vm)?.1)),
        PropertySpec::method("findIndex", 1, |this, args, vm| Ok(callbacks::find(this, args, Forward, vm)?.0)),
        PropertySpec::method("findLast", 1, |this, args, vm| Ok(callbacks::find(this, args, Backward, vm)?.1)),
        PropertySpec::method("findLastIndex", 1, |this, args, vm| Ok(callbacks::find(this, args, Backward, vm)?.0)),
        PropertySpec::method("lastIndexOf", 1, search::last_index_of),
        PropertySpec::fast("pop", 0, mutate::pop, FastCall::ArrayPop),
        PropertySpec::fast("push", 1, mutate::push, FastCall::ArrayPush),
        PropertySpec::method("reverse", 0, mutate::reverse),
        PropertySpec::method("shift", 0, mutate::shift),
        PropertySpec::method("unshift", 1, mutate::unshift),
        PropertySpec::method("slice", 2, copy::slice),
        PropertySpec::method("sort", 1, sort::sort),
        PropertySpec::method("splice", 2, mutate::splice),
        PropertySpec::method("includes", 1, search::includes),
        PropertySpec::method("indexOf", 1, search::index_of),
        PropertySpec::method("join", 1, join::join),
        PropertySpec::method("keys", 0, |this, _, vm| array_iterator::create(this, IterationKind::Keys, vm)),
        PropertySpec::method("entries", 0, |this, _, vm| array_iterator::create(this, IterationKind::Entries, vm)),
        PropertySpec::object("values", &VALUES),
        PropertySpec::method("forEach", 1, callbacks::for_each),
        PropertySpec::method("filter", 1, callbacks::filter),
        PropertySpec::method("flat", 0, copy::flat),
        PropertySpec::method("flatMap", 1, copy::flat_map),
        PropertySpec::method("map", 1, callbacks::map),
        PropertySpec::method("every", 1, |this, args, vm| Ok((!callbacks::any_gives(false, this, args, vm)?).into())),
        PropertySpec::method("some", 1, |this, args, vm| Ok(callbacks::any_gives(true, this, args, vm)?.into())),
        PropertySpec::method("reduce", 1, |this, args, vm| callbacks::reduce(this, args, Forward, vm)),
        PropertySpec::method("reduceRight", 1, |this, args, vm| callbacks::reduce(this, args, Backward, vm)),
        PropertySpec::method("toReversed", 0, copy::to_reversed),
        PropertySpec::method("toSorted", 1, sort::to_sorted),
        PropertySpec::method("toSpliced", 2, copy::to_spliced),
        PropertySpec::method("with", 2, copy::with),
        PropertySpec::method("toLocaleString", 0, join::to_locale_string),
        PropertySpec::object("toString", &TO_STRING),
        PropertySpec::object("@@iterator", &VALUES),
        PropertySpec::Computed("@@unscopables", make_unscopables, Attributes::CONFIGURABLE),
    ]],
);

pub static VALUES: Builtin = Builtin::function(
    Native::new("values", 0, |this, _, vm| array_iterator::create(this, IterationKind::Values, vm)),
    &[],
);

/// `Array.prototype.toString`, which typed arrays share.
pub static TO_STRING: Builtin = Builtin::function(Native::new("toString", 0, join::to_string), &[]);

fn make_prototype(agent: &Agent) -> RawObject<'_> {
    let prototype = ArrayObject::new(agent.intrinsic(&object::PROTOTYPE), agent.empty_list(), 0, agent).object();
    prototype.add_flags(flags::SLOW_ELEMENT_ADD);
    prototype
}

fn make_unscopables(agent: &Agent) -> Raw<'_> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let unscopables = PlainObject::new(None::<RawObject>, agent).object();
    NAMES.split(' ').for_each(|name| unscopables.put(&agent.key(name), true, Attributes::ALL, agent));
    unscopables.raw()
}
