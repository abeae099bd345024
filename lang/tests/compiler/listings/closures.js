function captures(list, fixed) {
  let count = 0;
  const early = () => late;
  const late = 1;
  for (let i = 0; i < 3; i++) list.push(() => fixed + i + count++);
}
function unmapped(a) {
  return arguments.length + a;
}
function mapped(a) {
  a = 1;
  return arguments[0];
}
