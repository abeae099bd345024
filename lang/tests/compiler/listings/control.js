function loops(items, n) {
  do n--; while (n > 0 && typeof items === "object");
  for (const item of items) {
    if (item == null) continue;
    try {
      return item;
    } finally {
      n = 0;
    }
  }
  switch (n) {
    case 1:
    case 2: return "few";
    case 4: n = 0;
  }
}
