function aliasing(x, o) {
  x = x + (x = 1);
  o.f(o = 2);
  x = x++;
  x = o || x;
  var { x, o } = x;
  return -(1 << 4) * x;
}
function clearing(c) {
  var always = 1, sometimes;
  if (c) sometimes = 2;
  return always + sometimes;
}
function calls(f, a) {
  a.m(a, 1, f(a));
  return new f(1, 2, 3, a);
}
