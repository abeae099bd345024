//! The shortest useful host: `cargo run --example start`.
use pellucid::Vm;

fn main() -> Result<(), pellucid::Error> {
    let mut vm = Vm::builder().heap_limit(16 << 20).build();
    let greet = vm.typed_function("greet", |name: String| Ok(format!("Hello, {name}!")))?;
    vm.set_global("greet", &greet)?;
    let greetings = vm.eval("['Ada', 'Grace'].map(name => greet(name))")?;
    println!("{:?}", vm.read::<Vec<String>>(&greetings)?);
    Ok(())
}
