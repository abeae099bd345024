// A sloppy function's `caller` and `arguments` tell of its latest call.
function who() {
  return who.caller?.name ?? who.caller;
}
console.log(who.caller, who.arguments);
// expect: null null

function direct() { return who(); }
function strict() { "use strict"; return who(); }
function throughBuiltIn() { return [0].map(who)[0]; }
console.log(direct(), strict(), throughBuiltIn());
// expect: direct null null

function forwarding() {
  return [who.call(), who.apply(), who.bind()(), Reflect.apply(who, 0, []), new Proxy(who, {})(), eval("who()")];
}
console.log(forwarding().join());
// expect: forwarding,forwarding,forwarding,forwarding,forwarding,forwarding

function countdown(n) { return n ? countdown(n - 1) : [countdown.caller.name, countdown.arguments[0]]; }
console.log(countdown(2));
// expect: [ 'countdown', 0 ]

function sum() {
  var total = 0;
  for (var i = 0; i < sum.arguments.length; i++) total += sum.arguments[i];
  return total;
}
console.log(sum(), sum(1, 2, 3, 4));
// expect: 0 10

function peek() { return [...peek.caller.arguments]; }
function captured(a, b) { return (() => a + b)() && peek(); }
function changed(a) { a = "new"; return peek(); }
function variadic(a) { var count = arguments.length; return count && peek(); }
console.log(captured(1, 2), changed("old"), changed(), variadic(1, 2, 3));
// expect: [ 1, 2 ] [ 'new' ] [] [ 1, 2, 3 ]

// Each read gives a new object, through which the call cannot be changed.
function copies(a) {
  copies.arguments[0] = "changed";
  return [a, copies.arguments === copies.arguments, copies.arguments.callee === copies];
}
console.log(copies("kept"));
// expect: [ 'kept', false, true ]

function described() {
  // Not a read-only data property, whose value would have to stay the same.
  const { get, ...attributes } = Object.getOwnPropertyDescriptor(described, "caller");
  console.log(get.call(described).name, get.call({}), attributes);
  // expect: outer null { set: undefined, enumerable: false, configurable: true }
  console.log(Reflect.set(described, "caller", 1), Reflect.defineProperty(described, "caller", { value: null }));
  // expect: false true
}
(function outer() { described(); })();

try {
  strict.caller;
} catch (error) {
  console.log(error.name);
  // expect: TypeError
}
console.log(Object.defineProperty(() => {}, "caller", { value: "own" }).caller);
// expect: own
