const buffer = new ArrayBuffer(16, { maxByteLength: 32 });
const view = new DataView(buffer, 3);
console.log(view.buffer === buffer, view.byteOffset, view.byteLength, buffer.resizable, buffer.maxByteLength);
// expect: true 3 13 true 32

// Each type is written big-endian at an odd offset, and read back both ways.
const both = (type, value) => {
  view[`set${type}`](2, value);
  return [view[`get${type}`](2), view[`get${type}`](2, true)];
};
console.log(both("Int8", 200), both("Uint8", -1), both("Int16", 0x80ff), both("Uint16", 258));
// expect: [ -56, -56 ] [ 255, 255 ] [ -32513, -128 ] [ 258, 513 ]
console.log(both("Int32", 2 ** 31 + 1), both("Uint32", -2), both("BigInt64", -2n), both("BigUint64", 2n ** 64n + 5n));
// expect: [ -2147483647, 16777344 ] [ 4294967294, 4278190079 ] [ -2n, -72057594037927937n ] [ 5n, 360287970189639680n ]
console.log(both("Float16", 1 / 3), both("Float32", 1 / 3), both("Float64", -2));
// expect: [ 0.333251953125, 83.3125 ] [ 0.3333333432674408, -1.2126478207002966e-12 ] [ -2, 9.5e-322 ]
console.log(ArrayBuffer.isView(view), ArrayBuffer.isView(buffer), ArrayBuffer[Symbol.species] === ArrayBuffer);
// expect: true false true
console.log(new Uint8Array(buffer.slice(4, -9)).join()); // expect: 0,192,0
const fixed = buffer.transferToFixedLength(6);
console.log(fixed.resizable, fixed.byteLength, buffer.detached, buffer.maxByteLength); // expect: false 6 true 0

const samples = Int16Array.from([3, -40000, 7, 2], (item) => item * 2);
const isSmall = (item) => Math.abs(item) < 10;
console.log(samples.join(), samples.byteLength, samples.at(-1), samples.at(4), samples.with(1, 65537).join());
// expect: 6,-14464,14,4 8 4 undefined 6,1,14,4
console.log(samples.every(isSmall), samples.some(isSmall), samples.filter(isSmall).join(), samples.map((it) => it / 4).join());
// expect: false true 6,4 1,-3616,3,1
console.log(samples.find(isSmall), samples.findIndex(isSmall), samples.findLast(isSmall), samples.findLastIndex(isSmall));
// expect: 6 0 4 3
console.log(samples.reduce((a, b) => a - b), samples.reduceRight((a, b) => a - b), samples.slice(-2).toLocaleString());
// expect: 14452 14448 14,4
console.log([...samples.keys()].join(), [...samples.entries()].join(" ")); // expect: 0,1,2,3 0,6 1,-14464 2,14 3,4
console.log(samples.toReversed().join(), samples[0], samples.reverse()[0]); // expect: 4,14,-14464,6 6 4
samples.subarray(3).forEach((item, index, all) => console.log(item, index, all.length)); // expect: 6 0 1
console.log(new Uint8ClampedArray([-1, 0.5, 1.5, 300]).join(), new Uint32Array([-1])[0], new BigUint64Array([-1n])[0]);
// expect: 0,0,2,255 4294967295 18446744073709551615n
const bytes = new Uint8Array(2);
console.log(bytes.setFromHex("caFE99"), bytes.join()); // expect: { read: 4, written: 2 } 202,254

const decoder = new TextDecoder("UTF8", { fatal: true });
console.log(decoder.encoding, decoder.fatal, decoder.ignoreBOM, new TextEncoder().encoding);
// expect: utf-8 true false utf-8
