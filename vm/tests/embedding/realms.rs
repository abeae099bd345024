//! Several realms in one VM.

use crate::text;
use pellucid::Vm;

fn with_other_realm() -> Vm {
    let mut vm = Vm::builder().gc_stress(true).build();
    let other = vm.create_realm().unwrap();
    vm.set_global("other", &other).unwrap();
    vm.eval(
        "function realmOfError(run) { try { run() } catch (e) { return e instanceof other.Error ? 'other' : 'own' } }",
    )
    .unwrap();
    vm
}

#[test]
fn each_realm_has_its_own_globals_and_intrinsics() {
    let mut vm = with_other_realm();
    vm.eval(
        "var name = 'own'; other.eval('var name = `other`; Array.prototype.added = 1; function get() { return name }')",
    )
    .unwrap();
    assert_eq!(text(&mut vm, "[name, other.get(), [].added, new other.Array().added].join()"), "own,other,,1");
    assert_eq!(
        text(&mut vm, "[Array.isArray(other.eval('[]')), Symbol.for('a') === other.Symbol.for('a')].join()"),
        "true,true"
    );
}

#[test]
fn an_error_belongs_to_the_realm_of_the_function_that_threw_it() {
    let mut vm = with_other_realm();
    for (source, realm) in [
        ("null.x", "own"),
        ("other.eval('(() => null.x)')()", "other"),
        ("other.Function.prototype.apply.call(1)", "other"),
        ("other.Function.prototype.call.call(1)", "other"),
        ("other.eval('(run => run())')(() => null.x)", "own"),
        ("[...{ [Symbol.iterator]: () => ({ next: new other.Map().keys().next }) }]", "other"),
        ("new (class extends WeakSet { get add() { return other.WeakSet.prototype.add } })([1])", "other"),
    ] {
        assert_eq!(text(&mut vm, &format!("realmOfError(() => {source})")), realm, "{source}");
    }
}

#[test]
fn the_last_match_is_not_shared() {
    let mut vm = with_other_realm();
    assert_eq!(text(&mut vm, "/(a)/.test('a'); other.eval('/(b)/.test(`b`)'); RegExp.$1 + other.RegExp.$1"), "ab");
}

#[test]
fn a_realm_is_freed_once_nothing_uses_it() {
    let mut vm = Vm::builder().heap_limit(8 << 20).gc_stress(true).build();
    let make = vm.function("make", |vm, _| vm.create_realm()).unwrap();
    vm.set_global("make", &make).unwrap();
    // Each kept value is the only tie to its realm, whose id a later realm must not get.
    let source = "const kept = [];
        for (let i = 0; i < 300; i++) {
            const other = make(), ties = ['() => mark', 'Math', 'eval', '[]', 'globalThis'];
            if (other.RegExp.$1 !== '' || other.mark !== undefined) throw Error('a new realm is not empty');
            other.eval(`var mark = ${i}, ballast = new ArrayBuffer(2e5); /(a)/.test('a')`);
            if (i % 30 === 0) kept.push(other.eval(ties[i / 30 % 5]));
        }
        const realmOf = (value) => value.constructor.constructor('return globalThis')();
        kept.map((value) => realmOf(value).mark).join()";
    assert_eq!(text(&mut vm, source), "0,30,60,90,120,150,180,210,240,270");
}

#[test]
fn cached_code_and_copies_belong_to_the_right_realm() {
    let mut vm = with_other_realm();
    vm.eval("var times = (run) => [0, 1, 2, 3, 4].map(run).join(), record = other.eval('({ a: 1 })')").unwrap();
    assert_eq!(
        text(&mut vm, "times((i) => (i < 3 ? eval : other.eval)('[]') instanceof Array)"),
        "true,true,true,false,false"
    );
    vm.eval("var spreads = [(it) => ({ ...it }), other.eval('(it) => ({ ...it })')], instance = new (class { a = 1 })")
        .unwrap();
    for source in ["record", "instance"] {
        assert_eq!(
            text(&mut vm, &format!("times((i) => spreads[i & 1]({source}) instanceof Object)")),
            "true,false,true,false,true"
        );
    }
    assert_eq!(text(&mut vm, "[...new other.Map([[1, 2]])][0] instanceof other.Array"), "true");
    assert_eq!(
        text(&mut vm, "times((i) => (other.counter = i, other.counter + typeof globalThis.counter)[0])"),
        "0,1,2,3,4"
    );
}
