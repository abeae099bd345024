const show = value => console.log(JSON.stringify(value));

// The bytes of the needle also occur across two units of the text.
show(["\u0102\u0102\u0201\u0201".indexOf("\u0201\u0201"), "\u0201\u0102\u0102".lastIndexOf("\u0201")]); // expect: [2,0]
show(["a€b€".split("€"), "abc".split("", 2), "".split(""), "".split(","), "€ab".indexOf("ab")]);
// expect: [["a","b",""],["a","b"],[],[""],1]
show(["abc".replace("b", "[$`$&$'$$$1]"), "ab".replaceAll("", "-"), "aXa".replaceAll("a", (_, at) => at)]);
// expect: ["a[abc$$1]c","-a-b-","0X2"]
show(["ΟΔΟΣ Σ".toLowerCase(), "straße ÿ".toUpperCase(), "ÀÞ×".toLowerCase()]); // expect: ["οδος σ","STRASSE Ÿ","àþ×"]
show([escape("é\ud800é".normalize("NFD")), "ﬁ".normalize("NFKC"), [..."a😀\ud800"].length]);
// expect: ["e%u0301%uD800e%u0301","fi",3]
show(["5".padStart(6, "ab"), "€".repeat(3), "\ufeff x\n".trim(), "abcdef".substr(-4, 2)]);
// expect: ["ababa5","€€€","x","cd"]
show(["b", "Z", "é", "A", "a", "_", "1", "e", "f"].sort((a, b) => a.localeCompare(b)));
// expect: ["_","1","a","A","b","e","é","f","Z"]
show(["a10", "a9", "a1"].sort((a, b) => a.localeCompare(b, "en", { numeric: true }))); // expect: ["a1","a9","a10"]
show("É".localeCompare("e", "en", { sensitivity: "base" })); // expect: 0
show([encodeURIComponent("a b/😀"), decodeURI("%2F%E2%82%AC"), unescape("%u20AC%4")]);
// expect: ["a%20b%2F%F0%9F%98%80","%2F€","€%4"]

try { decodeURIComponent("%C0%80"); } catch (error) { console.log(error.name); } // expect: URIError
try { "ab".repeat(2 ** 40); } catch (error) { console.log(error.message); } // expect: Invalid string length
