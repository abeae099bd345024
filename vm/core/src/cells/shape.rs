//! Shapes: an object's kind, prototype and keys. They live outside the heap under a number, which is
//! what an object's header and an inline cache hold.
//!
//! A *shared* shape never changes: adding a key follows a transition to another. A *dictionary* shape belongs to one
//! object, such as a prototype, and is changed in place. If an inline cache has seen it, it gets a new number first.
use super::use_log::UseLog;
use super::{Attributes, Key, Kind, PropertyTable, RawObject};
use crate::gc::raw::UNDEFINED;
use crate::gc::{Header, Heap, Raw, SlotTable, Word};
use crate::upcalls::Builtin;
use hashbrown::HashMap;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::marker::PhantomData;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// The shape in an empty inline cache.
    pub const NONE: ShapeId = ShapeId(0);
    /// The shape under which inline caches store the properties of primitive strings.
    pub const STRING: ShapeId = ShapeId(1);
    const FIRST: usize = 2;
}

/// The header for new objects of a shape, sized for that shape's inline slots. The lifetime ends before a collection
/// could reuse the shape's number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ObjectHeader<'h>(Header, PhantomData<&'h Shapes>);

impl ObjectHeader<'_> {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        Kind::of(self.0.kind_number())
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        ShapeId(self.0.detail())
    }

    #[inline(always)]
    pub fn words(self) -> usize {
        self.0.words()
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.bits()
    }

    #[inline(always)]
    pub fn with_flags(self, flags: u8) -> Self {
        ObjectHeader(self.0.with_flags(flags), PhantomData)
    }

    /// # Safety
    /// `bits` must be those of a header whose shape has not been freed.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Self {
        ObjectHeader(Header(bits), PhantomData)
    }
}

// SAFETY: a header has the bits of a number. The only field of this type, in closures, is cleared by every major
// collection that does not mark its shape.
unsafe impl<'h> Word<'h> for Option<ObjectHeader<'h>> {
    const IS_IMMEDIATE: bool = true;

    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.map_or(UNDEFINED, ObjectHeader::bits)
    }

    #[inline(always)]
    unsafe fn from_bits(bits: u64) -> Self {
        (bits != UNDEFINED).then_some(ObjectHeader(Header(bits), PhantomData))
    }
}

/// Properties that are created lazily, on first access.
#[derive(Clone, Copy, Default)]
pub enum Pending {
    #[default]
    Nothing,
    /// A function's `length`, `name` and `prototype`.
    Function,
    /// A built-in's properties, and the `RealmId` that they belong to.
    Builtin(&'static Builtin, u32),
}

/// Distinguishes the empty shapes that have the same prototype and kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Sized(u8),
    /// For objects made by `new`. The number of inline slots is measured on the first few (slack tracking).
    Constructed,
    FreshFunction,
}

/// Objects made by `new` start with this many inline slots, until slack tracking has found how many they need.
const INITIAL_SLACK_SLOTS: u8 = 40;
const CONSTRUCTIONS_TO_LEARN: u8 = 8;

pub struct Shape {
    pub table: Rc<RefCell<PropertyTable>>,
    pub count: u32,
    /// The shape without the last key, or this shape if it is its own root.
    parent: ShapeId,
    /// The ancestor without keys, or this shape if it is a dictionary shape. The next three fields are valid only in
    /// the root.
    root: ShapeId,
    inline_slots: u8,
    most_keys: u8,
    /// How many more objects `new` makes before `inline_slots` shrinks.
    slack_tracking_count: u8,
    kind: Kind,
    pub is_dictionary: bool,
    /// An inline cache holds this shape's number.
    pub is_cached: bool,
    /// The object is a prototype, and an inline cache depends on which properties it has.
    pub is_watched: bool,
    pub may_have_enumerable: bool,
    /// The shape is shared, and its keys are all names of properties such as assignment makes.
    pub is_record: bool,
    pub pending: Pending,
    /// The most recent transition from this shared shape: the key, its attributes and the target.
    pub latest_transition: Option<(u64, Attributes, ShapeId)>,
    /// The empty shapes of objects whose prototype is this shape's object.
    derived: Vec<(Kind, Origin, ShapeId)>,
}

impl Shape {
    /// The approximate size of a shape, with its prototype's slot and its entry in the transition table.
    const BYTES: usize = size_of::<Shape>() + 64;

    pub fn parent(&self) -> ShapeId {
        self.parent
    }

    pub fn root(&self) -> ShapeId {
        self.root
    }

    /// Whether objects inherit from this shape's object, or lately did.
    pub fn is_prototype(&self) -> bool {
        !self.derived.is_empty()
    }

    /// Only for a dictionary shape, which is its own root.
    pub fn own_inline_slots(&self) -> usize {
        self.inline_slots.into()
    }

    fn empty(kind: Kind, inline_slots: u8) -> Shape {
        Shape {
            table: Rc::default(),
            count: 0,
            parent: ShapeId::NONE,
            root: ShapeId::NONE,
            inline_slots,
            most_keys: 0,
            slack_tracking_count: 0,
            kind,
            is_dictionary: false,
            is_cached: false,
            is_watched: false,
            may_have_enumerable: false,
            is_record: true,
            pending: Pending::Nothing,
            latest_transition: None,
            derived: Vec::new(),
        }
    }
}

pub struct Shapes {
    pub prototypes: SlotTable,
    pub used: UseLog,
    /// How many shapes the last marking kept only because an object might have gained them between its slices.
    pub kept_in_doubt: Cell<usize>,
    all: RefCell<Vec<Option<Shape>>>,
    free: RefCell<Vec<ShapeId>>,
    /// Weak: a transition does not keep its target alive.
    transitions: RefCell<HashMap<(ShapeId, Attributes, u64), ShapeId>>,
    without_prototype: RefCell<Vec<(Kind, Origin, ShapeId)>>,
    /// The shapes that each realm keeps alive, by its `RealmId`.
    pinned: RefCell<HashMap<u32, Vec<ShapeId>>>,
}

impl Shapes {
    pub fn new(prototypes: SlotTable) -> Shapes {
        Shapes {
            prototypes,
            used: UseLog::default(),
            kept_in_doubt: Cell::new(0),
            all: RefCell::new((0..ShapeId::FIRST).map(|_| None).collect()),
            free: RefCell::default(),
            transitions: RefCell::default(),
            without_prototype: RefCell::default(),
            pinned: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: ShapeId) -> Ref<'_, Shape> {
        Ref::map(self.all.borrow(), |all| all[id.0 as usize].as_ref().expect("a shape in use is alive"))
    }

    /// Whether the shape has outlived the latest sweep. Call it before a new shape can have taken its number.
    pub fn is_alive(&self, id: ShapeId) -> bool {
        self.all.borrow().get(id.0 as usize).is_some_and(Option::is_some)
    }

    #[inline]
    pub fn get_mut(&self, id: ShapeId) -> RefMut<'_, Shape> {
        RefMut::map(self.all.borrow_mut(), |all| all[id.0 as usize].as_mut().expect("a shape in use is alive"))
    }

    #[inline(always)]
    pub fn inline_slots(&self, id: ShapeId) -> usize {
        self.get(self.get(id).root).inline_slots.into()
    }

    /// A key's position and attributes, and the number of inline slots. The outer `None` means that properties are pending.
    #[inline(always)]
    pub fn locate(&self, id: ShapeId, key: Key) -> Option<Option<(usize, Attributes, usize)>> {
        let all = self.all.borrow();
        let shape = all[id.0 as usize].as_ref().filter(|shape| matches!(shape.pending, Pending::Nothing))?;
        let Some((position, attributes)) = shape.table.borrow().find(key, shape.count as usize) else {
            return Some(None);
        };
        Some(Some((position, attributes, all[shape.root.0 as usize].as_ref()?.inline_slots.into())))
    }

    /// If the most recent transition added this key, returns its target, the key's position, and the number of inline
    /// slots.
    #[inline]
    pub fn repeated_transition(
        &self,
        id: ShapeId,
        key: Key,
        attributes: Attributes,
    ) -> Option<(ShapeId, usize, usize)> {
        let shape = self.get(id);
        let (.., next) = shape.latest_transition.filter(|latest| (latest.0, latest.1) == (key.bits(), attributes))?;
        Some((next, shape.count as usize, self.get(shape.root).inline_slots.into()))
    }

    pub(super) fn id_limit(&self) -> usize {
        self.all.borrow().len()
    }

    /// The kind of the shape's objects, and how many inline slots each has at least.
    #[inline]
    pub fn layout(&self, id: ShapeId) -> Option<(Kind, usize)> {
        let all = self.all.borrow();
        let root = all[all.get(id.0 as usize)?.as_ref()?.root.0 as usize].as_ref()?;
        Some((root.kind, root.inline_slots.into()))
    }

    /// Whether every object of the shape has a slot at this word, both now and after slack tracking has shrunk it.
    pub fn keeps_inline_slot(&self, id: ShapeId, word: usize) -> bool {
        let root = self.get(self.get(id).root);
        let kept =
            if root.slack_tracking_count > 0 { root.inline_slots.min(root.most_keys) } else { root.inline_slots };
        word.wrapping_sub(root.kind.first_inline_word()) < kept.into()
    }

    pub fn header(&self, id: ShapeId) -> ObjectHeader<'_> {
        let (kind, inline_slots) = self.layout(id).expect("a shape in use is alive");
        self.used.note(id.0);
        ObjectHeader(Header::new(kind as u8, kind.first_inline_word() + inline_slots, id.0), PhantomData)
    }

    /// Keeps the header's shape alive for as long as a realm. Only that realm and its code may hold the result.
    pub fn pin(&self, header: ObjectHeader, realm: u32) -> ObjectHeader<'static> {
        let mut pinned = self.pinned.borrow_mut();
        let shapes = pinned.entry(realm).or_default();
        if !shapes.contains(&header.shape()) {
            shapes.push(header.shape());
        }
        ObjectHeader(header.0, PhantomData)
    }

    pub(super) fn visit_pinned(&self, realm: u32, visit: impl FnMut(ShapeId)) {
        self.pinned.borrow().get(&realm).into_iter().flatten().copied().for_each(visit);
    }

    /// Forgets the shapes of a realm that a collection has found dead.
    pub fn unpin(&mut self, realm: u32) {
        self.pinned.get_mut().remove(&realm);
    }

    /// Visits the atoms that this shape has and its parent lacks, and returns the parent.
    pub(super) fn visit_keys(&self, id: ShapeId, mut visit: impl FnMut(u32)) -> ShapeId {
        let shape = self.get(id);
        let table = shape.table.borrow();
        let first = if shape.is_dictionary { 0 } else { shape.count.saturating_sub(1) };
        (first..shape.count).filter_map(|position| table.get(position as usize)?.0.atom()).for_each(&mut visit);
        shape.parent
    }

    /// Frees the shapes that are not live, and returns the bytes still in use.
    pub(super) fn sweep(&self, is_live: &[bool]) -> usize {
        let live = |id: &ShapeId| is_live[id.0 as usize];
        self.transitions.borrow_mut().retain(|_, target| live(target));
        self.without_prototype.borrow_mut().retain(|(.., id)| live(id));
        let (mut all, mut free, mut bytes) = (self.all.borrow_mut(), self.free.borrow_mut(), 0);
        free.clear();
        for (id, entry) in all.iter_mut().enumerate().skip(ShapeId::FIRST).rev() {
            match entry {
                Some(shape) if is_live[id] => {
                    shape.derived.retain(|(.., id)| live(id));
                    // `is_cached` and `is_watched` stay, since compiled code outlives the caches.
                    shape.latest_transition = None;
                    let table_bytes =
                        PropertyTable::BYTES + shape.table.borrow().len() * PropertyTable::BYTES_PER_ENTRY;
                    bytes += Shape::BYTES + table_bytes / Rc::strong_count(&shape.table);
                }
                _ => {
                    *entry = None;
                    self.prototypes.clear(id as u32);
                    free.push(ShapeId(id as u32));
                }
            }
        }
        bytes
    }

    /// `parent` and `root` become the new shape itself where they are `NONE`.
    fn add(&self, mut shape: Shape, prototype: Raw, heap: &Heap) -> ShapeId {
        let has_own_table = Rc::strong_count(&shape.table) == 1;
        heap.note_external_bytes(Shape::BYTES + if has_own_table { PropertyTable::BYTES } else { 0 });
        let mut all = self.all.borrow_mut();
        let id = self.free.borrow_mut().pop().unwrap_or_else(|| {
            all.push(None);
            ShapeId(all.len() as u32 - 1)
        });
        for link in [&mut shape.parent, &mut shape.root].into_iter().filter(|link| **link == ShapeId::NONE) {
            *link = id;
        }
        all[id.0 as usize] = Some(shape);
        self.prototypes.set(id.0, prototype, heap);
        id
    }

    /// The shape without keys for objects of this prototype, if it has been made.
    #[inline]
    pub fn known_empty(&self, prototype: Option<RawObject>, kind: Kind, origin: Origin) -> Option<ShapeId> {
        let find =
            |list: &[(Kind, Origin, ShapeId)]| list.iter().find(|it| (it.0, it.1) == (kind, origin)).map(|it| it.2);
        match prototype {
            Some(prototype) => find(&self.get(prototype.shape()).derived),
            None => find(&self.without_prototype.borrow()),
        }
    }

    /// The prototype must be a dictionary, so that its shape can list the new one.
    pub fn add_empty(&self, prototype: Option<RawObject>, kind: Kind, origin: Origin, heap: &Heap) -> ShapeId {
        let shape = match origin {
            Origin::Sized(slots) => Shape::empty(kind, slots),
            Origin::Constructed => {
                Shape { slack_tracking_count: CONSTRUCTIONS_TO_LEARN + 1, ..Shape::empty(kind, INITIAL_SLACK_SLOTS) }
            }
            Origin::FreshFunction => Shape { pending: Pending::Function, ..Shape::empty(kind, 0) },
        };
        assert!(kind > Kind::ClassConstructor || kind >= Kind::Closure && shape.inline_slots == 0);
        let id = self.add(shape, prototype.map_or(Raw::NULL, RawObject::raw), heap);
        match prototype {
            Some(prototype) => self.get_mut(prototype.shape()).derived.push((kind, origin, id)),
            None => self.without_prototype.borrow_mut().push((kind, origin, id)),
        }
        id
    }

    /// Slack tracking: counts an object that `new` makes with this empty shape, and returns whether its size is final.
    /// The first few objects get `INITIAL_SLACK_SLOTS`. Then the count shrinks to what they used, which moves no property.
    pub fn count_construction(&self, id: ShapeId, expected_keys: u16) -> bool {
        let mut root = self.get_mut(id);
        if root.slack_tracking_count == 1 {
            root.inline_slots = u16::from(root.most_keys).max(expected_keys).min(root.inline_slots.into()) as u8;
        }
        root.slack_tracking_count = root.slack_tracking_count.saturating_sub(1);
        root.slack_tracking_count == 0
    }

    /// Whether the number of inline slots of this empty shape's objects may still shrink.
    pub fn is_tracking_slack(&self, id: ShapeId) -> bool {
        self.get(id).slack_tracking_count != 0
    }

    pub fn known_transition(&self, from: ShapeId, key: Key, attributes: Attributes) -> Option<ShapeId> {
        self.transitions.borrow().get(&(from, attributes, key.bits())).copied()
    }

    /// The shared shape that has one more key.
    pub fn transition(&self, from: ShapeId, key: Key, attributes: Attributes, heap: &Heap) -> ShapeId {
        if let Some(known) = self.known_transition(from, key, attributes) {
            return known;
        }
        let parent = self.get(from);
        let (count, root) = (parent.count, parent.root);
        let mut table = Rc::clone(&parent.table);
        if table.borrow().len() != count as usize {
            table = Rc::new(RefCell::new(parent.table.borrow().prefix(count as usize)));
            heap.note_external_bytes(count as usize * PropertyTable::BYTES_PER_ENTRY);
        }
        table.borrow_mut().push(key, attributes);
        let shape = Shape {
            table,
            count: count + 1,
            parent: from,
            root,
            may_have_enumerable: parent.may_have_enumerable || attributes.has(Attributes::ENUMERABLE),
            is_record: parent.is_record && attributes == Attributes::ALL && key.atom().is_some() && !key.is_symbol(),
            latest_transition: None,
            derived: Vec::new(),
            ..*parent
        };
        drop(parent);
        let id = self.add(shape, self.prototypes.get(from.0), heap);
        self.transitions.borrow_mut().insert((from, attributes, key.bits()), id);
        let mut root = self.get_mut(root);
        root.most_keys = root.most_keys.max((count + 1).min(255) as u8);
        id
    }

    /// A dictionary shape with the keys and the prototype of a shared one.
    pub fn add_dictionary(&self, from: ShapeId, heap: &Heap) -> ShapeId {
        let shared = self.get(from);
        let shape = Shape {
            table: Rc::new(RefCell::new(shared.table.borrow().prefix(shared.count as usize))),
            count: shared.count,
            is_dictionary: true,
            may_have_enumerable: shared.may_have_enumerable,
            is_record: false,
            ..Shape::empty(shared.kind, self.inline_slots(from) as u8)
        };
        drop(shared);
        heap.note_external_bytes(shape.count as usize * PropertyTable::BYTES_PER_ENTRY);
        self.add(shape, self.prototypes.get(from.0), heap)
    }

    /// Gives a dictionary shape a new number, which invalidates the inline caches that hold the old one. The old number
    /// is not reused until a major collection has emptied the caches.
    pub fn renumber(&self, dictionary: RawObject, heap: &Heap) {
        let old = dictionary.shape();
        let shape =
            self.all.borrow_mut()[old.0 as usize].take_if(|shape| shape.root == old).expect("it is a dictionary");
        let shape = Shape { is_cached: false, parent: ShapeId::NONE, root: ShapeId::NONE, ..shape };
        dictionary.set_shape(self.add(shape, self.prototypes.get(old.0), heap), self);
    }
}
