//! The `arguments` object. One whose elements alias parameters is kept sparse, so the interpreter's
//! fast paths never see those elements.
use super::{Attributes, Descriptor, Exotic, Key, ordinary};
use crate::builtins::{array, function, object};
use crate::heap::{Accessor, ArgumentsObject, Heap, Kind, List, Object, Raw, RawObject, VariableBox};
use crate::runtime::{Js, Template, Vm};
use crate::string::names;

const STRICT_CALLEE: Attributes = Attributes::ACCESSOR;

static SLOPPY: Template = Template::new(
    &object::PROTOTYPE,
    &[
        (names::length, Attributes::HIDDEN),
        (names::callee, Attributes::HIDDEN),
        (names::symbol_iterator, Attributes::HIDDEN),
    ],
);
static STRICT: Template = Template::new(
    &object::PROTOTYPE,
    &[
        (names::length, Attributes::HIDDEN),
        (names::callee, STRICT_CALLEE),
        (names::symbol_iterator, Attributes::HIDDEN),
    ],
);

impl<'h> ArgumentsObject<'h> {
    /// Only a sloppy function's arguments tell their `callee`.
    pub fn create(elements: List<'h>, callee: Option<RawObject<'h>>, heap: &'h Heap) -> Self {
        let arguments = ArgumentsObject::new(if callee.is_some() { &SLOPPY } else { &STRICT }, elements, None, heap);
        let callee = callee.map(RawObject::raw).unwrap_or_else(|| {
            let thrower = heap.intrinsic(&function::THROW_TYPE_ERROR).raw();
            Accessor::new(thrower, thrower, heap).raw()
        });
        for (position, value) in
            [elements.len().into(), callee, heap.intrinsic(&array::VALUES).raw()].into_iter().enumerate()
        {
            arguments.object().fixed_slot(position).set(value, heap);
        }
        arguments
    }

    /// The elements, if `length` is untouched and each of them is there and plain.
    pub fn untouched_elements(self, heap: &'h Heap) -> Option<List<'h>> {
        use super::Blueprint;
        let (object, elements) = (self.object(), self.elements().get());
        let has_shape =
            |template: &'static Template| template.header(Kind::ArgumentsObject, heap).detail() == object.shape().0;
        let is_untouched = (has_shape(&SLOPPY) || has_shape(&STRICT))
            && object.fixed_slot(0).get() == elements.len().into()
            && elements.iter().all(|element| !element.is_empty());
        is_untouched.then_some(elements)
    }

    pub fn alias(self, index: usize, parameter: VariableBox<'h>, heap: &'h Heap) {
        let count = self.object().fixed_slot(0).get().as_int().unwrap_or(0) as usize;
        if index < count {
            let aliases = self.aliases().get().unwrap_or_else(|| List::new(count, heap));
            aliases.set(index, parameter.raw(), heap);
            self.aliases().set(Some(aliases), heap);
            self.object().make_sparse(heap);
        }
    }
}

fn alias_of<'h>(arguments: &Object, key: Key, heap: &'h Heap) -> Option<(crate::heap::Field<'h>, VariableBox<'h>)> {
    let field = arguments.cast::<ArgumentsObject>(heap)?.aliases().get()?.field(key.array_index()? as usize)?;
    Some((field, field.get().cast()?))
}

pub struct ArgumentsExotic;

impl Exotic for ArgumentsExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        key.array_index().is_some()
    }

    fn get_own(&self, arguments: &Object, key: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        let mut own = ordinary::get_own(arguments, key, vm);
        if let (Some(own), Some((_, parameter))) = (&mut own, alias_of(arguments, key, vm)) {
            own.value = Some(vm.root(parameter.value().get()));
        }
        Ok(own)
    }

    fn define_own(&self, arguments: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Js<bool> {
        let Some((link, parameter)) = alias_of(arguments, key, vm) else {
            return ordinary::define_own(arguments, key, descriptor, vm);
        };
        let object = arguments.raw(vm);
        if let Some((_, attributes)) = object.stored(key, vm) {
            object.store(key, parameter.value().get(), attributes, vm)?;
        }
        if !ordinary::define_own(arguments, key, descriptor, vm)? {
            return Ok(false);
        }
        if let Some(value) = &descriptor.value {
            parameter.value().set(value.raw(vm), vm);
        }
        if descriptor.is_accessor() || descriptor.writable == Some(false) {
            link.set(Raw::EMPTY, vm);
        }
        Ok(true)
    }

    fn delete(&self, arguments: &Object, key: Key, vm: &mut Vm) -> Js<bool> {
        let deleted = ordinary::delete(arguments, key, vm);
        if let Some((link, _)) = alias_of(arguments, key, vm).filter(|_| deleted) {
            link.set(Raw::EMPTY, vm);
        }
        Ok(deleted)
    }
}
