// Sorting puts -0 before 0 and NaN last, in every floating-point type.
for (const Type of [Float16Array, Float32Array, Float64Array]) {
  const sorted = Type.of(NaN, 1, 0, -0, -Infinity, -2).sort();
  console.log(sorted.join(), Object.is(sorted[2], -0));
}
// expect: -Infinity,-2,0,0,1,NaN true
// expect: -Infinity,-2,0,0,1,NaN true
// expect: -Infinity,-2,0,0,1,NaN true
console.log(BigInt64Array.of(3n, -1n, 2n).toSorted().join()); // expect: -1,2,3
console.log(Int8Array.of(1, -3, 2).sort((a, b) => b - a).join()); // expect: 2,1,-3

// Long arrays are sorted and copied in blocks.
const long = new Int32Array(150000);
for (let i = 0; i < long.length; i++) long[i] = ((i * 7919) % long.length) - 70000;
long.sort().copyWithin(1, 0);
let misplaced = 0;
for (let i = 1; i < long.length; i++) if (long[i] !== i - 70001) misplaced++;
console.log(misplaced); // expect: 0

// A search does not round what it looks for.
const floats = Float32Array.of(0.5, NaN, -0, 0.1);
console.log(floats.indexOf(0), floats.indexOf(NaN), floats.includes(NaN), floats.includes(0.1)); // expect: 2 -1 true false
console.log(Uint8Array.of(0, 255, 0).indexOf(-1), Uint8Array.of(0, 255, 0).lastIndexOf(0)); // expect: -1 2

// Overlapping views of different types.
const bytes = Uint8Array.of(1, 2, 3, 4, 0, 0, 0, 0);
const words = new Uint16Array(bytes.buffer);
words.set(bytes.subarray(0, 4));
console.log(words.join()); // expect: 1,2,3,4

// Keys that spell numbers never become properties.
words["1.5"] = words["-0"] = words["1.50"] = words[9] = 7;
console.log(Object.keys(words).join()); // expect: 0,1,2,3,1.50

// Views follow a buffer that is resized, even in the middle of a method.
const buffer = new ArrayBuffer(4, { maxByteLength: 16 });
const [tracking, fixed] = [new Uint8Array(buffer), new Uint8Array(buffer, 0, 4)];
tracking.fill({ valueOf: () => (buffer.resize(2), 9) });
console.log(tracking.join(), fixed.length); // expect: 9,9 0
const moved = buffer.transfer(3);
console.log(buffer.detached, tracking.length, new Uint8Array(moved).join()); // expect: true 0 9,9,0

const view = new DataView(new ArrayBuffer(8));
view.setUint32(1, 0x01020304);
console.log(view.getUint16(1), view.getUint16(1, true)); // expect: 258 513
try { view.getFloat64(1); } catch (error) { console.log(error.name); } // expect: RangeError

console.log(Uint8Array.fromBase64("Zm9v Yg==").toHex(), Uint8Array.fromHex("fbff").toBase64()); // expect: 666f6f62 +/8=
const { read, written } = new Uint8Array(4).setFromBase64("Zm9vYmFy");
console.log(read, written); // expect: 4 3

// One NaN is stored with the same bits, whichever way it gets there.
const [zero] = new Float64Array(1);
const hex = (array) => new Uint8Array(array.buffer).toHex();
console.log(hex(new Float64Array([zero / zero])) === hex(Float64Array.of(zero / zero))); // expect: true
