//! Which memory a collection frees, and when an interrupt cancels a collection.
use pellucid::{ErrorKind, Vm};

fn fits_in_8_mib(source: &str) -> u32 {
    let mut vm = Vm::builder().heap_limit(8 << 20).build();
    let result = vm.eval(source).unwrap();
    vm.read(&result).unwrap()
}

#[test]
fn a_map_with_rising_integer_keys_stays_small() {
    for empty in ["{}", "[]", "Object.create(null)"] {
        let source = format!(
            "const pending = {empty};
            for (let id = 0; id < 1200000; id++) {{ pending[id] = id; delete pending[id - 5]; }}
            Object.keys(pending).length"
        );
        assert_eq!(fits_in_8_mib(&source), 5);
    }
}

#[test]
fn an_emptied_object_gives_its_slots_back() {
    for key in ["id", "'key' + id"] {
        let source = format!(
            "const tables = [];
            while (tables.length < 60) {{
                const table = {{}};
                for (let id = 0; id < 20000; id++) table[{key}] = id;
                for (let id = 1; id < 20000; id++) delete table[{key}];
                tables.push(table);
            }}
            tables.flatMap(Object.keys).length"
        );
        assert_eq!(fits_in_8_mib(&source), 60);
    }
}

#[test]
fn a_short_part_of_a_string_does_not_keep_the_whole() {
    for cut in
        ["text.slice(0, 40)", "text.split('|')[0]", "/^.{40}/.exec(text)[0]", "text.slice(0, 20) + text.slice(20, 40)"]
    {
        let source = format!(
            "const titles = [];
            for (let page = 0; page < 60; page++) {{
                const text = `${{page}}`.padEnd(40, '.').padEnd(400000, '|text of a long page'.padEnd(9000));
                titles.push({cut});
            }}
            titles.join('').length"
        );
        assert_eq!(fits_in_8_mib(&source), 2400);
    }
}

#[test]
fn an_interrupt_ends_a_major_collection_but_never_two_in_a_row() {
    let mut vm = Vm::builder().shrink_when_idle(false).build();
    vm.eval("var kept = Array.from({ length: 20000 }, () => ({}))").unwrap();
    let (control, global) = (vm.control(), vm.global());
    // The garbage makes a major collection due, and the interrupt is pending when that starts.
    let litter = vm.function("litter", move |vm, _| vm.string(&"x".repeat(16 << 20)).inspect(|_| control.interrupt()));
    vm.set(&global, "litter", &litter.unwrap()).unwrap();
    vm.collect_garbage().unwrap();
    let (sender, majors) = std::sync::mpsc::channel();
    vm.on_collection(move |collection| sender.send(collection.is_major).unwrap());
    for is_finished in [false, true] {
        assert_eq!(vm.eval("litter(); for (;;);").unwrap_err().kind(), ErrorKind::Interrupt);
        assert_eq!(majors.try_iter().collect::<Vec<_>>(), [is_finished]);
    }
    assert_eq!(crate::text(&mut vm, "kept.length"), "20000");
}

#[test]
fn no_collection_seems_to_grow_a_heap_without_garbage() {
    let (mut vm, (sender, collections)) = (Vm::new(), std::sync::mpsc::channel());
    vm.on_collection(move |collection| sender.send(*collection).unwrap());
    vm.eval("for (let i = 0; i < 100; i++) new Array(100).fill(i)").unwrap();
    vm.collect_garbage().unwrap();
    collections.try_iter().for_each(|it| assert!(it.used_after <= it.used_before, "{it:?}"));
}

/// Keeps about 24 MiB of small arrays, and replaces each of them a few times.
const CHURN: &str = "const rows = Array.from({ length: 15000 }, (_, id) => new Array(200).fill(id));
    for (let step = 0; step < 75000; step++) {
        const id = step * 7919 % rows.length;
        rows[id] = new Array(200).fill(id);
    }
    rows.every((row, id) => row[0] === id && row[199] === id)";

fn majors_of(builder: pellucid::Builder, source: &str) -> Vec<pellucid::Collection> {
    let (mut vm, (sender, collections)) = (builder.shrink_when_idle(false).build(), std::sync::mpsc::channel());
    vm.on_collection(move |collection| sender.send(*collection).unwrap());
    assert_eq!(crate::text(&mut vm, source), "true");
    collections.try_iter().filter(|collection| collection.is_major).collect()
}

#[test]
fn a_steady_heap_fills_its_holes_and_moves_no_old_cell() {
    let majors = majors_of(Vm::builder(), CHURN);
    let last = majors.last().unwrap();
    assert!(last.used_before - last.used_after > 16 << 20 && last.moved < 9 << 20, "{majors:?}");
}

#[test]
fn a_heap_that_is_marked_in_slices_keeps_within_its_limit() {
    let source =
        format!("const texts = Array.from({{ length: 130 }}, () => 'x'.repeat(1 << 20).toUpperCase()); {CHURN}");
    let majors = majors_of(Vm::builder().heap_limit(176 << 20), &source);
    assert!(
        majors.iter().any(|it| it.used_after > 150 << 20 && it.used_before - it.used_after > 16 << 20),
        "{majors:?}"
    );
    assert!(majors.iter().all(|it| it.used_after <= 176 << 20), "{majors:?}");
}
