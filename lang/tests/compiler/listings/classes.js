class Point extends Base {
  #x = 0;
  constructor(y) {
    super(y);
    this.y = y;
  }
  get x() {
    return this.#x + super.x;
  }
}
