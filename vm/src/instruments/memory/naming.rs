//! The names of a snapshot's nodes and edges. Nothing here allocates in the heap, so nothing lazy gets made.
use super::edges::{Label, WeakEntry};
use super::source_words::property_names;
use crate::heap::{
    AnyCell, Closure, External, Heap, Kind, NativeFunction, Raw, RawObject, RawString, RegExpObject, Symbol,
};
use crate::instruments::describe_code;
use crate::instruments::walk::describe;
use crate::interpreter::CodeData;
use crate::object::Key;
use crate::string::names;
use hashbrown::{HashMap, HashSet};
use pellucid_lang::bytecode::Text;
use pellucid_profiler::FunctionId;
use pellucid_profiler::snapshot::{Edge, HeapSink, Location, Name, NodeKind, WeakMapEntry};

/// No sink keeps more of a string than this.
const MOST_UNITS: usize = 1024;
/// How far up a chain of prototypes a class is looked for.
const MOST_PROTOTYPES: usize = 32;

pub type Title = (NodeKind, Name, Option<Location>);

pub struct Namer<'h, 's, S> {
    heap: &'h Heap,
    pub sink: &'s mut S,
    /// When redacting, the only property names that may be shown, apart from the built-in ones.
    allowed_keys: Option<HashSet<&'h str>>,
    words: HashMap<(usize, usize), Name>,
    keys: HashMap<Key<'h>, Name>,
    variables: HashMap<&'h Text, Name>,
    registers: HashMap<FunctionId, HashMap<usize, Name>>,
    functions: HashMap<FunctionId, (Name, Location)>,
    /// By the bits of the prototype.
    classes: HashMap<(Kind, u64), Title>,
    internals: HashMap<Kind, Name>,
}

impl<'h, 's, S: HeapSink> Namer<'h, 's, S> {
    pub fn new(sink: &'s mut S, redact: bool, heap: &'h Heap) -> Self {
        Namer {
            heap,
            sink,
            allowed_keys: redact.then(|| property_names(heap)),
            words: HashMap::new(),
            keys: HashMap::new(),
            variables: HashMap::new(),
            registers: HashMap::new(),
            functions: HashMap::new(),
            classes: HashMap::new(),
            internals: HashMap::new(),
        }
    }

    #[inline]
    pub fn word(&mut self, word: &'static str) -> Name {
        *self.words.entry((word.as_ptr().addr(), word.len())).or_insert_with(|| self.sink.name(word))
    }

    pub fn node(&mut self, cell: AnyCell<'h>) -> Title {
        let raw = cell.raw();
        if let Some(object) = raw.cast() {
            return self.object(object);
        }
        let (kind, name) = match cell.kind() {
            Kind::Latin1 | Kind::Utf16 => (NodeKind::String, self.sink.text(&start_of(raw))),
            Kind::Slice => (NodeKind::Slice, self.sink.text(&start_of(raw))),
            Kind::Rope => (NodeKind::Rope, self.word("(concatenated string)")),
            Kind::BigInt => (NodeKind::BigInt, self.word("bigint")),
            Kind::Symbol => (NodeKind::Symbol, self.sink.text(&symbol_text(raw.expect()))),
            Kind::List | Kind::WeakPairs | Kind::OrderedTable => (NodeKind::Array, self.internal(cell.kind())),
            Kind::Coroutine => (NodeKind::Object, self.internal(cell.kind())),
            kind => match (raw.cast::<External<CodeData>>(), cell.payload()) {
                (Some(code), _) => (NodeKind::Code, self.function(code.get()).0),
                (None, Some((name, _))) => (NodeKind::Native, self.word(name)),
                (None, None) => (NodeKind::Hidden, self.internal(kind)),
            },
        };
        (kind, name, None)
    }

    fn internal(&mut self, kind: Kind) -> Name {
        *self.internals.entry(kind).or_insert_with(|| self.sink.name(&format!("system / {kind:?}")))
    }

    fn function(&mut self, code: &CodeData) -> (Name, Location) {
        *self.functions.entry(code.id).or_insert_with(|| {
            let function = describe_code(code);
            let place = Location { script_id: function.script_id, line: function.line, column: function.column };
            (self.sink.name(&function.name), place)
        })
    }

    fn object(&mut self, object: RawObject<'h>) -> Title {
        let heap = self.heap;
        if let Some(closure) = object.cast::<Closure>() {
            let (name, place) = self.function(closure.code().get().get());
            return (NodeKind::Closure, name, Some(place));
        }
        if let Some(regexp) = object.cast::<RegExpObject>() {
            let source = start_of(regexp.pattern().get().references().get());
            return (NodeKind::RegExp, self.sink.text(&format!("/{source}/")), None);
        }
        match object.kind() {
            Kind::NativeFunction => return (NodeKind::Closure, self.sink.name(&describe(object).name), None),
            Kind::BoundFunction => return (NodeKind::Closure, self.word("(bound function)"), None),
            _ => {}
        }
        let prototype = class_prototype(object, heap);
        let key = (object.kind(), prototype.map_or(0, |prototype| prototype.raw().bits()));
        if let Some(&known) = self.classes.get(&key) {
            return known;
        }
        let (name, code) = class_of(object.kind(), prototype, heap);
        let title = (NodeKind::Object, self.sink.name(&name), code.map(|code| self.function(code).1));
        *self.classes.entry(key).or_insert(title)
    }

    #[inline]
    pub fn edge(&mut self, label: Label<'h>, id_of: impl Fn(AnyCell<'h>) -> u32) -> Edge {
        match label {
            Label::Field(name) => Edge::Internal(self.word(name)),
            Label::Weak(name) => Edge::Weak(self.word(name)),
            Label::Hidden(index) => Edge::Hidden(index as u32),
            Label::Element(index) => Edge::Element(index),
            Label::Prototype => Edge::Property(self.word("__proto__")),
            Label::Property(key) => Edge::Property(self.property(key)),
            Label::DictionaryKey(key) => Edge::Property(self.sink.text(&key_text(key, self.heap))),
            Label::Global(key) => Edge::Property(self.sink.name(&key_text(key, self.heap))),
            Label::Variable(name) => {
                Edge::Context(*self.variables.entry(name).or_insert_with(|| self.sink.name(&name.to_string())))
            }
            Label::Register(code, index) => self.register(code, index),
            Label::WeakValue(WeakEntry { key, value, table }) => {
                let classes = [key, value].map(|cell| brief_class(cell, self.heap));
                let (key, value) = ((&*classes[0], id_of(key)), (&*classes[1], id_of(value)));
                Edge::Internal(self.sink.weak_map_entry(WeakMapEntry { key, value, table_id: id_of(table) }))
            }
        }
    }

    #[inline]
    fn property(&mut self, key: Key<'h>) -> Name {
        *self.keys.entry(key).or_insert_with(|| {
            let text = key_text(key, self.heap);
            let is_builtin = key.atom().is_some_and(|atom| (names::FIRST_NAME..names::FIRST_DYNAMIC).contains(&atom));
            let is_allowed = |allowed: &HashSet<&str>| is_builtin || allowed.contains(text.trim_start_matches('#'));
            if self.allowed_keys.as_ref().is_none_or(is_allowed) {
                self.sink.name(&text)
            } else {
                self.sink.text(&text)
            }
        })
    }

    /// The variables of blocks that follow each other share registers, so a register can have several names.
    fn register(&mut self, code: &'h CodeData, index: usize) -> Edge {
        let names = self.registers.entry(code.id).or_insert_with(|| {
            let mut names = HashMap::<usize, Vec<String>>::new();
            for (register, name) in code.linked().into_iter().flat_map(|linked| &linked.variables) {
                let (known, name) = (names.entry(register.0.into()).or_default(), name.to_string());
                known.extend(Some(name).filter(|name| !known.contains(name)));
            }
            names.into_iter().map(|(register, names)| (register, self.sink.name(&names.join(" or ")))).collect()
        });
        match names.get(&index) {
            Some(&name) => Edge::Context(name),
            None => Edge::Internal(self.word(if index == 0 { "this" } else { "temporary" })),
        }
    }
}

/// The first units of a string, or nothing for a rope.
fn start_of(string: Raw) -> String {
    let units = string.cast::<RawString>().and_then(RawString::flat_units);
    units.map(|units| units.slice(0..units.len().min(MOST_UNITS)).to_string()).unwrap_or_default()
}

fn symbol_text(symbol: Symbol) -> String {
    let description = symbol.description().get().map(|it| start_of(it.raw())).unwrap_or_default();
    if symbol.is_private().get() { description } else { format!("Symbol({description})") }
}

fn key_text(key: Key, heap: &Heap) -> String {
    let Some(atom) = key.atom() else { return key.index().unwrap_or(0).to_string() };
    let cell = heap.atoms.cells.get(atom);
    match cell.cast::<Symbol>() {
        Some(symbol) => symbol_text(symbol),
        None if !cell.is_empty() => start_of(cell),
        None if atom >= names::FIRST_SYMBOL => {
            format!("Symbol(Symbol.{})", names::SYMBOLS[(atom - names::FIRST_SYMBOL) as usize])
        }
        None if atom >= names::FIRST_NAME => names::NAMES[(atom - names::FIRST_NAME) as usize].into(),
        None => char::from((atom - 1) as u8).into(),
    }
}

/// The name and the code of the class that this object is the prototype of.
fn own_class<'h>(object: RawObject<'h>, heap: &'h Heap) -> Option<(String, Option<&'h CodeData>)> {
    if let Some(builtin) = object.pending_builtin(heap) {
        let class = builtin.name.strip_suffix(".prototype")?;
        return builtin.rows().any(|row| row.name() == "constructor").then(|| (class.into(), None));
    }
    let mut constructor = None;
    object.each_named(heap, |key, _, place| {
        if key == names::constructor {
            constructor = object.slot(place).get().cast::<RawObject>();
        }
    });
    let code = constructor?.cast::<Closure>().map(|closure| closure.code().get().get());
    let builtin = constructor?.cast::<NativeFunction>().map(|function| describe(function.object()).name);
    Some((code.map(|code| describe_code(code).name).or(builtin)?, code))
}

/// The prototype that says what an object is. One that is itself a prototype is no instance of its parent's class.
fn class_prototype<'h>(object: RawObject<'h>, heap: &'h Heap) -> Option<RawObject<'h>> {
    object.prototype(heap).filter(|_| !object.has_unique_shape(heap) || own_class(object, heap).is_none())
}

fn class_of<'h>(kind: Kind, prototype: Option<RawObject<'h>>, heap: &'h Heap) -> (String, Option<&'h CodeData>) {
    let chain = std::iter::successors(prototype, |object| object.prototype(heap)).take(MOST_PROTOTYPES);
    let class = chain.filter_map(|object| own_class(object, heap)).find(|(name, _)| !name.is_empty());
    let is_telling = |name: &str| !matches!(name, "Object" | "Iterator" | "GeneratorFunction");
    class.filter(|(name, code)| code.is_some() || is_telling(name)).unwrap_or_else(|| match kind {
        Kind::PlainObject => ("Object".into(), None),
        Kind::GlobalObject => ("global".into(), None),
        kind => (format!("{kind:?}").trim_end_matches("Object").into(), None),
    })
}

/// What a cell is, without any of its contents.
fn brief_class<'h>(cell: AnyCell<'h>, heap: &'h Heap) -> String {
    match cell.raw().cast::<RawObject>() {
        Some(object) => class_of(object.kind(), class_prototype(object, heap), heap).0,
        None if cell.raw().is_string() => "string".into(),
        None => format!("{:?}", cell.kind()),
    }
}
