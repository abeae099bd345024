// `localeCompare` follows its locales and options.
const sorted = (words, ...how) => words.split(" ").sort((a, b) => a.localeCompare(b, ...how)).join(" ");
const failure = (...how) => { try { return "a".localeCompare("b", ...how); } catch (error) { return error.name; } };

console.log(sorted("z ö o", "de"), "/", sorted("z ö o", "sv-SE"), "/", sorted("z ö o")); // expect: o ö z / o z ö / o ö z
console.log(sorted("z ö o", ["xx", "sv", "de"]), "/", sorted("z ö o", [])); // expect: o z ö / o ö z
console.log(sorted("å z ø æ", "nb-NO")); // expect: z æ ø å
console.log(sorted("d ch h i", "cs"), "/", sorted("ñu nz o", "es")); // expect: d h ch i / nz ñu o
console.log(sorted("af äb ad", "de-u-co-phonebk"), "/", sorted("af äb ad", "de", { collation: "phonebk" })); // expect: ad äb af / ad äb af
console.log(sorted("中 啊 波", "zh"), "/", sorted("я b ё α é")); // expect: 啊 波 中 / b é α ё я
console.log(sorted("v10 v9", "en-u-kn"), "/", sorted("v10 v9", "en-u-kn", { numeric: false })); // expect: v9 v10 / v10 v9
console.log(sorted("b B a A", "en", { caseFirst: "upper" }), "/", sorted("a A", "da"), "/", sorted("A a", "da", { caseFirst: "false" })); // expect: A a B b / A a / a A
console.log("e-mail".localeCompare("email"), "e-mail".localeCompare("email", undefined, { ignorePunctuation: true })); // expect: -1 0
for (const sensitivity of ["base", "accent", "case", "variant"]) {
  console.log(sensitivity, ...["á", "A"].map(other => "a".localeCompare(other, "en", { sensitivity })));
}
// expect: base 0 0
// expect: accent -1 0
// expect: case 0 -1
// expect: variant -1 -1

// Latin-1 and UTF-16 strings compare with each other, and canonical equivalents are equal.
console.log("é".localeCompare("e\u0301"), "ő".localeCompare("p"), "p".localeCompare("ő"), "\ud800".localeCompare("a")); // expect: 0 -1 1 1

// So do strings with very long runs of combining marks.
const marks = "\u0301".repeat(300), dots = "\u0323".repeat(300), vowels = "\u0f71".repeat(1000);
console.log(`a${marks}${dots}`.localeCompare(`a${dots}${marks}`), `a${vowels}b`.localeCompare(`A${vowels}a`)); // expect: 0 1

console.log(failure("en_US"), failure(""), failure(["en", "?"]), failure([1]), failure(null)); // expect: RangeError RangeError RangeError TypeError TypeError
console.log(failure("en", null), ...["usage", "localeMatcher", "collation", "caseFirst", "sensitivity"].map(name => failure("en", { [name]: "?" }))); // expect: TypeError RangeError RangeError RangeError RangeError RangeError

// An option's getter may itself compare.
console.log("ö".localeCompare("z", "sv", { get numeric() { return "ö".localeCompare("z", "de"); } })); // expect: 1

// A well-formed language that is unknown, and a collation that the locale lacks, are both ignored.
console.log("a".localeCompare("B", "default"), "ö".localeCompare("z", ["posix-US", "sv"]), "a".localeCompare("b", "vi-u-co-phonebk")); // expect: -1 1 -1
console.log(failure("default-"), failure("toolongtag")); // expect: RangeError RangeError
