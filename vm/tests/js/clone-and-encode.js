const original = { date: new Date(0), map: new Map([[1, /a/g]]), view: new Uint16Array([1, 2]).subarray(1) };
original.self = original;
const copy = structuredClone(original);
console.log(copy.self === copy, copy.map === original.map, copy.date, copy.map, copy.view, copy.view.byteOffset);
// expect: true false 1970-01-01T00:00:00.000Z Map(1) { 1 => /a/g } Uint16Array(1) [ 2 ] 2
console.log(structuredClone(new TypeError('t')) instanceof TypeError, structuredClone([1, , 2]));
// expect: true [ 1, <1 empty item>, 2 ]
try { structuredClone({ f() {} }) } catch (error) { console.log(error.name) };
// expect: DataCloneError
const buffer = new ArrayBuffer(2);
console.log(structuredClone(buffer, { transfer: [buffer] }).byteLength, buffer.byteLength);
// expect: 2 0
const encoder = new TextEncoder(), decoder = new TextDecoder();
console.log(encoder.encode('é😀\ud800').join(), encoder.encodeInto('a😀', new Uint8Array(3)));
// expect: 195,169,240,159,152,128,239,191,189 { read: 1, written: 1 }
console.log([decoder.decode(Uint8Array.of(0xef, 0xbb, 0xbf, 0xe2, 0x82), { stream: true })]);
// expect: [ '' ]
console.log([decoder.decode(Uint8Array.of(0xac, 0xff, 0xf0, 0x9f))]);
// expect: [ '€��' ]
console.log(new TextDecoder('utf-16le').decode(Uint16Array.of(0xd83d, 0xde00)));
// expect: 😀
try { new TextDecoder('utf8', { fatal: true }).decode(Uint8Array.of(0xc3)) } catch (error) { console.log(error.name) };
// expect: TypeError
