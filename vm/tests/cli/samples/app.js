function main() {
  const order = parse('{"items": 3}');
  new Cart().add(order);
}

function parse(text) {
  return JSON.parse(text.replaceAll("</script>", "<!--"));
}

class Cart {
  add(order) {
    for (let i = 0; i < order.items; i++) this.last = i;
  }
}
