// `TextDecoder` takes the Encoding Standard's labels and options.
const bytes = hex => Uint8Array.from(hex.match(/../g) ?? [], pair => parseInt(pair, 16));
const attempt = work => { try { return work(); } catch (error) { return error.name; } };

// Each text is decoded whole, and then a byte at a time with empty inputs between.
for (const [label, hex] of [
  [" KOI8-R\n", "c4c1"], ["sjis", "82a082a2"], ["gb18030", "d6d09439fc36"], ["big5", "a4a4"], ["euc-kr", "c7d1"],
  ["iso-2022-jp", "1b244224221b284261"], ["utf-16", "fffe3dd800de"], ["utf-16be", "feff0061"], ["utf8", "efbbbfe282ac"],
]) {
  const decoder = new TextDecoder(label, { fatal: true }), whole = decoder.decode(bytes(hex));
  const parts = hex.match(/../g).flatMap(pair => [pair, ""]).map(part => decoder.decode(bytes(part), { stream: true }));
  console.log(decoder.encoding, whole, parts.join("") + decoder.decode() === whole);
}
// expect: koi8-r да true
// expect: shift_jis あい true
// expect: gb18030 中😀 true
// expect: big5 中 true
// expect: euc-kr 한 true
// expect: iso-2022-jp あa true
// expect: utf-16le 😀 true
// expect: utf-16be a true
// expect: utf-8 € true

console.log(new TextDecoder("latin1").encoding, new TextDecoder("ascii").decode(bytes("80e9"))); // expect: windows-1252 €é
console.log(...["utf-7", "replacement", "iso-2022-kr", "\u00a0utf-8"].map(label => attempt(() => new TextDecoder(label)))); // expect: RangeError RangeError RangeError RangeError
console.log(...[false, true].map(ignoreBOM => new TextDecoder("utf-8", { ignoreBOM }).decode(bytes("efbbbfefbbbf")).length)); // expect: 1 2

// A character that is cut off is an error only at the end of the stream, and the next call starts afresh.
const strict = new TextDecoder("sjis", { fatal: true });
console.log(strict.decode(bytes("6182"), { stream: true }), attempt(() => strict.decode()), strict.decode(bytes("62"))); // expect: a TypeError b
console.log(escape(new TextDecoder("sjis").decode(bytes("6182")))); // expect: a%uFFFD

const long = "a€😀".repeat(10000);
console.log(new TextDecoder().decode(new TextEncoder().encode(long)) === long); // expect: true
