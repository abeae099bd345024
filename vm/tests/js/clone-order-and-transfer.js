// The order in which `structuredClone` reads, and what it transfers.
function failure(work) {
  try {
    return work();
  } catch (error) {
    return error.name;
  }
}

const reads = [];
const noting = (name, value) => ({ get [name]() { reads.push(name); return value; } });
structuredClone([noting("a", noting("b")), new Map([[noting("c", noting("d")), noting("e")]]), new Set([noting("f")]), noting("g")]);
console.log(reads.join(""));
// expect: abcdefg

console.log(structuredClone({ __proto__: { gone: 1 }, get first() { delete this.gone; }, gone: 2 }));
// expect: { first: undefined }

let chain = null;
for (let i = 0; i < 2000; i++) chain = { next: new Map([[i, chain]]) };
console.log(structuredClone(chain).next.has(1999));
// expect: true

const bytes = new Uint8Array(2);
const moved = structuredClone({ bytes, get late() { bytes[0] = 7; } }, { transfer: new Set([bytes.buffer]) });
console.log(moved.bytes, bytes.length);
// expect: Uint8Array(2) [ 7, 0 ] 0

const buffer = new ArrayBuffer(4, { maxByteLength: 8 }), view = new DataView(buffer, 2);
console.log(failure(() => structuredClone(0, { transfer: [buffer, buffer] })));
// expect: DataCloneError
console.log(failure(() => structuredClone(Symbol(), { transfer: [buffer] })), buffer.byteLength);
// expect: DataCloneError 4
buffer.resize(1);
console.log(failure(() => structuredClone(view)), structuredClone(buffer, { transfer: [buffer] }).maxByteLength);
// expect: DataCloneError 8
console.log(failure(() => structuredClone()), failure(() => structuredClone(0, 1)), failure(() => structuredClone(0, { transfer: [1] })));
// expect: TypeError TypeError TypeError
