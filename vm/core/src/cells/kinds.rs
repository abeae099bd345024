//! Declares every kind of cell with a fixed list of fields. The number after an object's name is its default count of
//! inline slots.
use super::declare::{FieldInfo, declare_cells, field_accessors, has_weak_field};
use super::{Blueprint, Bytes, Object, RawObject, RawString};
use crate::gc::raw::{BIGINT_TAG, CELL_TAG, OBJECT_TAG, STRING_TAG, SYMBOL_TAG};
use crate::gc::{EXTERNAL_KIND, External, Heap, LIST_KIND, List, Raw, WEAK_PAIRS_KIND, Weak, Word, cell_view};
use crate::upcalls::{Builtin, Native};

/// The views of these two kinds are in `code`, since the interpreter relies on their fields.
const CLOSURE_FIELDS: &[FieldInfo] = &[FieldInfo::strong("code"), FieldInfo::strong("instance")];
const COROUTINE_FIELDS: &[FieldInfo] = &[
    FieldInfo::strong("function"),
    FieldInfo::strong("registers"),
    FieldInfo::strong("live"),
    FieldInfo::strong("offset"),
    FieldInfo::strong("state"),
    FieldInfo::strong("owner"),
    FieldInfo::strong("idle_since"),
];

declare_cells! {
    fixed {
        Symbol(SYMBOL_TAG) {
            description: Option<RawString<'h>>,
            atom: u32,
            /// A class's private name, which reflection and proxies never see.
            is_private: bool,
            /// Made by `Symbol.for`, and so not allowed as a weak key.
            is_registered: bool,
        }
        /// A variable that closures share.
        VariableBox(CELL_TAG) {
            value: Raw<'h>,
        }
        Accessor(CELL_TAG) {
            getter: Raw<'h>,
            setter: Raw<'h>,
        }
        /// A growable list.
        Vector(CELL_TAG) {
            items: List<'h>,
            length: u32,
        }
        /// The entries of a `Map` or a `Set`.
        OrderedTable(CELL_TAG) {
            slots: List<'h>,
            /// The capacity in entries: 0 or a power of two.
            capacity: u32,
            /// The words in an entry.
            stride: u32,
            /// How many entries are used, including the gaps that deleted ones leave.
            used: u32,
            size: u32,
            /// At least this many of the first entries are gaps.
            leading_gaps: u32,
            ordinals: List<'h>,
            closed_gaps: u64,
        }
        /// The position of an iterator over a `Map` or a `Set`.
        TableCursor(CELL_TAG) {
            /// `None` once finished.
            table: Option<OrderedTable<'h>>,
            ordinal: u64,
            index: u32,
            /// An `IterationKind`.
            gives: u32,
        }
        /// The entries of a `WeakMap` or a `WeakSet`.
        WeakTable(CELL_TAG) {
            pairs: List<'h>,
            /// How many insertions remain before the table must be rebuilt.
            room: u32,
        }
        /// A call of `Array.fromAsync` in progress.
        AsyncCollector(CELL_TAG) {
            promise: Raw<'h>,
            mapper: Raw<'h>,
            mapper_this: Raw<'h>,
            /// The iterator or the array-like.
            source: Raw<'h>,
            next: Raw<'h>,
            /// The array that is being filled, or after a failure the exception.
            result: Raw<'h>,
            /// The array-like's length, or undefined for an iterator.
            length: Raw<'h>,
            index: u64,
            stage: u32,
        }
        /// A promise reaction. A promise's reactions are linked from the newest to the oldest.
        Reaction(CELL_TAG) {
            /// A handler, or the `Coroutine` that awaits the promise. Profiles follow the latter to find async callers.
            on_fulfilled: Raw<'h>,
            on_rejected: Raw<'h>,
            /// Undefined, a plain promise to settle, or a list of a promise and its two functions.
            result: Raw<'h>,
            next: Option<Reaction<'h>>,
            /// The async context in which the reaction was added.
            context: Raw<'h>,
        }
        /// A call of `Promise.all` or another combinator that is waiting for its inputs.
        Combination(CELL_TAG) {
            promise: Raw<'h>,
            /// The function that settles `promise` once every input has settled.
            finish: Raw<'h>,
            /// Whether `finish` rejects the promise.
            rejects: bool,
            outcomes: Vector<'h>,
            remaining: u32,
        }
        CombinedInput(CELL_TAG) {
            combination: Combination<'h>,
            index: u32,
            has_settled: bool,
        }
        /// A queued call of an async generator's `next`, `throw` or `return` (AsyncGeneratorRequest).
        GeneratorRequest(CELL_TAG) {
            promise: Raw<'h>,
            /// A `Resumption`.
            resumption: u32,
            value: Raw<'h>,
            next: Option<GeneratorRequest<'h>>,
        }
        /// What `Iterator.zip` or `Iterator.zipKeyed` reads from.
        Zip(CELL_TAG) {
            inputs: Vector<'h>,
            /// A `Mode`.
            mode: u32,
            is_keyed: bool,
        }
        ZipInput(CELL_TAG) {
            /// Undefined once it has ended.
            iterator: Raw<'h>,
            next: Raw<'h>,
            padding: Raw<'h>,
            key: Raw<'h>,
        }
        /// One value that a `FinalizationRegistry` watches.
        Registration(CELL_TAG) {
            slot: WeakSlot<'h>,
            /// A hole once the registration has been cleaned up or unregistered.
            held_value: Raw<'h>,
            token: Option<WeakSlot<'h>>,
            same_token: Option<Registration<'h>>,
        }
        /// The call that disposes of one item of a `DisposableStack`.
        Resource(CELL_TAG) {
            /// Undefined for a nullish item of an async stack.
            method: Raw<'h>,
            this: Raw<'h>,
            /// A hole if the method takes no argument.
            argument: Raw<'h>,
            older: Option<Resource<'h>>,
        }
        /// The state of a `DisposableStack` that is being disposed of.
        Disposal(CELL_TAG) {
            /// Undefined unless the stack is async.
            promise: Raw<'h>,
            remaining: Option<Resource<'h>>,
            /// A hole until something has failed.
            error: Raw<'h>,
            needs_await: bool,
            has_awaited: bool,
        }
        /// The state of a `stack` property.
        LazyStack(CELL_TAG) {
            /// The object whose name and message are the heading.
            owner: Raw<'h>,
            /// A `StackTrace`.
            trace: Raw<'h>,
            /// A hole until the property is first read or written.
            value: Raw<'h>,
        }
        WeakSlot(CELL_TAG) {
            target: Weak<'h>,
        }
    }

    objects {
        ArrayObject(0) {
            /// Everything from `length` on is a hole.
            elements: List<'h>,
            length: u32,
        }
        /// `elements` is at the same offset as in an array, so that the same code reads both.
        ArgumentsObject(3) {
            elements: List<'h>,
            /// The `VariableBox` of each parameter that an element still aliases.
            aliases: Option<List<'h>>,
        }
        PlainObject(4) {}
        NativeFunction(0) {
            native: &'static Native,
            /// The built-in that it was installed on, which qualifies its name in profiles.
            owner: &'static Builtin,
            /// Whatever this particular function closes over.
            data: Raw<'h>,
            /// A `RealmId`.
            realm: u32,
        }
        BoundFunction(2) {
            target: RawObject<'h>,
            this: Raw<'h>,
            arguments: List<'h>,
        }
        /// A Boolean, Number, String, Symbol or BigInt object.
        Wrapper(0) {
            value: Raw<'h>,
        }
        /// Its first property is always `lastIndex`.
        RegExpObject(1) {
            /// An `External` with the compiled pattern.
            pattern: Raw<'h>,
            /// The realm whose `RegExp` constructor made it directly. Only that realm's `compile` may recompile it.
            legacy_realm: u32,
        }
        RegExpStringIteratorObject(0) {
            /// `None` once finished.
            regexp: Option<RawObject<'h>>,
            subject: RawString<'h>,
            is_global: bool,
            is_unicode: bool,
        }
        /// A timer or another task that is queued in the event loop.
        TimerObject(0) {
            /// Undefined once cancelled.
            callback: Raw<'h>,
            arguments: List<'h>,
            /// A `TaskKind`.
            task_kind: u32,
            /// In microseconds, as is `due`.
            delay: u64,
            due: u64,
            /// A sequence number, which orders tasks that are due at the same time.
            turn: u64,
            /// 0 until a script has used it as a number.
            id: u64,
            /// The task's position in its queue.
            position: u32,
            is_referenced: bool,
            /// The async context in which the task was queued.
            context: Raw<'h>,
        }
        TextDecoderObject(0) {
            /// An `External` with the options and the stream's state.
            state: Raw<'h>,
        }
        DateObject(0) {
            /// Milliseconds since 1970, or NaN.
            time: Raw<'h>,
        }
        TemporalObject(0) {
            /// An `External` with the date, the time or the duration.
            #[cfg_attr(not(feature = "temporal"), allow(dead_code))]
            value: Raw<'h>,
        }
        /// An instance of one of the classes of `Intl`.
        IntlObject(0) {
            /// An `External` with the resolved options, whose type tells the class.
            #[cfg_attr(not(feature = "intl"), allow(dead_code))]
            state: Raw<'h>,
            /// The bound `format` or `compare` function once it is made, or what is being segmented.
            #[cfg_attr(not(feature = "intl"), allow(dead_code))]
            attachment: Raw<'h>,
        }
        /// What `JSON.rawJSON` makes.
        RawJsonObject(1) {
            text: RawString<'h>,
        }
        StringIteratorObject(0) {
            /// Empty once finished.
            string: RawString<'h>,
            index: u32,
        }
        ErrorObject(2) {
            stack: LazyStack<'h>,
        }
        /// One call of a stack trace, as `Error.prepareStackTrace` sees it.
        CallSiteObject(0) {
            /// A `StackTrace`.
            trace: Raw<'h>,
            index: u32,
            /// These two keep alive what the trace refers to weakly. Each is a hole if the trace did not have it.
            function: Raw<'h>,
            receiver: Raw<'h>,
        }
        /// Its named properties live in `Globals`.
        GlobalObject(0) {
            /// A `RealmId`.
            realm: u32,
        }
        ProxyObject(0) {
            /// Both are `None` once revoked.
            target: Option<RawObject<'h>>,
            handler: Option<RawObject<'h>>,
        }
        /// Made by the embedding program.
        HostObject(0) {
            /// An `External` with the host's data.
            data: Raw<'h>,
        }
        /// A module's exports.
        NamespaceObject(1) {
            /// The exported names, sorted.
            names: List<'h>,
            /// An internal object that maps each name to its `VariableBox`.
            bindings: RawObject<'h>,
        }
        ArrayBufferObject(0) {
            bytes: External<'h, Bytes>,
            /// A number if the buffer can be resized, otherwise undefined.
            max_length: Raw<'h>,
        }
        TypedArrayObject(0) {
            /// The same as `buffer`'s bytes, repeated here to save the interpreter a load.
            bytes: External<'h, Bytes>,
            /// An `ElementType`.
            element_type: u32,
            byte_offset: u64,
            /// In elements. Meaningless when the array tracks its buffer's length.
            fixed_length: u64,
            tracks_length: bool,
            buffer: ArrayBufferObject<'h>,
        }
        DataViewObject(0) {
            buffer: ArrayBufferObject<'h>,
            byte_offset: u64,
            /// In bytes. Meaningless when the view tracks its buffer's length.
            fixed_length: u64,
            tracks_length: bool,
        }
        MapObject(0) {
            table: OrderedTable<'h>,
        }
        SetObject(0) {
            table: OrderedTable<'h>,
        }
        MapIteratorObject(0) {
            cursor: TableCursor<'h>,
        }
        SetIteratorObject(0) {
            cursor: TableCursor<'h>,
        }
        WeakMapObject(0) {
            table: WeakTable<'h>,
        }
        WeakSetObject(0) {
            table: WeakTable<'h>,
        }
        GeneratorObject(0) {
            /// A `Coroutine`.
            coroutine: Raw<'h>,
        }
        AsyncGeneratorObject(0) {
            /// A `Coroutine`.
            coroutine: Raw<'h>,
            first_request: Option<GeneratorRequest<'h>>,
            last_request: Option<GeneratorRequest<'h>>,
            /// Whether it is processing its requests. A new request is then only queued.
            is_busy: bool,
        }
        /// What `Iterator.from` or `for await` puts around an iterator.
        WrappedIteratorObject(0) {
            iterator: Raw<'h>,
            next: Raw<'h>,
        }
        IteratorHelperObject(0) {
            /// An `Operation`.
            operation: u32,
            /// A `CoroutineState`.
            state: u32,
            source: Raw<'h>,
            source_next: Raw<'h>,
            /// The callback, the limit, the size, a `Zip`, or a list of each iterable to concatenate and its method.
            argument: Raw<'h>,
            count: u64,
            /// The iterator that is being flattened, a list of the items that the next window reuses, or undefined.
            inner: Raw<'h>,
            inner_next: Raw<'h>,
        }
        WeakRefObject(0) {
            slot: WeakSlot<'h>,
            /// The target's last index in the kept objects, which prevents listing it twice.
            kept_at: u32,
        }
        FinalizationRegistryObject(0) {
            callback: Raw<'h>,
            registrations: Vector<'h>,
            /// The newest registration for each token.
            by_token: WeakTable<'h>,
            /// How many of `registrations` have been unregistered.
            unregistered: u32,
        }
        DisposableStackObject(0) {
            newest: Option<Resource<'h>>,
            is_async: bool,
            is_disposed: bool,
        }
        PromiseObject(0) {
            /// A `PromiseState`.
            state: u32,
            /// While pending, the newest `Reaction` or undefined; then the value or the reason.
            value: Raw<'h>,
            is_handled: bool,
        }
        ArrayIteratorObject(0) {
            /// `None` once finished.
            target: Option<RawObject<'h>>,
            index: u64,
            /// An `IterationKind`.
            kind: u32,
        }
    }
}

impl Kind {
    pub fn from_number(number: u8) -> Option<Kind> {
        Kind::ALL.get(usize::from(number).wrapping_sub(1)).copied()
    }

    /// The declaration of a cell's scanned word with this index, counted from after the header.
    pub fn field_at(self, index: usize) -> Option<&'static FieldInfo> {
        self.fields().get(index.checked_sub(usize::from(self >= Kind::Closure))?)
    }

    /// The index of the first word after an object's own fields.
    #[inline]
    pub const fn first_inline_word(self) -> usize {
        const WORDS: [u8; 256] = {
            let (mut words, mut index) = ([0; 256], 0);
            while index < Kind::ALL.len() {
                words[Kind::ALL[index] as usize] = 2 + Kind::ALL[index].fields().len() as u8;
                index += 1;
            }
            words
        };
        WORDS[self as usize] as usize
    }

    /// The tag of pointers to such a cell.
    pub fn tag(self) -> u64 {
        match self {
            Kind::Latin1 | Kind::Utf16 | Kind::Rope | Kind::Slice => STRING_TAG,
            Kind::BigInt => BIGINT_TAG,
            Kind::Symbol => SYMBOL_TAG,
            kind if kind >= Kind::Closure => OBJECT_TAG,
            _ => CELL_TAG,
        }
    }
}
