//! Shapes: an object's kind, prototype and keys. They live outside the heap under a number, which is
//! what an object's header and an inline cache hold.
//!
//! A *shared* shape never changes: adding a key follows a transition to another. A *unique* shape
//! belongs to one object, such as a dictionary or a prototype, and is changed in place; if a cache
//! has seen it, it takes a new number first.
use super::property_table::PropertyTable;
use super::{Attributes, Key};
use crate::heap::{Header, Heap, Kind, Raw, RawObject, SlotTable};
use crate::runtime::Builtin;
use hashbrown::HashMap;
use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// What an empty cache holds.
    pub const NONE: ShapeId = ShapeId(0);
    /// What caches file the properties of strings under.
    pub const STRING: ShapeId = ShapeId(1);
    const FIRST: usize = 2;
}

/// Properties that are made only when something looks at them.
#[derive(Clone, Copy, Default)]
pub(super) enum Pending {
    #[default]
    Nothing,
    /// A function's `length`, `name` and `prototype`.
    Function,
    Builtin(&'static Builtin),
}

/// What tells apart the empty shapes of one prototype.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Sized(u8),
    /// Made by `new`, with a size learned from the first few objects.
    Constructed,
    FreshFunction,
}

/// Objects made by `new` start with this much room, until their real need is known.
const GENEROUS_SLOTS: u8 = 40;
const CONSTRUCTIONS_TO_LEARN: u8 = 8;

pub(super) struct Shape {
    pub table: Rc<RefCell<PropertyTable>>,
    pub count: u32,
    /// The shape without the last key, or this shape.
    pub parent: ShapeId,
    /// The shape without any key, or this shape if it is unique. It holds the next three fields.
    pub root: ShapeId,
    pub inline_slots: u8,
    most_keys: u8,
    constructions: u8,
    pub kind: Kind,
    pub is_unique: bool,
    /// A cache holds this number.
    pub is_cached: bool,
    /// This is a prototype, and a cache relies on what it has or lacks.
    pub is_watched: bool,
    pub may_have_enumerable: bool,
    pub pending: Pending,
    /// The key that was last added to an object of this shared shape, and where that led.
    pub latest_transition: Option<(u64, Attributes, ShapeId)>,
    /// The empty shapes of the objects that inherit from this one.
    derived: Vec<(Kind, Origin, ShapeId)>,
}

impl Shape {
    /// With its prototype's slot, and its transition in a table that may be half empty.
    const BYTES: usize = size_of::<Shape>() + 64;

    fn empty(kind: Kind, inline_slots: u8) -> Shape {
        Shape {
            table: Rc::default(),
            count: 0,
            parent: ShapeId::NONE,
            root: ShapeId::NONE,
            inline_slots,
            most_keys: 0,
            constructions: 0,
            kind,
            is_unique: false,
            is_cached: false,
            is_watched: false,
            may_have_enumerable: false,
            pending: Pending::Nothing,
            latest_transition: None,
            derived: Vec::new(),
        }
    }
}

pub struct Shapes {
    pub prototypes: SlotTable,
    all: RefCell<Vec<Option<Shape>>>,
    free: RefCell<Vec<ShapeId>>,
    /// Weak: a transition does not keep its target alive.
    transitions: RefCell<HashMap<(ShapeId, Attributes, u64), ShapeId>>,
    without_prototype: RefCell<Vec<(Kind, Origin, ShapeId)>>,
}

impl Shapes {
    pub fn new() -> Shapes {
        Shapes {
            prototypes: SlotTable::default(),
            all: RefCell::new((0..ShapeId::FIRST).map(|_| None).collect()),
            free: RefCell::default(),
            transitions: RefCell::default(),
            without_prototype: RefCell::default(),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, id: ShapeId) -> Ref<'_, Shape> {
        Ref::map(self.all.borrow(), |all| all[id.0 as usize].as_ref().expect("a shape in use is alive"))
    }

    #[inline]
    pub(super) fn get_mut(&self, id: ShapeId) -> RefMut<'_, Shape> {
        RefMut::map(self.all.borrow_mut(), |all| all[id.0 as usize].as_mut().expect("a shape in use is alive"))
    }

    #[inline(always)]
    pub(super) fn inline_slots(&self, id: ShapeId) -> usize {
        self.get(self.get(id).root).inline_slots.into()
    }

    /// If this key is the one that was last added: the next shape, the key's position, and the inline slots.
    #[inline]
    pub(super) fn repeated_transition(
        &self,
        id: ShapeId,
        key: Key,
        attributes: Attributes,
    ) -> Option<(ShapeId, usize, usize)> {
        let shape = self.get(id);
        let (.., next) = shape.latest_transition.filter(|latest| (latest.0, latest.1) == (key.bits(), attributes))?;
        Some((next, shape.count as usize, self.get(shape.root).inline_slots.into()))
    }

    pub fn id_limit(&self) -> usize {
        self.all.borrow().len()
    }

    pub fn kind_of(&self, id: ShapeId) -> Option<Kind> {
        Some(self.all.borrow().get(id.0 as usize)?.as_ref()?.kind)
    }

    /// Visits the atoms that this shape has and its parent lacks, and gives the parent.
    pub fn visit_keys(&self, id: ShapeId, mut visit: impl FnMut(u32)) -> ShapeId {
        let shape = self.get(id);
        let table = shape.table.borrow();
        let first = if shape.is_unique { 0 } else { shape.count.saturating_sub(1) };
        (first..shape.count).filter_map(|position| table.get(position as usize)?.0.atom()).for_each(&mut visit);
        shape.parent
    }

    /// Frees the shapes that are not live, and gives the bytes still in use.
    pub fn sweep(&self, is_live: &[bool]) -> usize {
        let live = |id: &ShapeId| is_live[id.0 as usize];
        self.transitions.borrow_mut().retain(|_, target| live(target));
        self.without_prototype.borrow_mut().retain(|(.., id)| live(id));
        let (mut all, mut free, mut bytes) = (self.all.borrow_mut(), self.free.borrow_mut(), 0);
        free.clear();
        for (id, entry) in all.iter_mut().enumerate().skip(ShapeId::FIRST).rev() {
            match entry {
                Some(shape) if is_live[id] => {
                    shape.derived.retain(|(.., id)| live(id));
                    (shape.is_cached, shape.is_watched, shape.latest_transition) = (false, false, None);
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
}

impl Heap {
    /// `parent` and `root` become the new shape itself where they are `NONE`.
    fn add_shape(&self, mut shape: Shape, prototype: Raw) -> ShapeId {
        let has_own_table = Rc::strong_count(&shape.table) == 1;
        self.note_outside_bytes(Shape::BYTES + if has_own_table { PropertyTable::BYTES } else { 0 });
        let mut all = self.shapes.all.borrow_mut();
        let id = self.shapes.free.borrow_mut().pop().unwrap_or_else(|| {
            all.push(None);
            ShapeId(all.len() as u32 - 1)
        });
        for link in [&mut shape.parent, &mut shape.root].into_iter().filter(|link| **link == ShapeId::NONE) {
            *link = id;
        }
        all[id.0 as usize] = Some(shape);
        self.shapes.prototypes.set(id.0, prototype, self);
        id
    }

    pub(super) fn empty_shape<'h>(&'h self, prototype: Option<RawObject<'h>>, kind: Kind, origin: Origin) -> ShapeId {
        let find =
            |list: &[(Kind, Origin, ShapeId)]| list.iter().find(|it| (it.0, it.1) == (kind, origin)).map(|it| it.2);
        let known = match prototype {
            Some(prototype) => find(&self.shapes.get(prototype.shape()).derived),
            None => find(&self.shapes.without_prototype.borrow()),
        };
        known.unwrap_or_else(|| {
            let shape = match origin {
                Origin::Sized(slots) => Shape::empty(kind, slots),
                Origin::Constructed => Shape::empty(kind, GENEROUS_SLOTS),
                Origin::FreshFunction => Shape { pending: Pending::Function, ..Shape::empty(kind, 0) },
            };
            let id = self.add_shape(shape, prototype.map_or(Raw::NULL, RawObject::raw));
            match prototype {
                Some(prototype) => {
                    prototype.make_unique(self);
                    self.shapes.get_mut(prototype.shape()).derived.push((kind, origin, id));
                }
                None => self.shapes.without_prototype.borrow_mut().push((kind, origin, id)),
            }
            id
        })
    }

    /// The header for new objects that have room for this many properties in their own cell.
    pub fn sized_header<'h>(&'h self, prototype: Option<RawObject<'h>>, kind: Kind, slots: usize) -> Header {
        let slots = slots.min(128) as u8;
        Header::of_object(kind, slots, self.empty_shape(prototype, kind, Origin::Sized(slots)))
    }

    /// The header for an object that `new` makes, and whether it is final. The first few objects get
    /// generous room; then all their shapes shrink to what they used, which moves no property.
    pub fn constructed_header<'h>(&'h self, prototype: RawObject<'h>, expected_keys: u16) -> (Header, bool) {
        let id = self.empty_shape(Some(prototype), Kind::PlainObject, Origin::Constructed);
        let mut root = self.shapes.get_mut(id);
        if root.constructions == CONSTRUCTIONS_TO_LEARN {
            root.inline_slots = u16::from(root.most_keys).max(expected_keys).min(GENEROUS_SLOTS.into()) as u8;
        }
        root.constructions = root.constructions.saturating_add(1);
        (Header::of_object(Kind::PlainObject, root.inline_slots, id), root.constructions > CONSTRUCTIONS_TO_LEARN)
    }

    /// The header of objects that have these keys from the start, all with slots in their own cell.
    pub fn header_with_keys<'h, 'k>(
        &'h self,
        prototype: Option<RawObject<'h>>,
        kind: Kind,
        keys: impl ExactSizeIterator<Item = (Key<'k>, Attributes)>,
    ) -> Header {
        assert!(keys.len() <= 128);
        let empty = self.sized_header(prototype, kind, keys.len());
        let slots = keys.len() as u8;
        Header::of_object(
            kind,
            slots,
            keys.fold(ShapeId(empty.detail()), |shape, (key, flags)| self.transition(shape, key, flags)),
        )
    }

    pub(super) fn known_transition(&self, from: ShapeId, key: Key, attributes: Attributes) -> Option<ShapeId> {
        self.shapes.transitions.borrow().get(&(from, attributes, key.bits())).copied()
    }

    /// The shared shape that has one more key.
    pub(super) fn transition(&self, from: ShapeId, key: Key, attributes: Attributes) -> ShapeId {
        if let Some(known) = self.known_transition(from, key, attributes) {
            return known;
        }
        let parent = self.shapes.get(from);
        let (count, root) = (parent.count, parent.root);
        let mut table = Rc::clone(&parent.table);
        if table.borrow().len() != count as usize {
            table = Rc::new(RefCell::new(parent.table.borrow().prefix(count as usize)));
            self.note_outside_bytes(count as usize * PropertyTable::BYTES_PER_ENTRY);
        }
        table.borrow_mut().push(key, attributes);
        let shape = Shape {
            table,
            count: count + 1,
            parent: from,
            root,
            may_have_enumerable: parent.may_have_enumerable || attributes.has(Attributes::ENUMERABLE),
            latest_transition: None,
            derived: Vec::new(),
            ..*parent
        };
        drop(parent);
        let id = self.add_shape(shape, self.shapes.prototypes.get(from.0));
        self.shapes.transitions.borrow_mut().insert((from, attributes, key.bits()), id);
        let mut root = self.shapes.get_mut(root);
        root.most_keys = root.most_keys.max((count + 1).min(255) as u8);
        id
    }
}

impl<'h> RawObject<'h> {
    /// What the shape says, so not for a proxy.
    #[inline]
    pub fn prototype(self, heap: &'h Heap) -> Option<RawObject<'h>> {
        heap.shapes.prototypes.get(self.shape().0).cast()
    }

    #[inline]
    pub fn has_unique_shape(self, heap: &Heap) -> bool {
        heap.shapes.get(self.shape()).is_unique
    }

    pub(super) fn make_unique(self, heap: &'h Heap) {
        if self.has_unique_shape(heap) {
            return;
        }
        self.materialize(heap);
        let shared = heap.shapes.get(self.shape());
        let shape = Shape {
            table: Rc::new(RefCell::new(shared.table.borrow().prefix(shared.count as usize))),
            count: shared.count,
            is_unique: true,
            may_have_enumerable: shared.may_have_enumerable,
            ..Shape::empty(shared.kind, heap.shapes.inline_slots(self.shape()) as u8)
        };
        drop(shared);
        heap.note_outside_bytes(shape.count as usize * PropertyTable::BYTES_PER_ENTRY);
        self.set_shape(heap.add_shape(shape, heap.shapes.prototypes.get(self.shape().0)));
    }

    /// Gives the object a unique shape that no cache knows, so that it can be changed in place.
    pub(super) fn escape_caches(self, heap: &'h Heap) {
        self.make_unique(heap);
        let old = self.shape();
        if heap.shapes.get(old).is_cached {
            // The old number stays taken until a major collection has emptied the caches.
            let shape = heap.shapes.all.borrow_mut()[old.0 as usize].take().expect("a shape in use is alive");
            let shape = Shape { is_cached: false, parent: ShapeId::NONE, root: ShapeId::NONE, ..shape };
            self.set_shape(heap.add_shape(shape, heap.shapes.prototypes.get(old.0)));
        }
    }
}

/// Whatever says which prototype, and so which header, a new object gets.
pub trait Blueprint<'h> {
    fn header(self, kind: Kind, heap: &'h Heap) -> Header;
}

impl Blueprint<'_> for Header {
    #[inline(always)]
    fn header(self, _: Kind, _: &Heap) -> Header {
        self
    }
}

impl<'h> Blueprint<'h> for Option<RawObject<'h>> {
    fn header(self, kind: Kind, heap: &'h Heap) -> Header {
        let header = heap.sized_header(self, kind, kind.usual_inline_slots().into());
        let is_unusual = kind == Kind::ArrayObject
            && !self.is_some_and(|it| heap.is_intrinsic(it, &crate::builtins::array::PROTOTYPE));
        header.with_flags(if is_unusual { crate::heap::flags::UNUSUAL } else { 0 })
    }
}

impl<'h> Blueprint<'h> for RawObject<'h> {
    fn header(self, kind: Kind, heap: &'h Heap) -> Header {
        Some(self).header(kind, heap)
    }
}

impl<'h> Blueprint<'h> for &crate::heap::Object {
    fn header(self, kind: Kind, heap: &'h Heap) -> Header {
        self.raw(heap).header(kind, heap)
    }
}
