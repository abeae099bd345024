//! The original source position of each instruction, cached because a profiler asks for it at every sample.
use super::CodeData;
use pellucid_profiler::{FunctionId, VmFrame};

#[derive(Default)]
pub(super) struct PositionCache {
    /// A function id, a line and a column for each unit of bytecode. An id of 0 means not computed yet.
    by_offset: Vec<[u32; 3]>,
    /// A bundle's top level spans many original files, and gets a separate function id in each.
    other_files: Vec<(Box<str>, FunctionId)>,
}

impl PositionCache {
    #[cold]
    fn fill(&mut self, code: &CodeData, units: usize, offset: u32, new_id: impl FnOnce() -> FunctionId) -> [u32; 3] {
        self.by_offset.resize(units, [0; 3]);
        let script = &code.script;
        let home = script.original_place(script.locate(code.info.position)).0;
        let (url, place) = script.original_place(script.locate(code.source_offset(offset)));
        let id = if url == home { code.id } else { self.id_in_file(url, new_id) };
        let position = [id.0, place.line, place.column];
        if let Some(entry) = self.by_offset.get_mut(offset as usize) {
            *entry = position;
        }
        position
    }

    fn id_in_file(&mut self, url: &str, new_id: impl FnOnce() -> FunctionId) -> FunctionId {
        self.other_files.iter().find(|(known, _)| **known == *url).map(|&(_, id)| id).unwrap_or_else(|| {
            let id = new_id();
            self.other_files.push((url.into(), id));
            id
        })
    }
}

impl CodeData {
    /// The original source position of the instruction at `offset`, or `None` if the code is not prepared.
    #[inline]
    pub fn original_position(&self, offset: u32, new_id: impl FnOnce() -> FunctionId) -> Option<VmFrame> {
        let prepared = self.prepared()?;
        let mut cache = prepared.position_cache.borrow_mut();
        let [id, line, column] = match cache.by_offset.get(offset as usize) {
            Some(&known) if known[0] != 0 => known,
            _ => cache.fill(self, prepared.unit_count(), offset, new_id),
        };
        Some(VmFrame { function: FunctionId(id), line, column })
    }

    /// The original file that `original_position` gave this id to, if that is not the function's own.
    pub fn other_file(&self, id: FunctionId) -> Option<String> {
        let cache = self.prepared()?.position_cache.borrow();
        cache.other_files.iter().find(|(_, other)| *other == id).map(|(url, _)| url.to_string())
    }
}
