// Holds data that --redact must remove. Each piece of it contains "secret" or 4111.
class Account {
  get balance() { return new Array(9999).fill(0); }
}
function deliver() { return new Array(99999).fill("secret in a quoted line"); }
const word = "sec" + "ret";
const routes = {
  "secret@example.com"() { return deliver(); },
  "secretName": () => deliver(),
  "secret class": class { list = deliver(); },
  get "secret getter"() { return 1; },
  41110001() { return deliver(); },
  [41110002]() { return deliver(); },
};
const kept = Object.values(routes).map((route) => (route.prototype ? new route() : route.call?.()));
const byNumber = { 41110003: new Account(), 4111000400050006: new Account() }, withHoles = [];
withHoles[411100] = new Account();
const byName = { [word + "Key"]: new Account() }; // Naming .secretKey in a comment must not stop it being redacted.
globalThis[word + "Global"] = new Account();
globalThis.assigned = new WeakMap(kept.filter(Array.isArray).map((list) => [list, new routes["secret class"]()]));
const made = eval(`(function () { const ${word}Local = deliver(); return { ${word}Field: function ${word}Made() { return ${word}Local; } }; })()`);
console.takeHeapSnapshot();
if (process.argv[2]) for (;;) kept.push(new routes["secret class"]());
