//! Objects: properties, elements, internal methods and conversions. The specification defines the last two in terms of
//! each other.
//!
//! Methods of `RawObject` run no script and never collect; they see only ordinary storage. Methods of
//! `Object` are the specification's, and work on every kind of object.
mod arguments;
mod array;
mod bigint;
mod builtin;
mod cached_access;
mod call;
mod caller;
mod convert;
mod describe;
mod descriptor;
mod elements;
mod enumeration;
mod equality;
mod exotic;
mod function;
mod global;
mod global_scope;
mod internal;
mod key;
mod lookup;
mod namespace;
pub mod ordinary;
mod properties;
pub mod proxy;
mod shape;
mod typed_array;
mod typed_elements;
mod wrapper;

pub use arguments::{ArgumentsOps, arguments_template, forbidden_callee};
pub use array::ArrayOps;
pub use bigint::BigIntOps;
pub use bigint::ToBigInt;
pub use bigint::{Arithmetic, MAX_BIGINT_BITS};
pub use builtin::Instantiating;
pub use builtin::{Builtin, PropertySpec, Template};
pub use cached_access::CachedAccess;
pub use cached_access::store_dependency;
pub use call::Calling;
pub use convert::Conversions;
pub use convert::OrdinaryToPrimitive;
pub use convert::PrimitiveStrings;
pub use convert::RawConversions;
pub use convert::{Hint, is_white_space, parse_number, wrap_to_int32};
pub use describe::Describing;
pub use describe::Receiver;
pub use descriptor::{Descriptor, from_descriptor, to_descriptor};
pub use elements::Elements;
pub use enumeration::Enumeration;
pub use equality::Equality;
pub use exotic::ExoticBehaviour;
pub use exotic::{Exotic, exotic_of};
pub use function::Constructors;
pub use function::FunctionProperties;
pub use function::Functions;
pub use function::TypeChecks;
pub use function::{
    Args, FastCall, Formula, HostFunction, Native, NativeConstructor, NativeFn, NativeRest, NativeStep,
};
pub use global::GlobalProperties;
pub use global_scope::GlobalAccess;
pub use global_scope::GlobalScope;
pub use internal::AssignmentErrors;
pub use internal::InternalMethods;
pub use internal::ListedKeys;
pub use internal::Peek;
pub use internal::PropertyAccess;
pub use key::KeyConversions;
pub use key::Keys;
pub use key::PropertyKey;
pub use lookup::CachePlanning;
pub use namespace::{namespace_binding, read_export, read_lazy_export};
pub use properties::MAX_SHARED_COMPUTED_KEYS;
pub use properties::NamedProperties;
pub use shape::InitialShapes;
pub use shape::ShapeOps;
pub use typed_elements::ElementType;
pub use typed_elements::TypedElements;
pub use wrapper::PrimitivePrototypes;
