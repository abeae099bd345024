const errors = [EvalError, ReferenceError, SyntaxError, URIError].map((Type) => new Type("text", { cause: 1 }));
console.log(errors.join(), errors.map((error) => error.cause).join());
// expect: EvalError: text,ReferenceError: text,SyntaxError: text,URIError: text 1,1,1,1
const several = new AggregateError(new Set([1, 2]), "two");
console.log(String(several), several.errors, Object.keys(several)); // expect: AggregateError: two [ 1, 2 ] []
const suppressed = new SuppressedError("later", "earlier", "both");
console.log(String(suppressed), suppressed.error, suppressed.suppressed);
// expect: SuppressedError: both later earlier
console.log([several, Object.create(Error.prototype), new Proxy(several, {}), "text"].map(Error.isError));
// expect: [ true, false, false, false ]
try { encodeURI("\ud800"); } catch (error) { console.log(error.name, encodeURI("/a b?ü=%#")); }
// expect: URIError /a%20b?%C3%BC=%25#
try { (() => {}).arguments; } catch (error) { console.log(error.name); } // expect: TypeError
