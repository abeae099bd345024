//! The embedding interface, used as a host would use it.

mod budget;
#[cfg(feature = "macros")]
mod classes;
mod collector;
mod compiled;
#[cfg(all(feature = "jit", target_arch = "x86_64", unix))]
mod compiler;
#[cfg(feature = "cli")]
mod continuous;
mod convert;
#[cfg(target_os = "linux")]
mod footprint;
mod futures;
mod growth;
mod handles;
mod host;
mod instruments;
#[cfg(target_os = "linux")]
mod isolated;
mod limits;
#[cfg(all(feature = "intl", feature = "temporal"))]
mod locale;
#[cfg(target_os = "linux")]
mod many_vms;
mod memory;
mod modules;
mod nesting;
mod panics;
#[cfg(target_os = "linux")]
mod peak;
mod realms;
mod reentry;
mod serving;
mod values;

use pellucid::Vm;

fn text(vm: &mut Vm, source: &str) -> String {
    let value = vm.eval(source).unwrap_or_else(|error| panic!("{error:#}"));
    vm.to_text(&value).unwrap()
}
