// Runs each operation on steady operands until it is compiled, then on another value, and lists all the results.
const operations = [
  ..."+ - * / % ** & | << >> >>> < <= > >= == === && ??".split(" ").map((operator) => `a ${operator} b`),
  ..."- + ~ ! ++ typeof".split(" ").map((operator) => `${operator} a`),
  ..."abs floor sqrt round sign".split(" ").map((name) => `Math.${name}(a)`),
  ..."min max imul pow".split(" ").map((name) => `Math.${name}(a, b)`),
  ..."isNaN isFinite Number.isNaN Number.isFinite Number.isSafeInteger Array.isArray".split(" ").map((name) => `${name}(a)`),
  ..."Int8 Uint8Clamped Uint32 Float32".split(" ").map((type) => `(list = new ${type}Array(2), list[b] = a, list.join())`),
  ...["a + b | 0", "a[b]", "a.length", "'abc'[a]", "'abc'.charAt(a)", "'abc'.charCodeAt(a)", "[1, 2][a]", "`${a}`"],
];
const steady = [[1, 1], [1.5, 0.5], ["ab", 1], [true, null], [[3, 4], 1]];
const surprises = [undefined, null, true, -0, -1, 0.5, NaN, 2 ** 31, "", "1", 1n, [], { valueOf: () => 2 }];

let made = 0;
function outcome(operation, usual, unusual) {
  // The comment keeps the engine from reusing the code of an earlier function.
  const work = new Function("a", "b", "list", `return ${operation} // ${made++}`);
  const attempt = (operands) => {
    try {
      const result = work(...operands);
      return Object.is(result, -0) ? "-0" : `${typeof result} ${result}`;
    } catch (error) {
      return error.name;
    }
  };
  return [usual, usual, usual, usual, usual, unusual, usual].map(attempt).slice(-2).join();
}

operations.flatMap((operation) =>
  steady.flatMap(([a, b]) =>
    surprises.map((odd) => {
      const cases = operation.match(/\bb\b/) ? [[odd, b], [a, odd]] : [[odd, b]];
      return `${operation} after ${a}, with ${odd}: ${cases.map((unusual) => outcome(operation, [a, b], unusual))}`;
    }),
  ),
).join("\n");
