//! A realm's built-in objects, and the headers of the objects that inherit from them. Each is made on first use.
use crate::cells::{Kind, ObjectHeader};
use crate::gc::{Cast, Heap, List, NamedRoot, Raw};
use crate::upcalls;
use crate::upcalls::Builtin;
use std::cell::{OnceCell, RefCell};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The built-ins that the layers below `builtins` need by identity.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    ObjectPrototype,
    FunctionPrototype,
    HasInstance,
    ThrowTypeError,
    ArrayPrototype,
    ArrayValues,
    ArrayIteratorPrototype,
    ArrayIteratorNext,
    AsyncFunctionPrototype,
    AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype,
    AsyncFromSyncIteratorPrototype,
    GeneratorFunctionPrototype,
    GeneratorPrototype,
    BigIntPrototype,
    BooleanPrototype,
    NumberPrototype,
    StringPrototype,
    SymbolPrototype,
    Error,
    StackGetter,
    StackSetter,
    RangeErrorPrototype,
    ReferenceErrorPrototype,
    SuppressedErrorPrototype,
    SyntaxErrorPrototype,
    TypeErrorPrototype,
    Promise,
    PromisePrototype,
    Reflect,
    Eval,
    Global,
    Compile,
}

impl Intrinsic {
    #[inline(always)]
    pub const fn builtin(self) -> &'static Builtin {
        upcalls::builtin_of(self)
    }
}

/// The index of a static built-in in every realm's tables, assigned on first use.
pub struct LazyIndex(AtomicU32);

impl LazyIndex {
    pub const fn new() -> LazyIndex {
        LazyIndex(AtomicU32::new(0))
    }

    #[inline(always)]
    pub fn get(&self) -> usize {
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

pub struct Intrinsics {
    /// A list, by `LazyIndex`.
    pub objects: NamedRoot,
    /// By `LazyIndex`.
    headers: RefCell<Vec<Option<ObjectHeader<'static>>>>,
    pub array_header: OnceCell<ObjectHeader<'static>>,
    pub native_header: OnceCell<ObjectHeader<'static>>,
    /// By `FunctionKind`.
    pub closure_headers: [OnceCell<ObjectHeader<'static>>; 9],
}

impl Intrinsics {
    pub(super) fn new() -> Intrinsics {
        Intrinsics {
            objects: NamedRoot::new("Intrinsics"),
            headers: RefCell::default(),
            array_header: OnceCell::new(),
            native_header: OnceCell::new(),
            closure_headers: Default::default(),
        }
    }

    /// Keeps the root, so that its place in the heap's table is used again.
    pub(super) fn reset(&mut self) {
        self.objects.clear();
        self.objects = std::mem::replace(self, Intrinsics::new()).objects;
    }

    /// The built-in object at this index, or a hole if it has not been made.
    #[inline]
    pub fn object<'h>(&self, index: &LazyIndex, heap: &'h Heap) -> Raw<'h> {
        self.objects.get(heap).cast::<List>().map_or(Raw::EMPTY, |objects| objects.get(index.get()))
    }

    /// A cell that the engine keeps for as long as the realm lives. `make` makes it on first use.
    #[inline]
    pub fn get_or_make<'h, T: Cast<'h> + Into<Raw<'h>> + Copy>(
        &self,
        index: &LazyIndex,
        heap: &'h Heap,
        make: impl FnOnce() -> T,
    ) -> T {
        self.object(index, heap).cast().unwrap_or_else(|| {
            let made = make();
            self.set_object(index, made.into(), heap);
            made
        })
    }

    pub fn set_object<'h>(&self, index: &LazyIndex, object: Raw<'h>, heap: &'h Heap) {
        let (index, mut objects) = (index.get(), self.objects.get_or_make(heap, || heap.empty_list()));
        if objects.len() <= index {
            objects = objects.copy(0, (index * 2).max(64), heap);
            self.objects.set(objects, heap);
        }
        objects.set(index, object, heap);
    }

    /// The header cached at this index. If there is none of this kind, this caches and returns the result of `make`.
    #[inline]
    pub fn header(
        &self,
        index: &LazyIndex,
        kind: Kind,
        make: impl FnOnce() -> ObjectHeader<'static>,
    ) -> ObjectHeader<'static> {
        let known = self.headers.borrow().get(index.get()).copied().flatten();
        known.filter(|header| header.kind() == kind).unwrap_or_else(|| self.remember(index.get(), make()))
    }

    #[cold]
    fn remember(&self, index: usize, header: ObjectHeader<'static>) -> ObjectHeader<'static> {
        let mut headers = self.headers.borrow_mut();
        let length = headers.len().max(index + 1);
        headers.resize(length, None);
        *headers[index].insert(header)
    }
}
