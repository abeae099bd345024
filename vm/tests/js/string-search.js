const text = String.fromCharCode(0x10061, 98) + String.fromCodePoint(0x1f600) + "c";
console.log(text, text.at(-1), text.at(9), text.codePointAt(2), text.codePointAt(3), text.substring(2, -1));
// expect: ab😀c c undefined 128512 56832 ab
console.log(text.startsWith("b", 1), text.endsWith("b", 2), text.endsWith("b"), "a".concat(1, null), "a".padEnd(6, "xy"));
// expect: true true false a1null axyxyx
console.log(text.isWellFormed(), text.slice(0, 3).isWellFormed(), text.slice(0, 3).toWellFormed().charCodeAt(2));
// expect: true false 65533
console.log(`[${"\ufeff a \n".trimStart().length}]`, `[${" a \u00a0".trimEnd()}]`, "Straße".toLocaleUpperCase(), "ΟΔΟΣ".toLocaleLowerCase());
// expect: [3] [ a] STRASSE οδος
console.log(String.raw`a\n${1 + 1}\u`, new String("boxed").valueOf(), new String("boxed").toString());
// expect: a\n2\u boxed boxed
console.log(["big", "blink", "bold", "fixed", "italics", "small", "strike", "sub", "sup"].map((name) => "x"[name]()).join(""));
// expect: <big>x</big><blink>x</blink><b>x</b><tt>x</tt><i>x</i><small>x</small><strike>x</strike><sub>x</sub><sup>x</sup>
console.log(["anchor", "fontcolor", "fontsize", "link"].map((name) => "x"[name]('"')).join(""));
// expect: <a name="&quot;">x</a><font color="&quot;">x</font><font size="&quot;">x</font><a href="&quot;">x</a>

console.log([..."a1b22".matchAll(/\d+/g)].map((match) => `${match}@${match.index}`), RegExp.escape("1.5 - a"));
// expect: [ '1@1', '22@3' ] \x31\.5\x20\x2d\x20a
console.log(/(b)(c)(d)(e)(f)(g)(h)(i)(j)(k)/.test("abcdefghijkl")); // expect: true
console.log([2, 3, 4, 5, 6, 7, 8, 9].map((group) => RegExp[`$${group}`]).join(""), RegExp.lastParen); // expect: 11
console.log(RegExp.input, RegExp.leftContext, RegExp.lastMatch, RegExp.rightContext);
// expect: Error
// expect: at console.log (/tmp/expect.js:4:54)
// expect: at case.js:12:9
// expect: at Script.runInThisContext (node:vm:138:12)
// expect: at Object.runInThisContext (node:vm:318:38)
// expect: at Object.<anonymous> (/tmp/expect.js:5:4)
// expect: at Module._compile (node:internal/modules/cjs/loader:1956:14)
// expect: at Module._extensions..js (node:internal/modules/cjs/loader:2096:10)
// expect: at Module.load (node:internal/modules/cjs/loader:1678:32)
// expect: at Module._load (node:internal/modules/cjs/loader:1470:12)
// expect: at wrapModuleLoad (node:internal/modules/cjs/loader:261:19) Error
// expect: at console.log (/tmp/expect.js:4:54)
// expect: at  case.js:12 :9
// expect: at Script.runInThisContext (node:vm:138:12)
// expect: at Object.runInThisContext (node:vm:318:38)
// expect: at Object.<anonymous> (/tmp/expect.js:5:4)
// expect: at Module._compile (node:internal/modules/cjs/loader:1956:14)
// expect: at Module._extensions..js (node:internal/modules/cjs/loader:2096:10)
// expect: at Module.load (node:internal/modules/cjs/loader:1678:32)
// expect: at Module._load (node:internal/modules/cjs/loader:1470:12)
// expect: at wrapModuleLoad (node:internal/modules/cjs/loader:261:19)
RegExp.input = 5;
console.log(RegExp.input.length, String(/a/.compile("b+", "y"))); // expect: 1 /b+/y
