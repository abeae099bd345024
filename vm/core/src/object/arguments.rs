//! The `arguments` object. An element that aliases a parameter is a hole in the list, so the interpreter's fast paths
//! never see it. Before anything but reading or assigning it, the object turns sparse and stores every element.
use super::{Descriptor, Elements, Exotic, Instantiating, NamedProperties, Template, ordinary};
use crate::agent::{Agent, Completion, ValueList};
use crate::cells::{
    Accessor, ArgumentsObject, Attributes, Blueprint, Key, Kind, Object, RawObject, VariableBox, flags, names,
};
use crate::gc::{Field, List, Raw, Value};
use crate::realm::{Intrinsic, LazyIndex};
use crate::upcalls::Vm;
use easy_ext::ext;

const STRICT_CALLEE: Attributes = Attributes::ACCESSOR;

static SLOPPY: Template = Template::new(
    Intrinsic::ObjectPrototype.builtin(),
    &[
        (names::length, Attributes::NON_ENUMERABLE),
        (names::callee, Attributes::NON_ENUMERABLE),
        (names::symbol_iterator, Attributes::NON_ENUMERABLE),
    ],
);
static STRICT: Template = Template::new(
    Intrinsic::ObjectPrototype.builtin(),
    &[
        (names::length, Attributes::NON_ENUMERABLE),
        (names::callee, STRICT_CALLEE),
        (names::symbol_iterator, Attributes::NON_ENUMERABLE),
    ],
);

pub fn arguments_template(is_sloppy: bool) -> &'static Template {
    if is_sloppy { &SLOPPY } else { &STRICT }
}

/// The accessor that a strict function's `arguments` has for `callee`.
pub fn forbidden_callee(agent: &Agent) -> Raw<'_> {
    static INDEX: LazyIndex = LazyIndex::new();
    let thrower = || agent.intrinsic(Intrinsic::ThrowTypeError.builtin()).raw();
    agent.realm().intrinsics.get_or_make(&INDEX, agent, || Accessor::new(thrower(), thrower(), agent)).raw()
}

#[ext(ArgumentsOps)]
impl<'h> ArgumentsObject<'h> {
    /// Makes an `arguments` object. Only a sloppy function passes `callee`; without it, that property throws.
    pub fn create(elements: List<'h>, callee: Option<RawObject<'h>>, agent: &'h Agent) -> Self {
        let arguments = ArgumentsObject::new(arguments_template(callee.is_some()), elements, None, agent);
        let callee = callee.map_or_else(|| forbidden_callee(agent), RawObject::raw);
        for (position, value) in
            [elements.len().into(), callee, agent.intrinsic(Intrinsic::ArrayValues.builtin()).raw()]
                .into_iter()
                .enumerate()
        {
            arguments.object().fixed_slot(position).set(value, agent);
        }
        arguments
    }

    /// The elements, if the shape and `length` are unchanged and no element is missing.
    pub fn untouched_elements(self, agent: &'h Agent) -> Option<List<'h>> {
        let (object, elements) = (self.object(), self.elements().get());
        let has_shape =
            |template: &'static Template| template.header(Kind::ArgumentsObject, agent).shape() == object.shape();
        if !(has_shape(&SLOPPY) || has_shape(&STRICT)) || object.fixed_slot(0).get() != elements.len().into() {
            return None;
        }
        let elements = match self.aliases().get() {
            None => elements,
            Some(_) => List::from_iter(
                (0..elements.len()).map(|index| self.aliased(index).map_or(elements.get(index), |it| it.value().get())),
                agent,
            ),
        };
        elements.iter().all(|element| !element.is_empty()).then_some(elements)
    }

    /// The parameter that this element aliases. Such an element is a writable data property.
    #[inline]
    pub fn aliased(self, index: usize) -> Option<VariableBox<'h>> {
        self.aliases().get()?.get(index).cast()
    }

    /// Makes an element of a new object alias a parameter.
    pub fn alias(self, index: usize, parameter: VariableBox<'h>, agent: &'h Agent) {
        let elements = self.elements().get();
        if index < elements.len() {
            let aliases = self.aliases().get().unwrap_or_else(|| List::new(elements.len(), agent));
            aliases.set(index, parameter.raw(), agent);
            self.aliases().set(Some(aliases), agent);
            elements.set(index, Raw::EMPTY, agent);
        }
    }
}

/// Gives each aliasing element a place in ordinary storage, for its attributes and its order.
fn store_aliases(arguments: &Object, agent: &Agent) {
    let view = arguments.raw(agent).raw().expect::<ArgumentsObject>();
    if view.aliases().get().is_some() && !view.object().has_flag(flags::SPARSE) {
        let elements = view.elements().get();
        for index in 0..elements.len() {
            view.aliased(index).inspect(|parameter| elements.set(index, parameter.value().get(), agent));
        }
        view.object().make_sparse(agent);
    }
}

fn alias_of<'h>(arguments: &Object, key: Key, agent: &'h Agent) -> Option<(Field<'h>, VariableBox<'h>)> {
    let field = arguments.cast::<ArgumentsObject>(agent)?.aliases().get()?.field(key.array_index()? as usize)?;
    Some((field, field.get().cast()?))
}

pub struct ArgumentsExotic;

impl Exotic for ArgumentsExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        key.array_index().is_some()
    }

    fn get_own(&self, arguments: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        let is_dense = !arguments.raw(vm).has_flag(flags::SPARSE);
        if let Some((_, parameter)) = alias_of(arguments, key, vm).filter(|_| is_dense) {
            return Ok(Some(Descriptor::data(vm.root(parameter.value().get()), Attributes::ALL)));
        }
        let mut own = ordinary::get_own(arguments, key, vm);
        if let (Some(own), Some((_, parameter))) = (&mut own, alias_of(arguments, key, vm)) {
            own.value = Some(vm.root(parameter.value().get()));
        }
        Ok(own)
    }

    fn get(&self, arguments: &Object, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
        match alias_of(arguments, key, vm) {
            Some((_, parameter)) => Ok(vm.root(parameter.value().get())),
            None => ordinary::get_by_descriptor(arguments, key, receiver, vm),
        }
    }

    fn set(&self, arguments: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        match alias_of(arguments, key, vm).filter(|_| receiver.is(arguments)) {
            Some((_, parameter)) => parameter.value().set(value.raw(vm), vm),
            None => return ordinary::set_by_descriptor(arguments, key, value, receiver, vm),
        }
        Ok(true)
    }

    fn own_keys(&self, arguments: &Object, vm: &mut Vm) -> Completion<ValueList> {
        store_aliases(arguments, vm);
        ordinary::own_keys(arguments, 0, &[], vm)
    }

    fn define_own(&self, arguments: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        store_aliases(arguments, vm);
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

    fn delete(&self, arguments: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        store_aliases(arguments, vm);
        let deleted = ordinary::delete(arguments, key, vm);
        if let Some((link, _)) = alias_of(arguments, key, vm).filter(|_| deleted) {
            link.set(Raw::EMPTY, vm);
        }
        Ok(deleted)
    }
}
