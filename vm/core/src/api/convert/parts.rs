//! Hands the items of a sequence, or the entries of a map, to serde one by one.
use super::failure::{Failure, Outcome};
use super::read::Reader;
use super::source::{Form, Source, bytes_of};
use crate::agent::{Agent, Completion, Safepoints, ValueList, VectorOps};
use crate::builtins::collection::{Cursor, OrderedTableOps, table_of};
use crate::builtins::object;
use crate::cells::{Object, RawObject, TypedArrayObject};
use crate::gc::Value;
use crate::object::{
    Describing, Instantiating, InternalMethods, KeyConversions, Keys, ListedKeys, NamedProperties, Peek,
    PrimitiveStrings, PropertyAccess, RawConversions, TypeChecks, TypedElements,
};
use crate::string::StringOps;
use crate::vm::Vm;
use hashbrown::HashSet;
use serde::de::{self, DeserializeSeed, Visitor};

/// The next entry of a Map or a Set.
fn advance(collection: &Value, cursor: &mut Cursor, agent: &Agent) -> Option<(Value, Value)> {
    let (key, value) = table_of(collection.cast(agent)?)?.advance(cursor, agent)?;
    Some((agent.root(key), agent.root(value)))
}

pub struct Items<'a, 'v> {
    sequence: &'a Value,
    form: Form,
    length: usize,
    taken: usize,
    cursor: Cursor,
    /// Whether the items are stored inside a result whose size is already counted, as those of a tuple are.
    are_counted: bool,
    source: &'a mut Source<'v>,
}

impl<'a, 'v> Items<'a, 'v> {
    pub fn new(sequence: &'a Value, form: Form, source: &'a mut Source<'v>) -> Outcome<Self> {
        let length = match (form, sequence.cast::<TypedArrayObject>(source.vm)) {
            (_, Some(array)) => array.len(),
            (Form::Bytes, _) => bytes_of(sequence, source.vm)?.len(),
            (Form::Set, _) => sequence.cast(source.vm).and_then(table_of).map_or(0, |table| table.len()),
            _ => source.run(|vm| sequence.require_object(vm)?.length(vm))?.try_into().unwrap_or(usize::MAX),
        };
        Ok(Items { sequence, form, length, taken: 0, cursor: Cursor::default(), are_counted: false, source })
    }

    pub fn counted(self) -> Self {
        Items { are_counted: true, ..self }
    }

    pub fn left(&self) -> usize {
        self.length - self.taken
    }

    /// Fails if the visitor leaves any item unread.
    pub fn visit<'de, V: Visitor<'de>>(mut self, visitor: V) -> Outcome<V::Value> {
        let result = visitor.visit_seq(&mut self)?;
        if self.left() > 0 {
            return Err(Failure::new(format_args!("invalid length {}, expected {} items", self.length, self.taken)));
        }
        Ok(result)
    }

    fn take(&mut self, bytes: usize) -> Outcome<Value> {
        self.source.spend(if self.are_counted { 0 } else { bytes.max(1) })?;
        let (index, vm) = (self.taken, &*self.source.vm);
        self.taken += 1;
        let item = match self.form {
            Form::Bytes => bytes_of(self.sequence, vm)?.get(index).map(|byte| i32::from(byte.get()).into()),
            Form::Set => advance(self.sequence, &mut self.cursor, vm).map(|(item, _)| item),
            _ => Some(self.source.run(|vm| self.sequence.get_property(index, vm))?),
        };
        item.ok_or_else(|| Failure::new("a getter removed items while they were being read"))
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if self.left() == 0 {
            return Ok(None);
        }
        let (index, bytes) = (Value::from(self.taken), size_of::<S::Value>());
        let item = self.take(bytes)?;
        match seed.deserialize(Reader::new(item, &index, bytes, self.source)) {
            Ok(item) => Ok(Some(item)),
            Err(failure) => Err(failure.under(&index, self.source.vm)),
        }
    }

    /// Visitors preallocate from the hint, so give none for a length that is large relative to the heap limit.
    fn size_hint(&self) -> Option<usize> {
        Some(self.left()).filter(|&left| left <= self.source.vm.heap_limit() / 64)
    }
}

pub struct Entries<'a, 'v> {
    object: &'a Value,
    /// The names of the properties to read, or `None` for a Map.
    names: Option<ValueList>,
    cursor: Cursor,
    /// The entry that is being read.
    key: Value,
    value: Value,
    /// Whether the values are stored inside a result whose size is already counted, as a struct's fields are.
    are_counted: bool,
    source: &'a mut Source<'v>,
}

/// The enumerable names, and those `fields` that the object has in another way, such as through a class's getter.
fn property_names(object: &Object, fields: &[&str], vm: &mut Vm) -> Completion<ValueList> {
    let names = object.enumerable_names(vm)?;
    for field in fields {
        let key = vm.key(field);
        if object.own_is_enumerable(key.key(), vm)? == Some(true) || !object.has(&key, vm)? {
            continue;
        }
        let is_method = object.raw(vm).peek(key.key(), vm).is_some_and(|value| vm.root(value).is_callable(vm));
        if !is_method && vm.intrinsic(&object::PROTOTYPE).stored(key.key(), vm).is_none() {
            names.raw(vm).push(key.key().to_listed(vm), vm)?;
        }
    }
    Ok(names)
}

fn has_private_members(object: &Value, agent: &Agent) -> bool {
    let mut found = false;
    object.raw(agent).expect::<RawObject>().each_named(agent, |key, _, _| found |= key.is_private());
    found
}

/// Fails if keys of different types, such as 1 and "1", would become the same key in Rust.
fn require_distinct_keys(map: &Value, agent: &Agent) -> Outcome<()> {
    let keys = || map.cast(agent).and_then(table_of).into_iter().flat_map(|it| it.entries(agent)).map(|(key, _)| key);
    let first_type = keys().next().map(|key| key.type_name());
    if keys().all(|key| Some(key.type_name()) == first_type) {
        return Ok(());
    }
    let mut seen = HashSet::new();
    // Skip long keys. Only a string is that long, and it cannot collide with a key of another type.
    let texts = keys().filter_map(|key| agent.primitive_string(key)).filter(|text| text.len() < 64);
    match texts.map(|text| text.to_rust(agent)).find_map(|text| seen.replace(text)) {
        Some(text) => Err(Failure::new(format_args!("two keys of the Map are both spelled {text}"))),
        None => Ok(()),
    }
}

impl<'a, 'v> Entries<'a, 'v> {
    /// `fields` are those of the struct that is wanted, if it is one.
    pub fn new(object: &'a Value, form: Form, fields: Option<&[&str]>, source: &'a mut Source<'v>) -> Outcome<Self> {
        source.spend(0)?;
        let names = if form == Form::Map {
            require_distinct_keys(object, source.vm)?;
            None
        } else {
            let names = source.run(|vm| property_names(object.require_object(vm)?, fields.unwrap_or_default(), vm))?;
            if names.len(source.vm) == 0 && has_private_members(object, source.vm) {
                let object = source.vm.describe(object.raw(source.vm));
                return Err(Failure::new(format_args!("{object} has only private data, and no toJSON")));
            }
            Some(names)
        };
        let (key, value) = (Value::undefined(), Value::undefined());
        Ok(Entries { object, names, cursor: Cursor::default(), key, value, are_counted: fields.is_some(), source })
    }

    /// Fails if `visit` leaves any entry unread, as it does when an enum is given two variants.
    pub fn visit<T>(mut self, visit: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let result = visit(&mut self)?;
        if self.step()? {
            return Err(self.locate(Failure::new("there are more entries than the type takes")));
        }
        Ok(result)
    }

    /// Moves to the next entry, if there is one. A property that is undefined counts as absent, as in JSON.
    fn step(&mut self) -> Outcome<bool> {
        let Some(names) = &self.names else {
            let entry = advance(self.object, &mut self.cursor, self.source.vm);
            return Ok(entry.map(|entry| (self.key, self.value) = entry).is_some());
        };
        while (self.cursor.index as usize) < names.len(self.source.vm) {
            let name = names.key(self.cursor.index as usize, self.source.vm);
            self.cursor.index += 1;
            self.value = self.source.run(|vm| vm.poll().and_then(|()| self.object.get_property(&name, vm)))?;
            if !self.value.is_undefined() {
                self.key = name.key().to_value(self.source.vm);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn count(&mut self, bytes: usize) -> Outcome<usize> {
        let bytes = if self.are_counted { 0 } else { bytes.max(1) };
        self.source.spend(bytes).map(|()| bytes)
    }

    fn locate(&self, failure: Failure) -> Failure {
        failure.under(&self.key, self.source.vm)
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if !self.step()? {
            return Ok(None);
        }
        let counted = self.count(size_of::<S::Value>())?;
        let key = seed.deserialize(Reader::of_key(&self.key, counted, self.source));
        key.map(Some).map_err(|failure| self.locate(failure))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.count(size_of::<S::Value>())?;
        let value = std::mem::replace(&mut self.value, Value::undefined());
        let value = seed.deserialize(Reader::new(value, &self.key, size_of::<S::Value>(), self.source));
        value.map_err(|failure| self.locate(failure))
    }
}
