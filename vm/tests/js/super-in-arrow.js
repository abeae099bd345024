class Base {}
class Derived extends Base {
  constructor() {
    super();
    this.again = () => super();
  }
}
const made = new Derived();
console.log(made instanceof Derived); // expect: true
try {
  made.again();
} catch (error) {
  console.log(error.name); // expect: ReferenceError
}
