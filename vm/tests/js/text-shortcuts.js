// Conversions and comparisons of text take shortcuts in their usual cases, and must agree with the general steps.
const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const points = (text) => Array.from(text, (character) => character.codePointAt(0).toString(16)).join(" ");
const forms = (text) => ["NFC", "NFD", "NFKC", "NFKD"].map((form) => points(text.normalize(form))).join(" | ");

console.log(forms("αa\u0301\u0323β"));
// expect: 3b1 1ea1 301 3b2 | 3b1 61 323 301 3b2 | 3b1 1ea1 301 3b2 | 3b1 61 323 301 3b2
console.log(forms("\u0301ά\ud800\u0301ﬁ"));
// expect: 301 3ac d800 301 fb01 | 301 3b1 301 d800 301 fb01 | 301 3ac d800 301 66 69 | 301 3b1 301 d800 301 66 69
console.log(forms("가\u11a8\u1100\u1161"));
// expect: ac01 ac00 | 1100 1161 11a8 1100 1161 | ac01 ac00 | 1100 1161 11a8 1100 1161
console.log(forms("\u09c7\u09be\u212b\u{1d15e}"));
// expect: 9cb c5 1d157 1d165 | 9c7 9be 41 30a 1d157 1d165 | 9cb c5 1d157 1d165 | 9c7 9be 41 30a 1d157 1d165
console.log("ΑΣ Σ ΑΣΑ ΑΣ.Α aΣ, ΑΣ\u0301".toLowerCase()); // expect: ας σ ασα ασ.α aς, ας́

console.log([[0.5, 1], [2.5, 1], [1.005, 3], [1.45, 2], [99.99, 3], [1e21, 3], [1.5e-7, 1], [0.1, 18], [5e-324, 3], [-0.000123456, 2], [25, 1]]
  .map(([number, digits]) => number.toPrecision(digits)).join());
// expect: 0.5,3,1.00,1.4,100,1.00e+21,1e-7,0.100000000000000006,4.94e-324,-0.00012,3e+1
console.log((255).toString(16), (-255.5).toString(2), (2 ** 32).toString(36), Number(" 0x1f "), Number("0x"), Number("1é"));
// expect: ff -11111111.1 1z141z4 31 NaN NaN
console.log(BigInt("-170141183460469231731687303715884105729") + 1n + "", BigInt("0x" + "f".repeat(32)) + "", -(2n ** 127n - 1n) + "");
// expect: -170141183460469231731687303715884105728 340282366920938463463374607431768211455 -170141183460469231731687303715884105727
console.log(["%C3%a9", "%F0%9F%98%80", "%C0%80", "%ED%A0%80", "%F4%90%80%80", "%E2%82", "%C3%29", "%80", "%2G"].map((it) => attempt(() => points(decodeURIComponent(it)))).join());
// expect: e9,1f600,URIError,URIError,URIError,URIError,URIError,URIError,URIError
console.log(decodeURI("%2f%41"), escape("é Ж"), unescape("%u0416%41%u04"), encodeURIComponent("é😀 "));
// expect: %2fA %E9%20%u0416 ЖA%u04 %C3%A9%F0%9F%98%80%20
const text = "a".repeat(20) + "ab";
console.log(text.indexOf("aab"), text.indexOf("aac"), text.indexOf(""), "ab".indexOf("ab"), "ЖĖЖб".indexOf("Жб"), "ab".indexOf("bc"));
// expect: 19 -1 0 0 2 -1

const numbers = [1234567.8915, -0.9995, 999.9996, 0.001, 0.0004, -0, 1e15, 1234, 12345.5];
for (const locale of ["en-US", "es", "en-IN", "ar-EG"]) {
  const format = new Intl.NumberFormat(locale);
  console.log(numbers.every((it) => it.toLocaleString(locale) === format.formatToParts(it).map((part) => part.value).join("")));
}
// expect: true
// expect: true
// expect: true
// expect: true
// A slice of a wide string stays wide, and so goes to the collator.
const padding = "-".repeat(20), wide = (word) => ("Ж" + padding + word).slice(1);
const words = Array.from({ length: 96 }, (_, index) => String.fromCharCode(31 + index)).concat("", "aB", "Ab", "ab", "a\0", "é", "a10", "a9");
for (const [locale, options] of [[], ["de", { sensitivity: "base" }], ["fr", { sensitivity: "case" }], ["en", { numeric: true }], ["en", { caseFirst: "upper" }], ["da"]]) {
  const { compare } = new Intl.Collator(locale, options);
  console.log(words.every((a) => words.every((b) => compare(padding + a, padding + b) === compare(wide(a), wide(b)))));
}
// expect: true
// expect: true
// expect: true
// expect: true
// expect: true
// expect: true

const pattern = /a/g, replace = () => `${"aa".replace(pattern, "b")} ${pattern.flags}`;
for (const [key, value] of [["global", false], ["flags", ""], ["sticky", true], ["exec", () => null]]) {
  for (let i = 0; i < 20; i++) replace();
  const saved = Object.getOwnPropertyDescriptor(RegExp.prototype, key);
  Object.defineProperty(RegExp.prototype, key, { value });
  const patched = replace();
  Object.defineProperty(RegExp.prototype, key, saved);
  console.log(`${patched} / ${replace()}`);
}
// expect: ba  / bb g
// expect: ba  / bb g
// expect: bb gy / bb g
// expect: aa g / bb g

console.log(["$&", "é", "", "Ж"].map((it) => "a long enough text to slice".replace("enough", it)).join(), "a".replace("", "b"), -5 + "a", "é" + 1, "" + 1);
// expect: a long enough text to slice,a long é text to slice,a long  text to slice,a long Ж text to slice ba -5a é1 1
const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
const samples = Array.from({ length: 300 }, (_, index) => (index & 1 ? -1 : 1) * 1.1 ** index).concat(NaN, -0, 2 ** 32 - 1);
console.log(types.every((From) => types.every((To) => new To(new From(samples)).every((it, index) => Object.is(it, To.of(From.of(samples[index])[0])[0])))));
// expect: true
console.log([/ЁЛКА/i, /[жш]и/, /[😀ж]а/u, /[жш]/].map((it) => "съешь ёлка 😀а жи".search(it)).join()); // expect: 6,15,11,3
const joins = (text, number) => text + number === `${text}${number}` && number + text === `${number}${text}`;
console.log([..."abcdefghijklmn"].every((_, end, letters) => joins(letters.slice(0, end).join(""), -(7 ** end) | 0))); // expect: true
