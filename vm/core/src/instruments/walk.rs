//! The logical stack as the recorders want it: ids and positions, with names only on request.
//!
//! Nothing here allocates in the heap, so it can run in the middle of an allocation. Source maps are applied as
//! frames are made, so every recorder sees original names and positions.
use super::awaiters::awaiters;
use crate::api::HostFunction;
use crate::builtins::GLOBALS;
use crate::heap::{Closure, Heap, NativeFunction, RawObject};
use crate::interpreter::{Code, CodeData};
use crate::runtime::Script;
use hashbrown::HashMap;
use pellucid_lang::bytecode::{FunctionInfo, FunctionKind};
use pellucid_profiler::{Function, FunctionId, TOP_LEVEL, VmFrame};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::ptr;
use std::rc::Rc;

/// The frames that a function's instructions have been seen as.
#[derive(Default)]
pub struct FrameCache {
    /// A function's id, a line and a column for each unit of bytecode. An id of 0 is yet to be worked out.
    by_offset: Vec<[u32; 3]>,
    /// A bundle's top level runs through many original files, and counts as one function in each.
    other_files: Vec<(Box<str>, FunctionId)>,
}

#[derive(Default)]
pub struct Walker {
    /// By the addresses of a built-in's `Native` and of its owner. All proxies are one entry.
    builtins: RefCell<HashMap<(usize, usize), FunctionId>>,
}

impl Walker {
    /// Replaces `frames` with the calls in progress, leaf first, and then the async functions that await them.
    pub fn walk(&self, heap: &Heap, frames: &mut Vec<VmFrame>) {
        frames.clear();
        let _ = each_call(heap, |function, offset| {
            frames.push(self.frame(function, offset, heap));
            ControlFlow::<()>::Continue(())
        });
    }

    /// Names a function of the walk just made. The stack must not have changed since.
    pub fn describe(&self, id: FunctionId, heap: &Heap) -> Function {
        self.describe_with_script(id, heap).0
    }

    pub fn describe_with_script(&self, id: FunctionId, heap: &Heap) -> (Function, Option<Rc<Script>>) {
        let found = each_call(heap, |function, offset| match self.frame(function, offset, heap).function == id {
            true => ControlFlow::Break(function),
            false => ControlFlow::Continue(()),
        });
        let Some(found) = found.break_value() else { return (Function::builtin("(unknown)"), None) };
        let (mut function, code) = (describe(found), code_of(found));
        if let Some(linked) = code.and_then(CodeData::linked)
            && let Some((url, _)) = linked.frames.borrow().other_files.iter().find(|(_, other)| *other == id)
        {
            // Bundlers wrap the files' top levels in a function without a name.
            let name = if function.name.is_empty() { TOP_LEVEL.into() } else { function.name };
            function = Function { name, url: url.to_string(), line: 1, column: 1, ..function };
        }
        (function, code.map(|code| Rc::clone(&code.script)))
    }

    #[inline]
    pub fn id_of(&self, function: RawObject, heap: &Heap) -> FunctionId {
        if let Some(code) = code_of(function) {
            return code.id;
        }
        let native = function.cast::<NativeFunction>();
        if let Some(host) = native.and_then(HostFunction::behind) {
            return host.id;
        }
        let key = native.map(|it| (ptr::from_ref(it.native().get()).addr(), ptr::from_ref(it.owner().get()).addr()));
        *self.builtins.borrow_mut().entry(key.unwrap_or_default()).or_insert_with(|| heap.new_function_id())
    }

    #[inline]
    fn frame(&self, function: RawObject, offset: u32, heap: &Heap) -> VmFrame {
        let Some((code, linked)) = code_of(function).and_then(|code| Some((code, code.linked()?))) else {
            return VmFrame { function: self.id_of(function, heap), line: 0, column: 0 };
        };
        let mut cache = linked.frames.borrow_mut();
        let [id, line, column] = match cache.by_offset.get(offset as usize) {
            Some(&known) if known[0] != 0 => known,
            _ => cache.learn(code, linked.unit_count(), offset, heap),
        };
        VmFrame { function: FunctionId(id), line, column }
    }
}

impl FrameCache {
    #[cold]
    fn learn(&mut self, code: &CodeData, units: usize, offset: u32, heap: &Heap) -> [u32; 3] {
        if self.by_offset.is_empty() {
            self.by_offset = vec![[0; 3]; units];
        }
        let script = &code.script;
        let home = script.original_place(script.locate(code.info.position)).0;
        let (url, place) = script.original_place(script.locate(code.source_offset(offset)));
        let id = if url == home { code.id } else { self.id_in_file(url, heap) };
        let frame = [id.0, place.line, place.column];
        if let Some(entry) = self.by_offset.get_mut(offset as usize) {
            *entry = frame;
        }
        frame
    }

    fn id_in_file(&mut self, url: &str, heap: &Heap) -> FunctionId {
        self.other_files.iter().find(|(known, _)| **known == *url).map(|&(_, id)| id).unwrap_or_else(|| {
            let id = heap.new_function_id();
            self.other_files.push((url.into(), id));
            id
        })
    }
}

/// Visits each function of the logical stack, with the offset that it has reached.
#[inline]
fn each_call<'h, T>(heap: &'h Heap, mut visit: impl FnMut(RawObject<'h>, u32) -> ControlFlow<T>) -> ControlFlow<T> {
    let mut root = None;
    for frame in heap.frames() {
        visit(frame.function(), frame.offset())?;
        root = Some(frame);
    }
    let mut waiting = root.into_iter().flat_map(awaiters);
    waiting.try_for_each(|coroutine| visit(coroutine.function().get(), coroutine.offset().get()))
}

#[inline]
fn code_of<'h>(function: RawObject<'h>) -> Option<&'h CodeData> {
    function.cast::<Closure>().map(|closure| Code::get(closure.code().get()))
}

/// The name and place of anything that can have a frame.
pub fn describe(function: RawObject) -> Function {
    if let Some(code) = code_of(function) {
        return describe_code(code);
    }
    let Some(native) = function.cast::<NativeFunction>() else { return Function::builtin("(proxy)") };
    if let Some(host) = HostFunction::behind(native) {
        return Function::builtin(&host.name);
    }
    let owner = Some(native.owner().get()).filter(|owner| !ptr::eq(*owner, &GLOBALS));
    let class = owner.map(|owner| owner.name.trim_end_matches(".prototype").to_owned());
    Function { class, ..Function::builtin(&native.native().get().display_name()) }
}

pub fn describe_code(code: &CodeData) -> Function {
    describe_source(&code.info, &code.script)
}

pub fn describe_source(info: &FunctionInfo, script: &Script) -> Function {
    let name = match is_top_level(info, script) {
        true => TOP_LEVEL.to_owned(),
        false => info.inferred_name.as_ref().unwrap_or(&info.name).to_string(),
    };
    let place = script.locate(info.position);
    let function = Function {
        class: info.class_name.as_ref().map(ToString::to_string),
        script_id: script.registration.id(),
        ..Function::new(&name, &script.url, place.line, place.column)
    };
    match script.source_map() {
        Some(map) => map.function(function),
        None => function,
    }
}

pub fn is_top_level(info: &FunctionInfo, script: &Script) -> bool {
    let is_whole_source = info.source_start == 0 && info.source_end as usize == script.source.len();
    matches!(info.kind, FunctionKind::Script | FunctionKind::Module)
        || info.kind == FunctionKind::Async && is_whole_source
        || info.kind == FunctionKind::Normal && is_whole_source && info.name.to_string().is_empty()
}
