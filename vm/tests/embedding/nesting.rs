//! Deep input gives an error, and long flat input works, on a small thread stack.
use crate::text;
use pellucid::Vm;

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

const DEEP: &[&str] = &[
    "eval('('.repeat(N) + '1' + ')'.repeat(N))",
    "eval('['.repeat(N) + ']'.repeat(N))",
    "eval('{'.repeat(N) + '}'.repeat(N))",
    "eval('!'.repeat(N) + '1')",
    "eval('x=>'.repeat(N) + '1')",
    "eval('if(1)'.repeat(N) + ';')",
    "eval('var ' + '['.repeat(N) + 'a' + ']'.repeat(N) + '= 0')",
    "eval('`${'.repeat(N) + '1' + '}`'.repeat(N))",
    "JSON.parse('['.repeat(N) + ']'.repeat(N))",
    "JSON.stringify(nest(inner => [inner]))",
    "String(nest(inner => [inner]))",
    "nest(inner => [inner]).flat(Infinity)",
    "new RegExp('('.repeat(N) + ')'.repeat(N))",
    "new RegExp('['.repeat(N) + ']'.repeat(N), 'v')",
    "({ get again() { return this.again } }).again",
    "nest(inner => new Proxy(inner, {})).missing",
    "Object.keys(nest(inner => new Proxy(inner, {})))",
    "nest(inner => new Proxy(inner, {}), function () {})()",
    "new (nest(inner => new Proxy(inner, {}), function () {}))",
    "nest(inner => inner.map(Object), [].values()).next()",
    "nest(inner => (function* () { yield* inner })(), []).next()",
    "+{ valueOf() { return +this } }",
    "(function again() { [1].forEach(again) })()",
    "(function again() { [2, 1].sort(again) })()",
    "(function again() { 'a'.replace(/a/, again) })()",
    "(function again() { eval('again()') })()",
    "{ const f = Function.prototype.apply, list = [f]; list.push(list); f.apply(f, list) }",
];

const NEST: &str = "const N = 30000; function nest(wrap, inner = {}) { for (let i = 0; i < N; i++) inner = wrap(inner); return inner }";

#[test]
fn deep_nesting_throws_an_error_that_scripts_can_catch() {
    on_small_stack(|| {
        let mut vm = Vm::new();
        vm.eval(NEST).unwrap();
        for source in DEEP {
            let name = text(&mut vm, &format!("try {{ {source}; 'no error' }} catch (error) {{ error.name }}"));
            assert!(name == "RangeError" || name == "SyntaxError", "{source}: {name}");
        }
    });
}

#[test]
fn long_chains_simply_work() {
    on_small_stack(|| {
        let mut vm = Vm::new();
        vm.eval(NEST).unwrap();
        assert_eq!(text(&mut vm, "nest(Object.create, { found: 1 }).found"), "1");
        assert_eq!(
            text(&mut vm, "nest(inner => ({ inner })) && nest(inner => 'ab' + inner, '').replaceAll('a', '').length"),
            "30000"
        );
        assert_eq!(text(&mut vm, &format!("var one = 1; one{}", "+one".repeat(99_999))), "100000");
        let variables: Vec<String> = (0..70_000).map(|index| format!("v{index} = {index}")).collect();
        assert_eq!(
            text(&mut vm, &format!("(function () {{ let {}; return (() => v69999 + v1)() }})()", variables.join(","))),
            "70000"
        );
        assert_eq!(text(&mut vm, &format!("Math.max({})", "1,".repeat(70_000))), "1");
        vm.collect_garbage().unwrap();
    });
}
