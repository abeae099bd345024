//! The `arguments` object. One whose elements alias parameters is kept sparse, so the interpreter's
//! fast paths never see those elements.
use super::{Descriptor, Elements, Exotic, Instantiating, NamedProperties, Template, ordinary};
use crate::agent::{Agent, Completion};
use crate::cells::{
    Accessor, ArgumentsObject, Attributes, Blueprint, Key, Kind, Object, RawObject, VariableBox, names,
};
use crate::gc::{Field, List, Raw};
use crate::realm::Intrinsic;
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

#[ext(ArgumentsOps)]
impl<'h> ArgumentsObject<'h> {
    /// Makes an `arguments` object. Only a sloppy function passes `callee`; without it, that property throws.
    pub fn create(elements: List<'h>, callee: Option<RawObject<'h>>, agent: &'h Agent) -> Self {
        let arguments = ArgumentsObject::new(if callee.is_some() { &SLOPPY } else { &STRICT }, elements, None, agent);
        let callee = callee.map(RawObject::raw).unwrap_or_else(|| {
            let thrower = agent.intrinsic(Intrinsic::ThrowTypeError.builtin()).raw();
            Accessor::new(thrower, thrower, agent).raw()
        });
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
        let is_untouched = (has_shape(&SLOPPY) || has_shape(&STRICT))
            && object.fixed_slot(0).get() == elements.len().into()
            && elements.iter().all(|element| !element.is_empty());
        is_untouched.then_some(elements)
    }

    pub fn alias(self, index: usize, parameter: VariableBox<'h>, agent: &'h Agent) {
        let count = self.object().fixed_slot(0).get().as_int().unwrap_or(0) as usize;
        if index < count {
            let aliases = self.aliases().get().unwrap_or_else(|| List::new(count, agent));
            aliases.set(index, parameter.raw(), agent);
            self.aliases().set(Some(aliases), agent);
            self.object().make_sparse(agent);
        }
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
        let mut own = ordinary::get_own(arguments, key, vm);
        if let (Some(own), Some((_, parameter))) = (&mut own, alias_of(arguments, key, vm)) {
            own.value = Some(vm.root(parameter.value().get()));
        }
        Ok(own)
    }

    fn define_own(&self, arguments: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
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
        let deleted = ordinary::delete(arguments, key, vm);
        if let Some((link, _)) = alias_of(arguments, key, vm).filter(|_| deleted) {
            link.set(Raw::EMPTY, vm);
        }
        Ok(deleted)
    }
}
