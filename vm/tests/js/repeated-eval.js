// Text that one call compiles again and again shares its code, which no script may notice.
const times = (action) => Array.from({ length: 6 }, (_, index) => action(index));
const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const distinct = (values) => new Set(values).size;

console.log(times((i) => eval("i * 2")).join()); // expect: 0,2,4,6,8,10
console.log(times((i) => eval("() => i")).map((read) => read()).join()); // expect: 0,1,2,3,4,5
console.log(times((i) => eval(i & 1 ? "i + 1" : "i - 1")).join()); // expect: -1,2,1,4,3,6
console.log(times(function (i) { eval("var made = i"); return made; }).join(), typeof made);
// expect: 0,1,2,3,4,5 undefined
console.log(times((i) => function () { return eval("this.i"); }.call({ i })).join()); // expect: 0,1,2,3,4,5
globalThis.x = "global";
const direct = (evaluate) => { const x = "local"; var eval = evaluate; return eval("x"); };
console.log(times((i) => direct(i < 4 ? eval : (text) => (0, eval)(text))).join());
// expect: local,local,local,local,global,global
const first = (x) => eval("x"), second = (y, x) => eval("x");
console.log(times((i) => first(i) + second(0, 10)).join()); // expect: 10,11,12,13,14,15
console.log(times(() => (0, eval)("var count = (globalThis.count ?? 0) + 1; count")).join()); // expect: 1,2,3,4,5,6
console.log(times(() => attempt(() => eval("("))).join());
// expect: SyntaxError,SyntaxError,SyntaxError,SyntaxError,SyntaxError,SyntaxError

globalThis.tag = (strings) => strings;
console.log(distinct(times(() => eval("tag`a`"))), distinct(times(() => Function("return tag`a`")()))); // expect: 6 6
console.log(distinct(times(() => eval("/a/"))), distinct(times(() => eval("[1, 2]")))); // expect: 6 6
const classes = times(() => eval("(class { #p; static has(o) { return #p in o; } })"));
console.log(classes[4].has(new classes[4]()), classes[4].has(new classes[5]())); // expect: true false

const functions = times(() => new Function("a", "return a"));
console.log(distinct(functions), distinct(functions.map((made) => made.prototype)), functions[5].name);
// expect: 6 6 anonymous
class Callable extends Function {}
console.log(times((i) => Reflect.construct(Function, ["return 1"], i & 1 ? Callable : Function) instanceof Callable).join());
// expect: false,true,false,true,false,true
// Both give the same source, but only in the first do the parameters end where they should.
const splits = [["/*\n) {\n*/", ""], ["/*", "*/\n) {\n"]];
console.log(times((i) => attempt(() => typeof Function(...splits[i < 4 ? 0 : 1]))).join());
// expect: function,function,function,function,SyntaxError,SyntaxError
function here() { return (0, eval)("new Error().stack"); }
function there() { return (0, eval)("new Error().stack"); }
console.log(times((i) => (i < 4 ? here : there)().match(/eval at (\w+)/)[1]).join());
// expect: here,here,here,here,there,there

let sum = 0;
for (let round = 0; round < 3; round++) {
  for (let n = 0; n < 600; n++) sum += eval(n + " + round") + new RegExp(`^${n}$`, round & 1 ? "" : "g").test(n);
}
console.log(sum); // expect: 542700
