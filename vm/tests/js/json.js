const again = text => console.log(JSON.stringify(JSON.parse(text)));

again('[{"a":1,"b":2},{"a":3,"bb":4},{"a":5,"b":6,"a":7},{"b":{"b":{}},"1":0}]');
// expect: [{"a":1,"b":2},{"a":3,"bb":4},{"a":7,"b":6},{"1":0,"b":{"b":{}}}]
again('[-0, 0.1, 1e21, 123456789012345678, 1E-2, "a long line\\n\\u20ac\\ud800😀"]');
// expect: [0,0.1,1e+21,123456789012345680,0.01,"a long line\n€\ud800😀"]
console.log(Object.keys(JSON.parse('{"__proto__":1}')).join()); // expect: __proto__

const wide = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`k${index}`, index]));
console.log(JSON.stringify(JSON.parse(JSON.stringify([wide, wide]))) === JSON.stringify([wide, wide])); // expect: true

const accepts = text => { try { JSON.parse(text); return true; } catch { return false; } };
console.log(["", "01", "1.", "[1,]", '{"a":1,}', '"\n"', '"\\x"', '"\\', "1 1", "nul", '{"a"'].some(accepts));
// expect: false
try { JSON.parse("[1 2]"); } catch (error) { console.log(error.message); }
// expect: Expected ',' or ']' after array element in JSON at position 3
try { JSON.parse("[".repeat(1e6)); } catch (error) { console.log(error.name); } // expect: RangeError

const exact = JSON.parse('{"n":[1.50]}', (_, value, { source }) => (source ? JSON.rawJSON(source) : value));
console.log(JSON.stringify(exact)); // expect: {"n":[1.50]}

const shrinking = { a: { toJSON() { delete shrinking.b; shrinking.c = 4; return 1; } }, b: 2, c: 3 };
console.log(JSON.stringify(shrinking)); // expect: {"a":1,"c":4}
console.log(JSON.stringify({ a: undefined, b: [() => {}, {}], c: { d: undefined } }, null, "-").replaceAll("\n", "|"));
// expect: {|-"b": [|--null,|--{}|-],|-"c": {}|}
console.log(JSON.stringify({ a: 1, b: 2, 3: 4 }, ["b", 3, "b"])); // expect: {"b":2,"3":4}

const loop = [];
loop.push({ loop });
try { JSON.stringify(loop); } catch (error) { console.log(error.name); } // expect: TypeError
