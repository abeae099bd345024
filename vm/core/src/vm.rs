//! The whole engine: the agent, and the state of each layer above it.
use crate::agent::{Agent, LazyRc};
use crate::builtins::BuiltinState;
use crate::instruments::Instruments;
use crate::module::Modules;
use crate::upcalls::HostState;
use crate::web::{ConsoleHooks, WebState};
use std::ops::{Deref, DerefMut};

/// The whole engine. Holding `&mut Vm` is the right to run scripts, and so to collect.
pub struct Vm {
    pub builtins: BuiltinState,
    pub modules: LazyRc<Modules>,
    pub web: WebState,
    pub instruments: LazyRc<Instruments>,
    pub host: HostState,
    #[cfg(jit)]
    pub jit: Option<std::rc::Rc<crate::jit::Compiler>>,
    /// Declared last, so that its heap is dropped after every root in the fields above.
    agent: Agent,
}

impl Vm {
    pub fn new(agent: Agent, console_hooks: &'static dyn ConsoleHooks) -> Box<Vm> {
        Box::new(Vm {
            builtins: BuiltinState::default(),
            modules: LazyRc::default(),
            web: WebState::new(console_hooks),
            instruments: LazyRc::default(),
            host: HostState::default(),
            #[cfg(jit)]
            jit: None,
            agent,
        })
    }
}

impl Deref for Vm {
    type Target = Agent;

    #[inline(always)]
    fn deref(&self) -> &Agent {
        &self.agent
    }
}

impl DerefMut for Vm {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Agent {
        &mut self.agent
    }
}
