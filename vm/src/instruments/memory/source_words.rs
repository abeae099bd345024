//! What can be told from the words of a source, where the compiler keeps no record.
use crate::heap::Heap;
use crate::interpreter::CodeData;
use crate::runtime::Script;
use hashbrown::HashSet;
use std::rc::Rc;

/// Each script that has live code, once.
pub fn live_scripts(heap: &Heap) -> impl Iterator<Item = &Rc<Script>> {
    let mut seen = HashSet::new();
    let scripts = heap.externals::<CodeData>().into_iter().map(|code| &code.get().script);
    scripts.filter(move |script| seen.insert(Rc::as_ptr(script)))
}

/// Each word, with all the text before it and after it.
pub fn words(source: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
    source.split(is_gap).filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - source.as_ptr().addr();
        (&source[..start], word, &source[start + word.len()..])
    })
}

/// The words that the live scripts use as `.name`, `#name` or `name:`. Any other key may have been computed from data.
pub fn property_names(heap: &Heap) -> HashSet<&str> {
    let all = live_scripts(heap).flat_map(|script| words(&script.source));
    all.filter(|(before, _, after)| before.ends_with(['.', '#']) || after.starts_with(':')).map(|it| it.1).collect()
}
