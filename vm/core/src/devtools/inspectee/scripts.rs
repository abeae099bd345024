//! The scripts that a client can see: their names, their positions, their maps, and which are to be stepped over.

use super::attachment::{Attachment, Reply, list, refusal, text};
use super::typescript::{as_shown, carry, is_added};
use crate::abstract_ops::Compiling;
use crate::agent::Agent;
use crate::code::{CodeData, Script};
use crate::devtools::CONTEXT_ID;
use crate::interpreter::MappedCode;
use crate::regexp::{self, Scratch};
use hashbrown::{HashMap, HashSet};
use pellucid_lang::debug::{FunctionMap, analyze};
use pellucid_lang::regexp::{Flags, Program};
use pellucid_lang::span::Location;
use pellucid_profiler::FunctionId;
use pellucid_profiler::identity::map_url;
use pellucid_profiler::write::FileNaming;
use serde_json::{Value as Json, json};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Beyond this, the oldest scripts are forgotten until their code is next seen.
const MAX_SOURCE_BYTES: usize = 128 << 20;
/// Each script counts as this much on top of its text, so that the number of short ones is limited too.
const SCRIPT_BYTES: usize = 512;
/// A pattern that has polled this often without an answer does not match.
const MAX_MATCH_POLLS: u32 = 1000;

/// Keeps scripts beyond the life of their code, since a profile or a message may still link to them.
#[derive(Default)]
pub struct KnownScripts {
    by_id: RefCell<BTreeMap<u32, Rc<Script>>>,
    bytes: Cell<usize>,
    /// The latest script that was left out, which saves searching its text again for each of its functions.
    latest_anonymous: Cell<u32>,
}

impl KnownScripts {
    /// Adds a script unless it is the library's, or is evaluated code without a name or a map. Returns whether it is new.
    pub fn add(&self, script: &Rc<Script>) -> bool {
        let id = script.registration.id();
        if script.is_library() || self.latest_anonymous.get() == id || self.by_id.borrow().contains_key(&id) {
            return false;
        }
        if script.is_evaluated() && script.source_url().is_none() && map_url(&script.source).is_none() {
            self.latest_anonymous.set(id);
            return false;
        }
        self.insert(script);
        true
    }

    fn insert(&self, script: &Rc<Script>) {
        let (mut by_id, size) = (self.by_id.borrow_mut(), |script: &Script| script.source.len() + SCRIPT_BYTES);
        if by_id.contains_key(&script.registration.id()) {
            return;
        }
        self.bytes.update(|bytes| bytes + size(script));
        while self.bytes.get() > MAX_SOURCE_BYTES
            && let Some((_, oldest)) = by_id.pop_first()
        {
            self.bytes.update(|bytes| bytes - size(&oldest));
        }
        by_id.insert(script.registration.id(), Rc::clone(script));
    }

    pub fn all(&self) -> Vec<Rc<Script>> {
        self.by_id.borrow().values().cloned().collect()
    }
}

pub fn url_of(script: &Script, naming: FileNaming) -> String {
    match script.source_url() {
        Some(url) => url.into(),
        None if script.is_evaluated() => String::new(),
        None => naming.name(&script.url),
    }
}

/// A `Debugger.Location`.
pub fn location(script: &Script, source: u32) -> Json {
    let Location { line, column } = carry(script.locate(source), script, as_shown(script));
    json!({"scriptId": script.registration.id().to_string(), "lineNumber": line - 1, "columnNumber": column - 1})
}

/// A `Runtime.CallFrame`.
pub fn call_frame(name: &str, script: &Script, source: u32, naming: FileNaming) -> Json {
    let mut frame = location(script, source);
    (frame["functionName"], frame["url"]) = (name.into(), url_of(script, naming).into());
    frame
}

/// The byte offset of a `lineNumber` and a `columnNumber`, unless the script has no such line.
pub fn offset_of(position: &Json, script: &Script) -> Option<u32> {
    let from_one =
        |number: &Json| u32::try_from(number.as_i64().unwrap_or(0).saturating_add(1).max(0)).unwrap_or(u32::MAX);
    let location = Location { line: from_one(&position["lineNumber"]), column: from_one(&position["columnNumber"]) };
    script.lines().offset_of(&script.source, carry(location, as_shown(script), script))
}

/// `offset_of`, for the bound of a range.
pub fn bound_of(position: &Json, script: &Script) -> u32 {
    offset_of(position, script).unwrap_or(u32::MAX)
}

/// A regular expression from the client.
pub struct Pattern(Program);

impl Pattern {
    pub fn new(pattern: &str) -> Reply<Pattern> {
        let units: Vec<u16> = pattern.encode_utf16().collect();
        let compiled = Flags::parse("").and_then(|flags| pellucid_lang::regexp::compile(&units, flags));
        compiled.map(Pattern).map_err(|_| refusal(format!("Invalid regular expression: {pattern}")))
    }

    pub fn matches(&self, text: &str) -> bool {
        let (units, mut polls) = (text.encode_utf16().collect::<Vec<_>>(), 0..MAX_MATCH_POLLS);
        let mut scratch = Scratch::default();
        matches!(
            regexp::find(&self.0, &units, 0, &mut scratch, &mut 0, &mut || polls.next().is_none(), |it, start| it
                .attempt(start)),
            Ok(Some(_))
        )
    }
}

/// What a client has learnt or said about scripts.
#[derive(Default)]
pub struct ScriptMaps {
    announced: RefCell<HashSet<u32>>,
    functions: RefCell<HashMap<u32, Rc<[Rc<FunctionMap>]>>>,
    code: RefCell<HashMap<FunctionId, Rc<MappedCode>>>,
    ignored_patterns: RefCell<Vec<Pattern>>,
    ignores_anonymous: Cell<bool>,
    /// Whether each script that was asked about matches a pattern.
    ignored_scripts: RefCell<HashMap<u32, bool>>,
    /// The offsets at which each script's ignored ranges start and end.
    ignored_ranges: RefCell<HashMap<u32, Vec<u32>>>,
}

impl ScriptMaps {
    pub fn clear(&self) {
        self.announced.take();
        self.functions.take();
        self.code.take();
        self.ignored_patterns.take();
        self.ignores_anonymous.take();
        self.ignored_scripts.take();
        self.ignored_ranges.take();
    }

    /// The maps of all of a script's functions. The first use compiles the script again.
    pub fn functions(&self, script: &Script, agent: &Agent) -> Option<Rc<[Rc<FunctionMap>]>> {
        if let Some(known) = self.functions.borrow().get(&script.registration.id()) {
            return Some(Rc::clone(known));
        }
        let compile = || analyze(&script.source, script.origin.get()?, agent.compiler_options(script)).ok();
        let functions: Rc<[_]> = agent.unsampled(compile)?.into();
        self.functions.borrow_mut().insert(script.registration.id(), Rc::clone(&functions));
        Some(functions)
    }

    pub fn known_code(&self, code: &CodeData) -> Option<Rc<MappedCode>> {
        self.code.borrow().get(&code.id).cloned()
    }

    pub fn code(&self, code: &CodeData, agent: &Agent) -> Option<Rc<MappedCode>> {
        self.known_code(code).or_else(|| {
            let (functions, own) = (self.functions(&code.script, agent)?, &code.info);
            let mut candidates = functions.iter().filter(|map| {
                let info = map.info();
                (info.position, info.source_start, info.source_end, info.kind, &info.inferred_name)
                    == (own.position, own.source_start, own.source_end, own.kind, &own.inferred_name)
            });
            let mapped = Rc::new(candidates.find_map(|map| MappedCode::new(code, map, agent))?);
            self.code.borrow_mut().insert(code.id, Rc::clone(&mapped));
            Some(mapped)
        })
    }

    pub fn ignores_script(&self, script: &Script) -> bool {
        let matches = || match url_of(script, FileNaming::Url) {
            url if url.is_empty() => self.ignores_anonymous.get(),
            url => self.ignored_patterns.borrow().iter().any(|pattern| pattern.matches(&url)),
        };
        script.is_library()
            || *self.ignored_scripts.borrow_mut().entry(script.registration.id()).or_insert_with(matches)
    }

    /// Whether stepping and exceptions must not stop at this offset of the source.
    pub fn ignores(&self, script: &Script, source: u32) -> bool {
        let is_inside = |bounds: &Vec<u32>| bounds.partition_point(|&bound| bound <= source) % 2 == 1;
        self.ignores_script(script)
            || is_added(script, source)
            || self.ignored_ranges.borrow().get(&script.registration.id()).is_some_and(is_inside)
    }
}

impl Attachment {
    /// Tells the client of a script, unless it knows it. Anonymous code is announced only when it has to be shown.
    pub fn announce(&self, script: &Rc<Script>) {
        if !self.is_debugging() || !self.maps.announced.borrow_mut().insert(script.registration.id()) {
            return;
        }
        self.shared.scripts.insert(script);
        let (url, shown) = (url_of(script, self.naming), as_shown(script));
        let length = shown.source.len() as u32;
        let end = shown.locate(length);
        let description = json!({
            "scriptId": script.registration.id().to_string(),
            "url": url,
            "startLine": 0,
            "startColumn": 0,
            "endLine": end.line - 1,
            "endColumn": end.column - 1,
            "length": shown.lines().units_before(&shown.source, length),
            "executionContextId": CONTEXT_ID,
            "executionContextAuxData": {"isDefault": true},
            "hash": "",
            "buildId": "",
            "sourceMapURL": self.source_map_url(script),
            "hasSourceURL": script.source_url().is_some(),
            "isModule": script.is_module.get(),
            "scriptLanguage": "JavaScript",
            "embedderName": if script.is_evaluated() { String::new() } else { self.naming.name(&script.url) },
        });
        self.outbox.notify("Debugger.scriptParsed", description);
    }

    /// A client that knows files by their paths has no URL to find the map from, and gets the whole map instead.
    pub fn source_map_url(&self, script: &Script) -> String {
        let whole = (self.naming == FileNaming::Path).then(|| script.source_map()).flatten();
        let whole = whole.map(|map| map.to_data_url(script.lines().line(script.source.len() as u32)));
        whole.unwrap_or_else(|| map_url(&script.source).map_or("", |(url, _)| url).into())
    }

    pub fn script(&self, id: &str) -> Reply<Rc<Script>> {
        let found = id.parse().ok().and_then(|id: u32| self.shared.scripts.by_id.borrow().get(&id).cloned());
        found.ok_or_else(|| refusal(format!("No script for id: {id}")))
    }

    /// Profiles give the original sources of a mapped script ids of their own, so those are answered too.
    pub fn script_source(&self, id: &str) -> Reply {
        let original = |script: &Rc<Script>| {
            let sources = script.source_map()?.sources();
            sources.iter().find(|source| id.parse() == Ok(script.id_of_source(Some(source.index))))?.text()
        };
        let source = self.script(id).map(|script| as_shown(&script).source.clone());
        let source = source.or_else(|failure| self.shared.scripts.all().iter().find_map(original).ok_or(failure))?;
        Ok(json!({"scriptSource": &*source}))
    }

    pub fn set_ignored_patterns(&self, parameters: &Json) -> Reply<()> {
        let patterns = list(&parameters["patterns"]).iter().map(|pattern| Pattern::new(text(pattern)));
        self.maps.ignored_patterns.replace(patterns.collect::<Reply<_>>()?);
        self.maps.ignores_anonymous.set(parameters["skipAnonymous"] == true);
        self.maps.ignored_scripts.take();
        Ok(())
    }

    pub fn set_ignored_ranges(&self, parameters: &Json) -> Reply<()> {
        let script = self.script(text(&parameters["scriptId"]))?;
        let bounds: Vec<u32> = list(&parameters["positions"]).iter().map(|it| bound_of(it, &script)).collect();
        if !bounds.is_sorted() {
            return Err(refusal("The positions must be in order"));
        }
        self.maps.ignored_ranges.borrow_mut().insert(script.registration.id(), bounds);
        Ok(())
    }
}
