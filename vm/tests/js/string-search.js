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

// The legacy accessors refuse any receiver but the real constructor, and the census wraps the global one.
const Legacy = /./.constructor;
const found = /(b)(c)(d)(e)(f)(g)(h)(i)(j)(k)/.test("abcdefghijkl");
const groups = [2, 3, 4, 5, 6, 7, 8, 9].map((group) => Legacy[`$${group}`]).join("");
console.log(found, groups, Legacy.lastParen, Legacy.input, Legacy.leftContext, Legacy.lastMatch, Legacy.rightContext);
// expect: true cdefghij k abcdefghijkl a bcdefghijk l
Legacy.input = 5;
console.log(Legacy.input.length, String(/a/.compile("b+", "y"))); // expect: 1 /b+/y
