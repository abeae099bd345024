//! `JSON.stringify`.
use super::holder_of;
use super::lexer::plain_length;
use crate::agent::{Agent, Completion, Safepoints, price};
use crate::builtins::array::is_array;
use crate::builtins::number::unwrapped;
use crate::builtins::string::code_point_at;
use crate::cells::{ArrayObject, AsObject, Key, Object, RawJsonObject, RawString, Units, names};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, Calling, Conversions, Enumeration, InternalMethods, KeyConversions, ListedKeys, NamedProperties,
    PropertyAccess, PropertyKey, TypeChecks,
};
use crate::string::{Ropes, StringBuilder};
use crate::upcalls::Vm;
use hashbrown::HashSet;

const MAX_GAP: usize = 10;

pub fn stringify(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let replacer = args[1].is_callable(vm).then_some(&args[1]);
    let allowed = match args[1].as_object() {
        Some(list) if replacer.is_none() && is_array(list, vm)? => Some(allowed_keys(list, vm)?),
        _ => None,
    };
    let mut writer = Writer {
        output: StringBuilder::new(),
        gap: gap(&args[2], vm)?,
        replacer,
        allowed: allowed.as_deref(),
        open: Vec::new(),
    };
    let holder = replacer.map_or(Value::undefined(), |_| holder_of(&args[0], vm).into());
    if !writer.property(&holder, names::empty, args[0].dup(vm), vm)? {
        return Ok(Value::undefined());
    }
    Ok(vm.root(writer.output.finish(vm)?))
}

fn allowed_keys(list: &Object, vm: &mut Vm) -> Completion<Vec<PropertyKey>> {
    let (mut keys, mut seen) = (Vec::new(), HashSet::new());
    for index in 0..list.length(vm)? {
        let item = list.get(index, vm)?;
        if unwrapped(&item, vm).is_string() || unwrapped(&item, vm).is_number() {
            let key = item.to_js_string(vm)?.to_key(vm)?;
            if seen.insert(key.key().bits()) {
                keys.push(key);
                // Allow for the set and the roots, which take as much again, and more while they grow.
                vm.reserve_scratch(4 * size_of_val(&*keys))?;
            }
        }
        vm.poll()?;
    }
    Ok(keys)
}

fn gap(space: &Value, vm: &mut Vm) -> Completion<StringBuilder> {
    let mut gap = StringBuilder::default();
    if unwrapped(space, vm).is_number() {
        gap.push_str(&" ".repeat((space.to_integer(vm)? as usize).min(MAX_GAP)));
    } else if unwrapped(space, vm).is_string() {
        let text = space.to_js_string(vm)?.raw(vm).units(vm);
        gap.push_unchecked(text.slice(0..text.len().min(MAX_GAP)));
    }
    Ok(gap)
}

struct Writer<'a> {
    output: StringBuilder,
    gap: StringBuilder,
    replacer: Option<&'a Value>,
    allowed: Option<&'a [PropertyKey]>,
    /// The arrays and objects that are being written, for detecting cycles.
    open: Vec<Object>,
}

impl Writer<'_> {
    /// `SerializeJSONProperty`. Returns whether it wrote anything.
    #[inline]
    fn property(&mut self, holder: &Value, key: Key, mut value: Value, vm: &mut Vm) -> Completion<bool> {
        vm.charge(price::WRITTEN_VALUE, 1);
        vm.poll()?;
        if value.is_object() || value.is_bigint() {
            let to_json = value.get_property(names::to_json, vm)?;
            if to_json.is_callable(vm) {
                value = to_json.call(&value, &[&key.to_value(vm)], vm)?;
            }
        }
        if let Some(replacer) = self.replacer {
            value = replacer.call(holder, &[&key.to_value(vm), &value], vm)?;
        }
        match value.as_object() {
            Some(object) => self.composite(object, vm),
            None => self.primitive(value.raw(vm), vm),
        }
    }

    #[inline]
    fn write(&mut self, ascii: &str) {
        self.output.push_unchecked(Units::Latin1(ascii.as_bytes()));
    }

    fn primitive<'h>(&mut self, value: Raw<'h>, agent: &'h Agent) -> Completion<bool> {
        if let Some(string) = value.cast::<RawString>() {
            self.quote(string.units(agent), agent)?;
        } else if let Some(int) = value.as_int() {
            self.write(itoa::Buffer::new().format(int));
        } else if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            self.write(ryu_js::Buffer::new().format_finite(number));
        } else if let Some(boolean) = value.as_boolean() {
            self.write(if boolean { "true" } else { "false" });
        } else if value.is_null() || value.is_number() {
            self.write("null");
        } else if value.is_bigint() {
            return Err(agent.type_error("Do not know how to serialize a BigInt"));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn quote(&mut self, mut text: Units, agent: &Agent) -> Completion<()> {
        agent.charge(price::SCANNED_UNIT, text.len());
        self.output.push_unit(b'"'.into());
        loop {
            let plain = plain_length(text);
            self.output.push(text.slice(0..plain), agent)?;
            let Some((point, end)) = code_point_at(text, plain) else { break };
            match point {
                0x08 => self.write("\\b"),
                0x09 => self.write("\\t"),
                0x0A => self.write("\\n"),
                0x0C => self.write("\\f"),
                0x0D => self.write("\\r"),
                0x22 => self.write("\\\""),
                0x5C => self.write("\\\\"),
                0x10000.. => self.output.push_code_point(point),
                _ => self.write(&format!("\\u{point:04x}")),
            }
            text = text.slice(end..text.len());
            agent.poll_without_collecting()?;
        }
        self.output.push_unit(b'"'.into());
        Ok(())
    }

    fn composite(&mut self, object: &Object, vm: &mut Vm) -> Completion<bool> {
        let inner = unwrapped(object, vm);
        if let Some(raw) = object.cast::<RawJsonObject>(vm) {
            return self.output.push_string(raw.text().get(), vm).map(|()| true);
        } else if inner.is_number() {
            return self.primitive(object.to_number(vm)?.into(), vm);
        } else if inner.is_string() {
            return self.primitive(object.to_js_string(vm)?.raw(vm).raw(), vm);
        } else if inner.is_boolean() || inner.is_bigint() {
            return self.primitive(inner, vm);
        } else if object.is_callable(vm) {
            return Ok(false);
        }
        vm.check_stack()?;
        let is_array = is_array(object, vm)?;
        if self.open.iter().any(|open| open.is(object)) {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        self.open.push(object.dup(vm));
        self.output.push_unit(if is_array { b'[' } else { b'{' }.into());
        let start = self.output.len();
        if is_array {
            self.elements(object, start, vm)?;
        } else {
            self.properties(object, start, vm)?;
        }
        self.open.pop();
        if self.output.len() > start {
            self.new_line();
        }
        self.output.push_unit(if is_array { b']' } else { b'}' }.into());
        Ok(true)
    }

    #[inline]
    fn new_line(&mut self) {
        if self.gap.len() > 0 {
            self.output.push_unit(b'\n'.into());
            self.open.iter().for_each(|_| self.gap.units().iter().for_each(|unit| self.output.push_unit(unit)));
        }
    }

    /// Writes the comma and the line break before an item. `start` is the output's length just after the opening
    /// bracket.
    #[inline]
    fn begin_item(&mut self, start: usize, agent: &Agent) -> Completion<()> {
        if self.output.len() > start {
            self.output.push_unit(b','.into());
        }
        self.new_line();
        self.output.check(agent)
    }

    fn elements(&mut self, array: &Object, start: usize, vm: &mut Vm) -> Completion<()> {
        for index in 0..array.length(vm)? {
            self.begin_item(start, vm)?;
            let dense = array.cast::<ArrayObject>(vm).map_or(Raw::EMPTY, |it| it.elements().get().get(index as usize));
            let element = if dense.is_empty() { array.get(index, vm)? } else { vm.root(dense) };
            if !self.property(array, index.into(), element, vm)? {
                self.write("null");
            }
        }
        Ok(())
    }

    fn properties(&mut self, object: &Object, start: usize, vm: &mut Vm) -> Completion<()> {
        if let Some(allowed) = self.allowed {
            return allowed.iter().try_for_each(|key| self.member(object, key.key(), object.get(key, vm)?, start, vm));
        }
        let Some((keys, true)) = object.raw(vm).listing(vm) else {
            let keys = object.enumerable_names(vm)?;
            return (0..keys.len(vm)).try_for_each(|index| {
                let key = keys.key(index, vm);
                self.member(object, key.key(), object.get(&key, vm)?, start, vm)
            });
        };
        vm.charge(price::LISTED_KEY, keys.len());
        let (count, rooted) = (keys.len() - 1, vm.root(keys));
        for position in 0..count {
            // The list keeps the key's atom alive.
            let (keys, raw) = (rooted.raw(vm).expect::<List>(), object.raw(vm));
            let key = Key::name(keys.get(1 + position).expect::<RawString>().known_atom());
            let is_unchanged = keys.get(0) == Raw::int(raw.shape().0 as i32);
            let value =
                if is_unchanged { vm.root(raw.slot(raw.place_of(position, vm)).get()) } else { object.get(key, vm)? };
            self.member(object, key, value, start, vm)?;
        }
        Ok(())
    }

    fn member(&mut self, object: &Object, key: Key, value: Value, start: usize, vm: &mut Vm) -> Completion<()> {
        let before = self.output.len();
        self.begin_item(start, vm)?;
        self.quote(key.to_raw(vm).expect::<RawString>().units(vm), vm)?;
        self.output.push_unit(b':'.into());
        if self.gap.len() > 0 {
            self.output.push_unit(b' '.into());
        }
        if !self.property(object, key, value, vm)? {
            self.output.truncate(before);
        }
        Ok(())
    }
}
