//! Formats values for people, as node's `util.inspect` does. Getters and proxy traps are not called.
mod heading;
mod items;
mod layout;
mod text;

pub use text::width;

use crate::agent::{Agent, Completion, Safepoints};
use crate::builtins::symbol;
use crate::cells::{AsObject, Attributes, Key, Kind, Object, ProxyObject, RawObject, RawString, names};
use crate::gc::Value;
use crate::object::{
    Args, Calling, Conversions, Functions, Instantiating, InternalMethods, KeyConversions, Keys, ListedKeys,
    NamedProperties, Native, Peek, PropertyKey, TypeChecks,
};
use crate::string::{StringOps, Strings};
use crate::upcalls::Vm;
use crate::web::option;
use heading::Class;

#[derive(Clone, Copy)]
pub struct Options {
    /// How many levels of objects are opened below the first.
    pub depth: f64,
    /// Whether properties that are not enumerable are listed.
    pub shows_hidden: bool,
    /// The most items shown of an array or a collection.
    pub max_items: usize,
    pub line_width: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { depth: 2.0, shows_hidden: false, max_items: 100, line_width: 80 }
    }
}

impl Options {
    /// Reads a script's options object, in which null means no limit.
    pub fn read(given: &Value, vm: &mut Vm) -> Completion<Options> {
        let mut limit = |name, default: f64| {
            option(given, name, vm)
                .map(|it| if it.is_null() { f64::INFINITY } else { it.as_number().unwrap_or(default) })
        };
        let default = Options::default();
        Ok(Options {
            depth: limit("depth", default.depth)?,
            max_items: limit("maxArrayLength", default.max_items as f64)? as usize,
            line_width: limit("breakLength", default.line_width as f64)? as usize,
            shows_hidden: option(given, "showHidden", vm)?.to_boolean(vm),
        })
    }
}

struct Inspector {
    options: Options,
    /// The objects that are being printed, outermost first.
    open: Vec<Object>,
    /// The targets of circular references. Each is numbered by its position here.
    revisited: Vec<Object>,
    margin: usize,
    /// How deep the most recently opened object was.
    latest_depth: usize,
    /// The size of all text made so far. Shared objects can make it far larger than the heap.
    spent_bytes: usize,
}

pub fn inspect(value: &Value, options: Options, vm: &mut Vm) -> Completion<String> {
    Inspector { options, open: Vec::new(), revisited: Vec::new(), margin: 0, latest_depth: 0, spent_bytes: 0 }
        .value(value, vm)
}

/// The object behind any proxies, unless one has been revoked.
fn behind_proxies(object: &Object, agent: &Agent) -> Option<Object> {
    let mut object = object.raw(agent);
    while let Some(proxy) = object.cast::<ProxyObject>() {
        object = proxy.target().get()?;
    }
    Some(object.root(agent))
}

impl Inspector {
    fn value(&mut self, value: &Value, vm: &mut Vm) -> Completion<String> {
        vm.check_stack()?;
        vm.poll()?;
        let text = match value.as_object().map(|object| behind_proxies(object, vm)) {
            None => self.primitive(value.raw(vm), vm),
            Some(None) => "<Revoked Proxy>".into(),
            Some(Some(object)) => match self.custom(&object, value, vm)? {
                Some(text) => text,
                None => self.object(&object, vm)?,
            },
        };
        self.spent_bytes = self.spent_bytes.saturating_add(text.len() + size_of::<String>());
        // Reserve twice the size, since the parts are copied as they are joined.
        vm.reserve(self.spent_bytes.saturating_mul(2)).map(|()| text)
    }

    /// Formats a value inside an object, with a deeper margin.
    fn nested(&mut self, value: &Value, vm: &mut Vm) -> Completion<String> {
        self.margin += 2;
        let text = self.value(value, vm);
        self.margin -= 2;
        text
    }

    /// The result of the object's `Symbol.for("nodejs.util.inspect.custom")` method, if it has one.
    fn custom(&mut self, object: &Object, receiver: &Value, vm: &mut Vm) -> Completion<Option<String>> {
        static STYLIZE: Native = Native::new("stylize", 2, |_, args, vm| Ok(args[0].dup(vm)));
        static INSPECT: Native = Native::new("inspect", 2, inspect_for_script);
        let name = symbol::registered(vm.string("nodejs.util.inspect.custom"), vm)?;
        let method = object.raw(vm).peek(name.into(), vm).map(|method| vm.root(method));
        let is_prototype = object.raw(vm).stored(names::constructor, vm).is_some_and(|(constructor, _)| {
            let prototype = constructor.cast::<RawObject>().and_then(|it| it.peek(names::prototype, vm));
            prototype == Some(object.raw(vm).raw())
        });
        let Some(method) = method.filter(|method| method.is_callable(vm) && !is_prototype) else { return Ok(None) };
        let (depth, options) = (Value::from(self.options.depth - self.open.len() as f64), vm.new_object());
        options.put(&vm.key("depth"), depth.raw(vm), Attributes::ALL, vm);
        options.put(&vm.key("stylize"), vm.native_closure(&STYLIZE, false), Attributes::ALL, vm);
        let (options, inspect) = (vm.root(options), vm.root(vm.native_closure(&INSPECT, false)));
        let shown = method.call(receiver, &[&depth, &options, &inspect], vm)?;
        Ok(match shown.cast::<RawString>(vm) {
            Some(text) => Some(self.indented(&text.to_rust(vm))),
            None if shown.is(receiver) => None,
            None => Some(self.value(&shown, vm)?),
        })
    }

    fn indented(&self, text: &str) -> String {
        text.replace('\n', &format!("\n{}", " ".repeat(self.margin)))
    }

    fn reference_number(&self, object: &Object) -> Option<usize> {
        self.revisited.iter().position(|known| known.is(object)).map(|position| position + 1)
    }

    fn object(&mut self, object: &Object, vm: &mut Vm) -> Completion<String> {
        if self.open.iter().any(|open| open.is(object)) {
            if self.reference_number(object).is_none() {
                self.revisited.push(object.dup(vm));
            }
            return Ok(format!("[Circular *{}]", self.reference_number(object).unwrap_or(0)));
        }
        let (class, mut keys) = (Class::of(object, vm)?, self.keys(object, vm)?);
        let mut block = self.heading(object, &class, &mut keys, vm)?;
        if keys.is_empty() && !items::has_any(object, vm) && !(block.is_list && self.options.shows_hidden) {
            return Ok(block.empty());
        }
        if self.open.len() as f64 > self.options.depth {
            return Ok(class.abbreviation(object.raw(vm).kind()));
        }
        let depth = self.open.len();
        self.open.push(object.dup(vm));
        self.latest_depth = depth;
        self.add_items(object, &mut block, vm)?;
        for key in &keys {
            block.is_numeric = false;
            block.entries.push(self.property(object, key.key(), vm)?);
        }
        self.open.pop();
        if let Some(number) = self.reference_number(object) {
            block.base = format!("<ref *{number}> {}", block.base).trim_end().into();
        }
        Ok(self.lay_out(block, self.latest_depth - depth))
    }

    /// The properties to list, without the elements of an array or a string.
    fn keys(&self, object: &Object, vm: &mut Vm) -> Completion<Vec<PropertyKey>> {
        let (raw, mut keys) = (object.raw(vm), Vec::new());
        let is_listed = |is_enumerable: bool| is_enumerable || self.options.shows_hidden;
        if matches!(raw.kind(), Kind::ArrayObject | Kind::TypedArrayObject | Kind::Wrapper) {
            keys.extend((raw.kind() == Kind::ArrayObject && is_listed(false)).then(|| names::length.root(vm)));
            raw.each_named(vm, |key, attributes, _| {
                if key.index().is_none() && !key.is_private() && is_listed(attributes.has(Attributes::ENUMERABLE)) {
                    keys.push(key.root(vm));
                }
            });
            keys.sort_by_key(|key| key.key().is_symbol());
            return Ok(keys);
        }
        let (is_namespace, all) = (raw.kind() == Kind::NamespaceObject, object.own_keys(vm)?);
        for index in 0..all.len(vm) {
            let key = all.key(index, vm);
            let is_export = is_namespace && !key.key().is_symbol();
            if is_export || object.own_is_enumerable(key.key(), vm)?.is_some_and(is_listed) {
                keys.push(key);
            }
            vm.poll()?;
        }
        Ok(keys)
    }

    /// The text of a property's value, and whether it is enumerable.
    fn property_value(&mut self, object: &Object, key: Key, vm: &mut Vm) -> Completion<(String, bool)> {
        let descriptor = match object.get_own(key, vm) {
            Ok(Some(descriptor)) => descriptor,
            // `heading` added an inherited property to the keys.
            Ok(None) => return Ok((self.nested(&object.get(key, vm)?, vm)?, true)),
            Err(throw) => return vm.catch(throw).map(|_| ("<uninitialized>".into(), true)),
        };
        let has = |part: &Option<Value>| part.as_ref().is_some_and(|function| !function.is_undefined());
        let text = match (&descriptor.value, has(&descriptor.getter), has(&descriptor.setter)) {
            (Some(value), ..) => self.nested(value, vm)?,
            (_, true, true) => "[Getter/Setter]".into(),
            (_, true, false) => "[Getter]".into(),
            (_, false, true) => "[Setter]".into(),
            (_, false, false) => "undefined".into(),
        };
        Ok((text, descriptor.enumerable == Some(true)))
    }

    fn property(&mut self, object: &Object, key: Key, vm: &mut Vm) -> Completion<String> {
        let (value, is_enumerable) = self.property_value(object, key, vm)?;
        // A unit of the name can take a six-byte escape, and the name is copied as the parts are joined.
        let units = key.to_raw(vm).cast::<RawString>().map_or(0, RawString::len);
        vm.reserve_scratch(self.spent_bytes.saturating_add(units.saturating_mul(12)))?;
        let name = text::property_name(key, is_enumerable, vm);
        self.spent_bytes = self.spent_bytes.saturating_add(name.len());
        Ok(format!("{name}: {value}"))
    }
}

fn inspect_for_script(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let text = inspect(&args[0], Options::read(&args[1], vm)?, vm)?;
    Ok(vm.root(vm.try_string(&text)?))
}
