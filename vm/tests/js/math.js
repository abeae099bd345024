// The last digits of these functions are the engine's choice.
const near = (name, ...inputs) => `${name} ${inputs.map((input) => Number(Math[name](input).toPrecision(12))).join()}`;
console.log(near("sin", 1, Infinity), near("cos", 1, 0), near("tan", 1, 1e22));
// expect: sin 0.841470984808,NaN cos 0.540302305868,1 tan 1.55740772465,-1.62877822561
console.log(near("asin", 0.5, 2), near("acos", 0.5, 1), near("atan", 2, -Infinity));
// expect: asin 0.523598775598,NaN acos 1.0471975512,0 atan 1.10714871779,-1.57079632679
console.log(near("sinh", 1, 711), near("cosh", 1, 0), near("tanh", 1, -Infinity));
// expect: sinh 1.17520119364,Infinity cosh 1.54308063482,1 tanh 0.761594155956,-1
console.log(near("asinh", 1, -1e300), near("acosh", 2, 0.5), near("atanh", 0.5, 1));
// expect: asinh 0.88137358702,-691.468675079 acosh 1.31695789692,NaN atanh 0.549306144334,Infinity
console.log(near("exp", 1, -Infinity), near("expm1", 1e-10), near("log1p", 1e-10, -1));
// expect: exp 2.71828182846,0 expm1 1.00000000005e-10 log1p 9.9999999995e-11,-Infinity
console.log(near("log", 2, 0, -1), near("log2", 8), near("log10", 1000), near("sqrt", 2, -1), near("cbrt", -27));
// expect: log 0.69314718056,-Infinity,NaN log2 3 log10 3 sqrt 1.41421356237,NaN cbrt -3
console.log(Math.atan2(0, -0), Math.atan2(-0, 1), Math.pow(2, -1074), Math.pow(-1, Infinity), Math.pow(NaN, 0));
// expect: 3.141592653589793 -0 5e-324 NaN 1
console.log(Math.clz32(1), Math.clz32(-1), Math.clz32(NaN), Math.imul(0xffffffff, 5), Math.fround(0.1));
// expect: 31 0 32 -5 0.10000000149011612
console.log(Math.sign(-0), Math.sign("-3"), Math.trunc(-0.9), Math.trunc(4.7)); // expect: -0 -1 -0 4

const numbers = [1, 0.5, 2 ** 53, NaN, Infinity, "1"];
const passing = (test) => numbers.map((number) => +test(number)).join("");
console.log([Number.isFinite, Number.isInteger, Number.isSafeInteger, Number.isNaN, isFinite, isNaN].map(passing).join());
// expect: 111000,101000,100000,000100,111001,000100
console.log(Number("0b11"), Number(" "), Number(2n ** 64n), new Number(-0).valueOf(), Object(5n).valueOf());
// expect: 3 0 18446744073709552000 -0 5n
console.log(new Boolean("").valueOf(), true.toString()); // expect: false true
