//! Gives scripts an asynchronous function that tokio carries out: `cargo run --example async_host`.
//!
//! The VM stays on its thread. A host function only starts the work and returns a promise; the loop settles each
//! promise when its task ends, and then lets the script go on.
use pellucid::{Error, Resolver, Vm};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::{Id, JoinSet};

const SCRIPT: &str = "
    async function main() {
        const prices = await Promise.all(['tea', 'milk'].map(item => priceOf(item)));
        print(`Together: ${prices[0] + prices[1]}`);
        await priceOf('unicorn').catch(error => print(error.message));
    }
    main();
";

/// Simulates a call to a database.
async fn look_up(item: String) -> Result<f64, Error> {
    tokio::time::sleep(Duration::from_millis(20)).await;
    match item.as_str() {
        "tea" => Ok(3.5),
        "milk" => Ok(1.25),
        _ => Err(Error::new(format!("There is no {item} in stock"))),
    }
}

#[derive(Default)]
struct Pending {
    tasks: JoinSet<Result<f64, Error>>,
    resolvers: HashMap<Id, Resolver>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut vm, pending) = (Vm::new(), Rc::new(RefCell::new(Pending::default())));
    let shared = Rc::clone(&pending);
    let price_of = vm.function("priceOf", move |context, call| {
        let (item, (promise, resolver)) = (context.read(&call.arg(0))?, context.promise()?);
        let mut pending = shared.borrow_mut();
        let task = pending.tasks.spawn(look_up(item));
        pending.resolvers.insert(task.id(), resolver);
        Ok(promise)
    })?;
    vm.set_global("priceOf", &price_of)?;
    let print = vm.typed_function("print", |line: String| {
        println!("{line}");
        Ok(())
    })?;
    vm.set_global("print", &print)?;

    vm.eval(SCRIPT)?;
    loop {
        vm.run_jobs()?;
        let finished = std::future::poll_fn(|task| pending.borrow_mut().tasks.poll_join_next_with_id(task)).await;
        let Some((id, outcome)) = finished.transpose()? else { return Ok(()) };
        let resolver = pending.borrow_mut().resolvers.remove(&id).ok_or("a task has no promise")?;
        match outcome {
            Ok(price) => resolver.resolve(&mut vm, &price)?,
            Err(error) => resolver.reject(&mut vm, &error)?,
        }
    }
}
