//! Built-in objects are declared as static tables. A VM makes one when it is first needed, and gives it
//! its properties when one of them is first looked at, so a new VM costs almost nothing.
use crate::builtins::{array, function, object};
use crate::heap::{Accessor, Header, Heap, Kind, Named, NativeFunction, PlainObject, Raw, RawObject, flags};
use crate::object::{Attributes, Blueprint, FastCall, Key, Native, NativeConstructor, NativeFn, NativeStep, ShapeId};
use crate::string::{Units, names};
use pellucid_lang::bytecode::FunctionKind;
use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A static's place in every VM's tables, handed out on first use.
struct LazyIndex(AtomicU32);

impl LazyIndex {
    const fn new() -> LazyIndex {
        LazyIndex(AtomicU32::new(0))
    }

    #[inline(always)]
    fn get(&self) -> usize {
        let index = self.0.load(Relaxed);
        (if index == 0 { self.assign() } else { index }) as usize
    }

    #[cold]
    fn assign(&self) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let fresh = NEXT.fetch_add(1, Relaxed);
        self.0.compare_exchange(0, fresh, Relaxed, Relaxed).map_or_else(|winner| winner, |_| fresh)
    }
}

/// One property of a built-in. In a name, `@@iterator` stands for `Symbol.iterator`.
pub enum Row {
    Method(Native),
    /// A getter named `get x`, and perhaps a setter.
    Accessor(Native, Option<Native>),
    Object(&'static str, &'static Builtin, Attributes),
    Number(&'static str, f64),
    Text(&'static str, &'static str, Attributes),
    /// The same value as an earlier row, which the second name gives.
    Alias(&'static str, &'static str),
    Computed(&'static str, for<'h> fn(&'h Heap) -> Raw<'h>, Attributes),
}

impl Row {
    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Row {
        Row::Method(Native::new(name, length, call))
    }

    /// A method whose usual case the interpreter carries out itself.
    pub const fn fast(name: &'static str, length: u8, call: NativeFn, fast: FastCall) -> Row {
        Row::Method(Native { fast, ..Native::new(name, length, call) })
    }

    /// An iterator's `next`, with a `step` that loops use to avoid making result objects.
    pub const fn next(call: NativeFn, step: NativeStep) -> Row {
        Row::Method(Native { step: Some(step), ..Native::new("next", 0, call) })
    }

    /// `name` starts with `get `.
    pub const fn getter(name: &'static str, get: NativeFn) -> Row {
        Row::Accessor(Native::new(name, 0, get), None)
    }

    /// A writable, configurable property, such as `constructor` or a global.
    pub const fn object(name: &'static str, value: &'static Builtin) -> Row {
        Row::Object(name, value, Attributes::HIDDEN)
    }

    /// A constructor's `prototype`.
    pub const fn prototype(value: &'static Builtin) -> Row {
        Row::Object("prototype", value, Attributes::NONE)
    }

    pub const fn tag(text: &'static str) -> Row {
        Row::Text("@@toStringTag", text, Attributes::CONFIGURABLE)
    }

    pub const SPECIES: Row = Row::getter("get @@species", |this, _, vm| Ok(this.dup(vm)));

    pub fn name(&self) -> &'static str {
        match self {
            Row::Method(native) => native.name,
            Row::Accessor(getter, _) => getter.name.trim_start_matches("get "),
            Row::Object(name, ..) | Row::Number(name, _) | Row::Text(name, ..) => name,
            Row::Alias(name, _) | Row::Computed(name, ..) => name,
        }
    }

    /// What the property's slot holds.
    pub fn make<'h>(&'static self, owner: &'static Builtin, heap: &'h Heap) -> (Raw<'h>, Attributes) {
        let function = |native: &'static Native| heap.native_function(native, owner, Raw::UNDEFINED).raw();
        match self {
            Row::Method(native) => (function(native), Attributes::HIDDEN),
            Row::Accessor(getter, setter) => {
                let accessor = Accessor::new(function(getter), setter.as_ref().map_or(Raw::UNDEFINED, function), heap);
                (accessor.raw(), Attributes::ACCESSOR.with(Attributes::CONFIGURABLE, true))
            }
            Row::Object(_, value, attributes) => (heap.intrinsic(value).raw(), *attributes),
            Row::Number(_, value) => (Raw::number(*value), Attributes::NONE),
            Row::Text(_, text, attributes) => (heap.string(text).raw(), *attributes),
            Row::Alias(_, original) => {
                heap.intrinsic(owner).stored(key_of(original, heap), heap).expect("an alias follows its original")
            }
            Row::Computed(_, make, attributes) => (make(heap), *attributes),
        }
    }
}

fn key_of<'h>(name: &str, heap: &'h Heap) -> Key<'h> {
    let Some(symbol) = name.strip_prefix("@@") else {
        return heap.key_of_units(Units::Latin1(name.as_bytes()));
    };
    let position = names::SYMBOLS.iter().position(|known| *known == symbol).expect("the symbol is well known");
    Key::symbol(names::FIRST_SYMBOL + position as u32)
}

enum Form {
    Object,
    Function(Native),
    Custom(for<'h> fn(&'h Heap) -> RawObject<'h>),
}

pub struct Builtin {
    /// As a script would write it: `Array.prototype`.
    pub name: &'static str,
    index: LazyIndex,
    form: Form,
    parent: &'static Builtin,
    tables: &'static [&'static [Row]],
}

impl Builtin {
    /// An ordinary object that inherits from `Object.prototype`. Its rows may come from several tables.
    pub const fn object(name: &'static str, tables: &'static [&'static [Row]]) -> Builtin {
        Builtin { name, index: LazyIndex::new(), form: Form::Object, parent: &object::PROTOTYPE, tables }
    }

    /// A function that the engine needs by identity, or that has properties.
    pub const fn function(native: Native, tables: &'static [&'static [Row]]) -> Builtin {
        Builtin {
            name: native.name,
            index: LazyIndex::new(),
            form: Form::Function(native),
            parent: &function::PROTOTYPE,
            tables,
        }
    }

    /// `call` runs when it is called without `new`; see `requires_new`.
    pub const fn constructor(
        name: &'static str,
        length: u8,
        call: NativeFn,
        construct: NativeConstructor,
        tables: &'static [&'static [Row]],
    ) -> Builtin {
        Builtin::function(Native { construct: Some(construct), ..Native::new(name, length, call) }, tables)
    }

    /// An object of a special kind, which `make` makes without properties.
    pub const fn custom(
        name: &'static str,
        make: for<'h> fn(&'h Heap) -> RawObject<'h>,
        tables: &'static [&'static [Row]],
    ) -> Builtin {
        Builtin { form: Form::Custom(make), ..Builtin::object(name, tables) }
    }

    pub const fn named(self, name: &'static str) -> Builtin {
        Builtin { name, ..self }
    }

    pub const fn inheriting(self, parent: &'static Builtin) -> Builtin {
        Builtin { parent, ..self }
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static Row> + use<> {
        self.tables.iter().copied().flatten()
    }

    pub fn install<'h>(&'static self, object: RawObject<'h>, heap: &'h Heap) {
        if let Some(native) = object.cast::<NativeFunction>().map(|function| function.native().get()) {
            object.put_length_and_name(u32::from(native.length).into(), heap.string(&native.display_name()), heap);
        }
        for row in self.rows() {
            let (stored, attributes) = row.make(self, heap);
            object.put(key_of(row.name(), heap), stored, attributes, heap);
        }
    }

    fn make<'h>(&'static self, heap: &'h Heap) -> RawObject<'h> {
        match &self.form {
            Form::Object => PlainObject::new(heap.intrinsic(self.parent), heap).object(),
            Form::Function(native) => {
                let constructor = if native.construct.is_some() { flags::CONSTRUCTOR } else { 0 };
                let header = heap.intrinsic(self.parent).header(Kind::NativeFunction, heap);
                let (header, owner) = (header.with_flags(flags::CALLABLE | constructor), &crate::builtins::GLOBALS);
                NativeFunction::new(header, native, owner, Raw::UNDEFINED, heap).object()
            }
            Form::Custom(make) => make(heap),
        }
    }
}

/// The shape of objects that always start with the same keys. Fill them with `RawObject::fixed_slot`.
pub struct Template {
    index: LazyIndex,
    prototype: &'static Builtin,
    keys: &'static [(Key<'static>, Attributes)],
}

impl Template {
    pub const fn new(prototype: &'static Builtin, keys: &'static [(Key<'static>, Attributes)]) -> Template {
        Template { index: LazyIndex::new(), prototype, keys }
    }
}

impl<'h> Blueprint<'h> for &'static Template {
    #[inline]
    fn header(self, kind: Kind, heap: &'h Heap) -> Header {
        heap.intrinsics.header(&self.index, kind, || {
            heap.header_with_keys(Some(heap.intrinsic(self.prototype)), kind, self.keys.iter().copied())
        })
    }
}

impl<'h> Blueprint<'h> for &'static Builtin {
    #[inline]
    fn header(self, kind: Kind, heap: &'h Heap) -> Header {
        heap.intrinsics.header(&self.index, kind, || heap.intrinsic(self).header(kind, heap))
    }
}

/// The headers that the engine uses again and again. The objects are in `Named::Intrinsics`.
#[derive(Default)]
pub struct Intrinsics {
    /// `None` until the first array is made.
    pub array_header: Cell<Option<Header>>,
    native_header: Cell<Option<Header>>,
    /// By `FunctionKind`.
    closure_headers: [Cell<Option<Header>>; 9],
    headers: RefCell<Vec<Option<Header>>>,
    identity_hashes: Cell<u32>,
}

impl Intrinsics {
    #[inline]
    fn header(&self, index: &LazyIndex, kind: Kind, make: impl FnOnce() -> Header) -> Header {
        let known = self.headers.borrow().get(index.get()).copied().flatten();
        known.filter(|header| header.kind() == kind).unwrap_or_else(|| self.remember(index.get(), make()))
    }

    #[cold]
    fn remember(&self, index: usize, header: Header) -> Header {
        let mut headers = self.headers.borrow_mut();
        let length = headers.len().max(index + 1);
        headers.resize(length, None);
        *headers[index].insert(header)
    }

    pub fn visit_shapes(&self, visit: impl FnMut(ShapeId)) {
        let (headers, common) = (self.headers.borrow(), [self.array_header.get(), self.native_header.get()]);
        let all = headers.iter().copied().chain(common).chain(self.closure_headers.iter().map(Cell::get));
        all.flatten().map(|header| ShapeId(header.detail())).for_each(visit);
    }

    pub fn closure_header(&self, kind: FunctionKind, heap: &Heap) -> Header {
        let cached = &self.closure_headers[kind as usize];
        cached.set(cached.get().or_else(|| Some(heap.closure_header(kind))));
        cached.get().expect("it was just set")
    }

    /// Never 0, and 31 bits.
    pub fn next_identity_hash(&self) -> u32 {
        self.identity_hashes.update(|count| count.wrapping_add(1));
        (self.identity_hashes.get().wrapping_mul(0x9E37_79B1) >> 1).max(1)
    }
}

impl Heap {
    #[inline]
    fn intrinsic_if_made(&self, builtin: &Builtin) -> Raw<'_> {
        self.named(Named::Intrinsics).expect::<crate::heap::List>().get(builtin.index.get())
    }

    #[inline]
    pub fn intrinsic(&self, builtin: &'static Builtin) -> RawObject<'_> {
        self.intrinsic_if_made(builtin).cast().unwrap_or_else(|| self.make_intrinsic(builtin))
    }

    #[inline]
    pub fn is_intrinsic<'h>(&'h self, value: impl Into<Raw<'h>>, builtin: &Builtin) -> bool {
        self.intrinsic_if_made(builtin) == value.into()
    }

    #[cold]
    fn make_intrinsic(&self, builtin: &'static Builtin) -> RawObject<'_> {
        let (object, index) = (builtin.make(self), builtin.index.get());
        if object.kind() != Kind::GlobalObject {
            object.install_later(builtin, self);
        }
        self.grow_named_list(Named::Intrinsics, index + 1).set(index, object.raw(), self);
        object
    }

    #[inline]
    pub fn array_header(&self) -> Header {
        let cached = &self.intrinsics.array_header;
        cached.get().unwrap_or_else(|| {
            let header = (&array::PROTOTYPE).header(Kind::ArrayObject, self);
            cached.set(Some(header));
            header
        })
    }

    #[inline]
    pub fn native_header(&self) -> Header {
        let cached = &self.intrinsics.native_header;
        cached.get().unwrap_or_else(|| {
            let header = self.fresh_function_header(&function::PROTOTYPE, Kind::NativeFunction);
            cached.set(Some(header));
            header
        })
    }

    /// `{}`.
    #[inline]
    pub fn new_object(&self) -> RawObject<'_> {
        PlainObject::new(&object::PROTOTYPE, self).object()
    }

    /// The list behind a named root, grown to at least this length.
    pub fn grow_named_list(&self, name: Named, length: usize) -> crate::heap::List<'_> {
        let old = self.named(name).expect::<crate::heap::List>();
        if old.len() >= length {
            return old;
        }
        let list = crate::heap::List::new((length * 2).max(64), self);
        list.copy_from(0, old, 0, old.len(), self);
        self.set_named(name, list.raw());
        list
    }
}
