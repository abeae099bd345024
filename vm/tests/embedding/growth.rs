//! Loops over strings and arrays that take linear time, and would take quadratic time with simpler storage.
use crate::text;
use pellucid::Vm;

#[test]
fn a_large_array_keeps_its_items_as_it_grows_and_shrinks_at_the_front() {
    let source = "const queue = Array.from({ length: 40000 }, (_, i) => i);
        for (let round = 0; round < 3; round++) {
            for (let i = 0; i < 150000; i++) queue.unshift(i % 50000 === 0 ? { round } : i);
            gc();
            for (let i = 0; i < 149999; i++) queue.shift();
        }
        [queue.length, queue[0].round, queue[2].round, queue[3], queue.at(-1)]";
    assert_eq!(text(&mut Vm::builder().expose_gc(true).build(), source), "40003,2,0,0,39999");
}

#[test]
fn appending_to_and_slicing_a_string_do_not_copy_it() {
    let mut vm = Vm::new();
    let allocated = std::rc::Rc::new(std::cell::Cell::new(0));
    let total = std::rc::Rc::clone(&allocated);
    vm.on_collection(move |collection| {
        total.update(|bytes| bytes + collection.used_before.saturating_sub(collection.used_after))
    });
    let source = "let text = '', seen = 0;
        for (let i = 0; i < 100000; i++) { text += 'ab'; seen += text.charCodeAt(i); }
        while (text) { seen += text.charCodeAt(0); text = text.slice(2); }
        seen";
    assert_eq!(text(&mut vm, source), "19450000");
    assert!(allocated.get() < 50 << 20, "{} bytes of garbage", allocated.get());
}
