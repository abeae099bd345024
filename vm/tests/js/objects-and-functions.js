const source = { b: 1, 2: "two", get a() { return delete this.c; }, c: 3, 1: "one", [Symbol()]: 0 };
console.log(Object.keys(source).join()); // expect: 1,2,b,a,c
console.log(Object.entries(source).join(" ")); // expect: 1,one 2,two b,1 a,true
console.log(Object.isFrozen(Object.freeze([1])), Object.isFrozen(Object.seal([1]))); // expect: true false
const samples = [null, [], () => {}, new Error(), "", new Date(0), /x/, new Map()];
console.log(samples.map((sample) => Object.prototype.toString.call(sample).slice(8, -1)).join());
// expect: Null,Array,Function,Error,String,Date,RegExp,Map

function Point(x, y) { this.sum = x + y; }
const Bound = Point.bind(null, 1);
console.log(Bound.name, Bound.length, new Bound(2).sum, new Bound() instanceof Point); // expect: bound Point 1 3 true
console.log(String(Point)); // expect: function Point(x, y) { this.sum = x + y; }
console.log(new Function("é", "b = 2", "return é + b")(1)); // expect: 3
try {
  Function("/*", "*/) {");
} catch (error) {
  console.log(error.name); // expect: SyntaxError
}
console.log([...function* () {}.constructor("yield 1; yield* [2, 3]")()].join()); // expect: 1,2,3

class Failure extends RangeError {}
const failure = new Failure("too far", { cause: 7 });
console.log(String(failure), failure.cause, Object.keys(failure).length); // expect: RangeError: too far 7 0

function inner(target) { Error.captureStackTrace(target, inner); }
function outer(target) { inner(target); }
const traced = {};
outer(traced);
console.log(traced.stack.includes("at outer"), traced.stack.includes("at inner")); // expect: true false
Error.stackTraceLimit = 0;
console.log(new TypeError("bare").stack); // expect: TypeError: bare

Array.fromAsync([Promise.resolve(1), 2], async (item) => item * 2).then((items) => console.log(items.join()));
// expect: 2,4
