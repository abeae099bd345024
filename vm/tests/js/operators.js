const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };

// Runs an operation on small integers first, and then on each pair of operands.
function after(operation, ...pairs) {
  for (let i = 1; i < 20; i++) operation(i, 2);
  const results = pairs.map(([a, b]) => attempt(() => operation(a, b)));
  return results.map((result) => (Object.is(result, -0) ? "-0" : String(result))).join(" ");
}
const [max, min] = [2 ** 31 - 1, -(2 ** 31)];
console.log(after((a, b) => a + b, [max, 1], [-0, -0], [1, "2"], [1n, 2n], [1n, 2]));
// expect: 2147483648 -0 12 3 TypeError
console.log(after((a, b) => a - b, [min, 1], [-0, 0], ["3", null])); // expect: -2147483649 -0 3
console.log(after((a, b) => a * b, [65536, 65536], [0, -1], [min, -1])); // expect: 4294967296 -0 2147483648
console.log(after((a, b) => a / b, [min, -1], [0, -1], [1, 0], [1n, 0n])); // expect: 2147483648 -0 Infinity RangeError
console.log(after((a, b) => a % b, [min, -1], [-4, 2], [1, 0], [-5.5, 2])); // expect: -0 -0 NaN -1.5
console.log(after((a, b) => a ** b, [2, 31], [2, -1], [1, Infinity], [-0, 3])); // expect: 2147483648 0.5 NaN -0
console.log(after((a, b) => a << b, [1, 31], [1, 32], [2 ** 32 + 1, -1])); // expect: -2147483648 1 -2147483648
console.log(after((a, b) => a >>> b, [-1, 0], [min, 31], [1n, 0n])); // expect: 4294967295 1 TypeError
console.log(after((a) => -a, [0], [min]), after((a) => ++a, [max], ["1"], [1n]));
// expect: -0 2147483648 2147483648 2 2
console.log(after((a, b) => (!(a < b) ? "no" : "yes"), [NaN, 1], ["10", "9"], ["10", 9], [1n, 1.5]));
// expect: no yes no yes
console.log(after((a, b) => a == b, [null, undefined], [null, 0], ["1", 1n], [[2], 2], [0, -0]));
// expect: true false true true true

// An operand keeps the value that it had when it was evaluated.
console.log(((x) => x + (x = 10) + x)(1), ((x) => x++ + x++ * x)(2), ((x) => (x += x += 2))(1)); // expect: 21 14 4
console.log(((x) => { x = x++; return x; })(1), ((x) => { x = [x, (x = 2), x]; return x.join(); })(1));
// expect: 1 1,2,2
console.log(((f) => f((f = () => "new")))(() => "old")); // expect: old
console.log(((list, i) => { list[i++] = list[i++] + i; return list.join(); })([1, 5], 0)); // expect: 7,5
console.log(((node) => { const old = node; node.next = node = { id: 2 }; return old.next === node; })({}));
// expect: true

// Both operands are evaluated before either is converted.
const order = [];
const operand = (name) => (order.push(name), { valueOf: () => order.push(name.toUpperCase()) });
operand("a") > operand("b");
operand("c") + operand("d") + operand("e");
console.log(order.join("")); // expect: abABcdCDeE

// A short circuit skips the store, or the rest of the chain.
const fixed = 1;
console.log(attempt(() => (fixed ||= 2)), attempt(() => (fixed ??= 2)), attempt(() => (fixed &&= 2)));
// expect: 1 1 TypeError
console.log(null?.a.b(missing), attempt(() => (null?.a).b), ({ id: 7, get() { return this.id; } }).get?.());
// expect: undefined TypeError 7

// A variable may be assigned inside its own first assignment.
(function () {
  var sum = (sum = 1) + (sum = 2), text, [fallback = (fallback = 1) + (fallback = 2)] = [];
  text = String(text = 1);
  console.log(sum, text, fallback); // expect: 3 1 3
})();
