const tag = Symbol("tag");
const record = Object.defineProperties({}, { b: { value: 1 }, [tag]: { value: 2, enumerable: true }, 7: { value: 3 } });
console.log(Object.getOwnPropertyNames(record), Object.getOwnPropertySymbols(record));
// expect: [ '7', 'b' ] [ Symbol(tag) ]
console.log(JSON.stringify(Object.getOwnPropertyDescriptors(record).b));
// expect: {"value":1,"writable":false,"enumerable":false,"configurable":false}
console.log(Object.hasOwn(record, 7), Object.hasOwn(record, "toString"), record.propertyIsEnumerable(tag), record.propertyIsEnumerable("b"));
// expect: true false true false
console.log(Object.isSealed(record), Reflect.preventExtensions(record), Object.isSealed(record), Reflect.isExtensible(record));
// expect: false true true false
console.log(Reflect.deleteProperty(record, "b"), Reflect.has(record, "toString"), Reflect.setPrototypeOf(record, null));
// expect: false true false
console.log(JSON.stringify(Object.groupBy([1, 2, 3], (item) => (item % 2 ? "odd" : "even"))));
// expect: {"odd":[1,3],"even":[2]}

const child = {};
child.__proto__ = record;
console.log(child.__proto__ === record, Reflect.getPrototypeOf(child) === record, record.isPrototypeOf(child), child.isPrototypeOf(child));
// expect: true true true false
child.__defineGetter__("total", function read() { return 5; });
child.__defineSetter__("total", function write() {});
console.log(child.total, child.__lookupGetter__("total").name, Object.create(child).__lookupSetter__("total").name);
// expect: 5 read write
console.log({ toString: () => "own" }.toLocaleString()); // expect: own

function Point(x) { this.x = x; this.madeBy = new.target.name; }
console.log(Reflect.apply(Math.max, null, { length: 2, 0: 1, 1: 9 }), { ...Reflect.construct(Point, [4], class Other {}) });
// expect: 9 { x: 4, madeBy: 'Other' }
console.log(tag.toString(), Object(tag).valueOf() === tag, tag[Symbol.toPrimitive]() === tag);
// expect: Symbol(tag) true true
console.log(JSON.isRawJSON(JSON.rawJSON("1")), JSON.isRawJSON({ rawJSON: "1" })); // expect: true false
