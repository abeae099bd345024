//! Runs each tenant's pricing rule in a VM of its own, with limits, and profiles the work by route.
//!
//! `cargo run --release --example rules_engine [FOLDER]` writes a pprof file for each tenant into FOLDER. Merge
//! them and group by label with `pprof -tags FOLDER/*.pb.gz`.
use pellucid::{ErrorKind, Value, Vm};
use serde::{Deserialize, Serialize};
use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Serialize)]
struct Order {
    prices: Vec<f64>,
}

#[derive(Deserialize)]
struct Quote {
    total: f64,
}

const TENANTS: [(&str, &str); 4] = [
    ("fair", "order => ({ total: order.prices.reduce((sum, price) => sum + price, 0) * 0.9 })"),
    ("careless", "order => ({ total: order.items.length })"),
    ("endless", "order => { for (;;) try { while (true); } catch {} }"),
    ("greedy", "order => { const all = []; for (;;) all.push(new Array(1000).fill(order)); }"),
];

struct Tenant {
    name: &'static str,
    vm: Vm,
    rule: Value,
}

impl Tenant {
    fn new(name: &'static str, source: &str) -> Result<Tenant, Box<dyn Error>> {
        let mut vm = Vm::builder().heap_limit(8 << 20).timeout(Duration::from_millis(250)).build();
        let rule = vm.eval_script(&format!("{name}.js"), source)?;
        vm.start_profile()?;
        Ok(Tenant { name, vm, rule })
    }

    fn quote(&mut self, route: &str, order: &Order) -> pellucid::Result<Quote> {
        self.vm.set_labels(&[("tenant", self.name), ("route", route)]);
        let order = self.vm.to_value(order)?;
        let quote = self.vm.call(&self.rule, &Value::undefined(), &[order])?;
        self.vm.read(&quote)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from);
    let order = Order { prices: (1..=100_000).map(f64::from).collect() };
    for (name, source) in TENANTS {
        let mut tenant = Tenant::new(name, source)?;
        // A VM is still usable after it has been stopped.
        for route in ["/cart", "/checkout"] {
            match tenant.quote(route, &order) {
                Ok(quote) => println!("{name} {route}: {:.2}", quote.total),
                Err(error) if error.kind() == ErrorKind::Thrown => println!("{name} {route}: has a bug: {error}"),
                Err(error) => println!("{name} {route}: stopped: {error}"),
            }
        }
        if let (Some(profile), Some(folder)) = (tenant.vm.stop_profile(), &folder) {
            profile.save(folder.join(format!("{name}.pb.gz")))?;
        }
    }
    Ok(())
}
