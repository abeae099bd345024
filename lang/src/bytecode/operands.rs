//! The kinds of operand, and how each is stored in 16-bit units.
use std::fmt;

/// The number of registers below a call's `base`. They hold the callee's return address, caller, flags and function.
pub const FRAME_HEADER: u16 = 4;

/// Where operands are read from: a slice, or the interpreter's pointer, which reads a wide operand in one load.
pub trait Source: Copy {
    /// Reads `count` units from `at` as one number, lowest unit first. `count` is 1, 2 or 4.
    fn bits(self, at: usize, count: usize) -> u64;
}

impl Source for &[u16] {
    #[inline]
    fn bits(self, at: usize, count: usize) -> u64 {
        self[at..at + count].iter().rev().fold(0, |bits, &unit| bits << 16 | u64::from(unit))
    }
}

pub trait Operand: Copy {
    const UNITS: usize;
    fn read_at(source: impl Source, at: usize) -> Self;
    fn read(units: &[u16]) -> Self {
        Self::read_at(units, 0)
    }
    fn write(self, units: &mut Vec<u16>);
    fn show(self) -> Shown;
}

/// An operand in a generic form, for disassembling and preparing bytecode.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    Text(String),
    Constant(ConstantIndex),
    Target(Offset),
    Hidden,
}

macro_rules! scalar_operands {
    ($($type:ty, $units:literal, $from_bits:expr, $to_bits:expr, $show:expr;)*) => {$(
        impl Operand for $type {
            const UNITS: usize = $units;
            #[inline(always)]
            fn read_at(source: impl Source, at: usize) -> Self {
                let from_bits: fn(u64) -> Self = $from_bits;
                from_bits(source.bits(at, $units))
            }
            #[inline]
            fn write(self, units: &mut Vec<u16>) {
                let to_bits: fn(Self) -> u64 = $to_bits;
                units.extend((0..$units).map(|index| (to_bits(self) >> (16 * index)) as u16));
            }
            fn show(self) -> Shown {
                let show: fn(Self) -> Shown = $show;
                show(self)
            }
        }
    )*};
}

fn plain(value: impl fmt::Debug) -> Shown {
    Shown::Text(format!("{value:?}"))
}

/// Register 0 is `this`, and the parameters follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u16);

impl Register {
    pub const THIS: Register = Register(0);

    #[inline(always)]
    pub const fn plus(self, count: u16) -> Register {
        Register(self.0 + count)
    }
}

/// An index into `Code::constants`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantIndex(pub u32);

/// The index of a `Constant::String`. As a property name it is never an array index. The VM replaces it with an atom
/// when it prepares the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameIndex(pub u32);

/// The index of a `Constant::String`. The VM replaces it with the global's slot when it prepares the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalName(pub u32);

/// A distance in units from the start of the instruction that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offset(pub i32);

/// Zeroed room for an inline cache, always an instruction's last operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache;

scalar_operands! {
    bool, 1, |bits| bits != 0, u64::from, plain;
    u16, 1, |bits| bits as u16, u64::from, plain;
    u32, 2, |bits| bits as u32, u64::from, plain;
    i32, 2, |bits| bits as i32, |value| value as u64, plain;
    f64, 4, f64::from_bits, f64::to_bits, plain;
    Register, 1, |bits| Register(bits as u16), |it| it.0.into(), |it| Shown::Text(format!("r{}", it.0));
    ConstantIndex, 2, |bits| ConstantIndex(bits as u32), |it| it.0.into(), Shown::Constant;
    NameIndex, 2, |bits| NameIndex(bits as u32), |it| it.0.into(), |it| Shown::Constant(ConstantIndex(it.0));
    GlobalName, 2, |bits| GlobalName(bits as u32), |it| it.0.into(), |it| Shown::Constant(ConstantIndex(it.0));
    Offset, 2, |bits| Offset(bits as i32), |it| it.0 as u64, Shown::Target;
}

impl Operand for Cache {
    const UNITS: usize = 7;
    #[inline(always)]
    fn read_at(_: impl Source, _: usize) -> Self {
        Cache
    }
    fn write(self, units: &mut Vec<u16>) {
        units.extend([0; Self::UNITS]);
    }
    fn show(self) -> Shown {
        Shown::Hidden
    }
}

impl<const N: usize> Operand for [Register; N] {
    const UNITS: usize = N;
    #[inline(always)]
    fn read_at(source: impl Source, at: usize) -> Self {
        let mut registers = [Register::THIS; N];
        let mut index = 0;
        while index < N {
            registers[index] = Register::read_at(source, at + index);
            index += 1;
        }
        registers
    }
    fn write(self, units: &mut Vec<u16>) {
        units.extend(self.map(|register| register.0));
    }
    fn show(self) -> Shown {
        Shown::Text(format!("({})", self.map(|register| format!("r{}", register.0)).join(", ")))
    }
}

macro_rules! enum_operands {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            const ALL: &[$name] = &[$($name::$variant,)*];
        }

        scalar_operands! {
            $name, 1, |bits| $name::ALL[(bits as usize).min($name::ALL.len() - 1)], |it| it as u64, plain;
        }
    )*};
}

enum_operands! {
    /// A result of `typeof`.
    TypeName { Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function, }

    MethodKind { Method, Getter, Setter, }

    ErrorKind { Type, Reference, }

    /// The operations of `CallRuntime`, each with its arguments.
    Runtime {
        /// `(value)`: the object for a `with` statement.
        ToObject,
        /// `(object, name)`: whether a `with` object binds the name, taking `Symbol.unscopables` into account.
        WithHas,
        /// `(object, name, strict)`: `GetBindingValue` of an object environment.
        WithGet,
        /// `(object, name, value, strict)`: `SetMutableBinding` of an object environment.
        WithSet,
        /// `()`: an object without prototype, for the variables that a sloppy direct eval declares.
        NewVariableObject,
        /// `(name)`: `delete name` for a name that resolves to the global scope.
        DeleteGlobal,
        /// `(name, function, deletable)`: `CreateGlobalFunctionBinding`.
        DefineGlobalFunction,
        /// `(name, function)`: copies a block's function to its global variable, unless a global lexical
        /// binding has the name.
        SetGlobalBlockFunction,
        /// `(arguments, index, box)`: makes an argument an alias of a boxed parameter, if it was passed.
        MapArguments,
        /// `(arguments, skip)`: the rest parameter of a function that also has a fresh `arguments`.
        RestOfArguments,
        /// `(current this, new this)`: throws a ReferenceError unless the first is empty; gives the second.
        BindThis,
        /// `(box, new this)`: the same for a boxed `this`, which it also stores.
        BindBoxedThis,
        /// `(result, this or empty)`: what a derived constructor returns, or the error that it throws.
        DerivedResult,
        /// `(box)`: the box's contents, even when empty.
        PeekBox,
        /// `(constructor, heritage or empty)`: makes a class inherit from its parent, and gives its new prototype.
        DefineClass,
        /// `(function, key, prefix or undefined)`: `SetFunctionName`, for keys known only at run time.
        SetFunctionName,
        /// `(description)`: a new private name.
        NewPrivateName,
        /// `(object, private name)`: `#name in object`.
        HasPrivate,
        /// `(object, key, value, receiver)`: `super[key] = value`.
        SetSuper,
        /// `(object, key, value)`: a store that throws on failure, for class parts inside sloppy code.
        SetStrict,
        /// `(object, value)`: `__proto__: value` in a literal.
        SetLiteralPrototype,
        /// `(target, source, excluded keys...)`: `CopyDataProperties`.
        CopyProperties,
        /// `(specifier, options)`: `import()`.
        DynamicImport,
        /// `()`: `import.meta`.
        ImportMeta,
        /// `(value, is_async)`: the method that disposes of a `using` value, or undefined for a nullish one.
        GetDisposeMethod,
        /// `(error, suppressed)`: a `SuppressedError`.
        SuppressError,
/// `(source)`: `{ ...source }`.
CloneObject,
    }
}
