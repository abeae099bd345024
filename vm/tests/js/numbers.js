console.log((2.5).toFixed(0), (1.005).toFixed(2), (-1e-7).toFixed(3), (1e21).toFixed(1)); // expect: 3 1.00 -0.000 1e+21
console.log((25).toPrecision(1), (0.000001234).toPrecision(2), (99.99).toPrecision(3), (0).toPrecision(3));
// expect: 3e+1 0.0000012 100 0.00
console.log((1.25).toExponential(1), (-12345).toExponential(), (5e-324).toExponential(2));
// expect: 1.3e+0 -1.2345e+4 4.94e-324
console.log((904705519787967.25).toExponential()); // expect: 9.047055197879672e+14
console.log((255.5).toString(16), (0.1).toString(3), (-1e21).toString(36), (2 ** 53 + 2).toString(7));
// expect: ff.8 0.0022002200220022002200220022002201 -5v1j4f4ds7c000 5350140446150306056
console.log((1234567.8915).toLocaleString(), (0.0005).toLocaleString(), (-999.9999).toLocaleString());
// expect: 1,234,567.892 0.001 -1,000
console.log((5).toLocaleString("en-US", { minimumFractionDigits: 2 }), (-1234567n).toLocaleString());
// expect: 5.00 -1,234,567
console.log(parseInt(" -0x1fz"), parseInt("9007199254740993123456"), parseInt("12", 1), parseFloat("-.5e1e"));
// expect: -31 9.007199254740993e+21 NaN -5
console.log(Math.round(0.49999999999999994), Math.round(-2.5), 1 / Math.min(0, -0), Math.hypot(NaN, Infinity));
// expect: 0 -2 -Infinity Infinity
console.log(Math.sumPrecise([1e308, 0.1, 1e308, -1e308, -1e308]), Math.f16round(1.337)); // expect: 0.1 1.3369140625
console.log(`${BigInt.asIntN(8, 200n)} ${BigInt.asUintN(70, -1n)} ${BigInt.asIntN(2 ** 40, -3n)}`);
// expect: -56 1180591620717411303423 -3

const draws = Array.from({ length: 1000 }, Math.random);
console.log(draws.every(draw => draw >= 0 && draw < 1), new Set(draws).size); // expect: true 1000
const long = 10n ** 20000n + 7n, digits = `1${"0".repeat(19999)}7`;
console.log(`${-long}` === `-${digits}`, BigInt(`-00${digits}`) === -long, (7n ** 9000n - 1n).toString(7) === "6".repeat(9000));
// expect: true true true
