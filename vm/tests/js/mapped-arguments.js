// In sloppy code, the elements of `arguments` alias the parameters until something separates them.
const json = JSON.stringify;
const list = (...items) => items.join();
const run = (body) => Function("a", "b", body)(1, 2, 3);
Object.assign(globalThis, { json, list });

console.log(run("a = 5; arguments[1] = 6; arguments[2] = 7; return json([arguments[0], b, [...arguments]])"));
// expect: [5,6,[5,6,7]]
console.log(run("a = 5; return list.apply(null, arguments) + ' ' + Reflect.apply(list, null, arguments)"));
// expect: 5,2,3 5,2,3
console.log(run("a = 5; return json([].slice.call(arguments)) + json([].slice.call(arguments, 1))"));
// expect: [5,2,3][2,3]
console.log(run("a = 5; return json([[].slice.call(arguments, 9), [].slice.call(arguments, -1), [].slice.call(arguments, 0, 1)])"));
// expect: [[],[3],[5]]
console.log(run("a = 5; arguments.length = 1; return json([].slice.call(arguments)) + list.apply(null, arguments)"));
// expect: [5]5
console.log(run("a = 5; return json([0 in arguments, Object.hasOwn(arguments, 0), Object.keys(arguments), arguments])"));
// expect: [true,true,["0","1","2"],{"0":5,"1":2,"2":3}]
console.log(run("a = 5; const keys = []; for (const key in arguments) keys.push(key); return json([keys, { ...arguments }])"));
// expect: [["0","1","2"],{"0":5,"1":2,"2":3}]
console.log(run("a = 5; return json(Object.getOwnPropertyDescriptor(arguments, 0))"));
// expect: {"value":5,"writable":true,"enumerable":true,"configurable":true}
console.log(run("a = 5; delete arguments[0]; a = 6; b = 7; return json([].slice.call(arguments))"));
// expect: [null,7,3]
console.log(run("delete arguments[0]; arguments[0] = 8; return json([a, arguments[0]])")); // expect: [1,8]
console.log(run("a = 5; Object.freeze(arguments); a = 6; arguments[1] = 9; return json([arguments, b])"));
// expect: [{"0":5,"1":2,"2":3},2]
console.log(run("Object.seal(arguments); a = 6; arguments[1] = 9; return json([arguments, b])"));
// expect: [{"0":6,"1":9,"2":3},9]
console.log(run("Object.preventExtensions(arguments); arguments[0] = 6; arguments[4] = 1; return json([arguments, a])"));
// expect: [{"0":6,"1":2,"2":3},6]
console.log(run("Object.defineProperty(arguments, 0, { enumerable: false }); a = 6; return json([arguments, arguments[0]])"));
// expect: [{"1":2,"2":3},6]
console.log(run("Object.defineProperty(arguments, 0, { get: () => 0 }); a = 6; return list.apply(null, arguments)"));
// expect: 0,2,3
console.log(run("const heir = Object.create(arguments); heir[0] = 9; b = 4; return json([a, heir[0], heir[1]])"));
// expect: [1,9,4]
console.log(run("arguments[3] = 4; a = 0; [].reverse.call(arguments); return json([a, b, arguments])"));
// expect: [3,2,{"0":3,"1":2,"2":0,"3":4}]
console.log(run("Object.prototype[0] = 'no'; a = 5; const read = arguments[0]; delete Object.prototype[0]; return read"));
// expect: 5
console.log((function (a, b) { b = 5; arguments[0] = 4; return json([a, arguments]); })(1)); // expect: [4,{"0":4}]
console.log((function (a) { a = 5; return arguments; })(1, 2)); // expect: [Arguments] { '0': 5, '1': 2 }
