const show = (array) => Array.from(array, (item, index) => (index in array ? String(item) : "_")).join(" ");
const range = (length) => Array.from({ length }, (_, index) => index);

// A dense array and an array-like take different paths to the same result.
function differences(method, ...args) {
  const array = [1, , "b", undefined, NaN, 1];
  const like = { ...array, length: array.length };
  const [fast, general] = [array, like].map((target) => {
    const result = Array.prototype[method].apply(target, args);
    return `${typeof result === "object" ? show(result) : result} / ${show(target)}`;
  });
  return fast === general ? [] : [`${method}(${args}): ${fast} or ${general}`];
}
const methods = "push pop shift unshift splice slice reverse fill copyWithin indexOf lastIndexOf includes".split(" ");
const argumentLists = [[], [1], [undefined], [NaN], [-2, 1], [1, 2, 4], [2, 0, "x", "y"], [9, -9], [4, 1]];
console.log(methods.flatMap((method) => argumentLists.flatMap((args) => differences(method, ...args))).length);
// expect: 0

console.log(show([1, , 2].concat([, 3], 4, [[5]]))); // expect: 1 _ 2 _ 3 4 5
console.log(show([1, , 3].map((item) => item * 2))); // expect: 2 _ 6
console.log(show([1, [2, , [3, [4]]]].flat(Infinity))); // expect: 1 2 3 4
console.log(show([1, , 3].toSpliced(0, 1, "a", "b").with(-1, "z").toReversed())); // expect: z undefined b a

// An argument's conversion can shrink the array after its length was read.
const shrinking = range(5);
console.log(show(shrinking.slice({ valueOf: () => (shrinking.length = 2) - 1 }))); // expect: 1 _ _ _
const emptied = range(3);
console.log(show(emptied.fill(7, { valueOf: () => (emptied.length = 0) + 1 }))); // expect: _ 7 7

const queue = range(100).map((id) => ({ id }));
let sum = 0;
for (let id = 100; id < 400; id++) sum += queue.shift().id * queue.push({ id });
console.log(sum, queue[0].id, queue.at(-1).id); // expect: 4485000 300 399

class Stack extends Array {}
console.log(Stack.of(1, 2).filter(Boolean) instanceof Stack, Stack.from("ab").slice(1) instanceof Stack);
// expect: true true

const cyclic = [1, 2];
cyclic.push([cyclic, 3]);
console.log(cyclic.join("-")); // expect: 1-2-,3

// A prototype's element shows through a hole.
Array.prototype[1] = "inherited";
console.log([0, , 2].slice().hasOwnProperty(1), [0, , 2].indexOf("inherited")); // expect: true 1
