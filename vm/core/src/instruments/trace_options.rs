//! The options that select which events a trace records.

/// What a trace records. Everything but calls is on by default.
#[derive(Clone, Debug)]
#[must_use]
pub struct TraceOptions {
    pub(crate) name: String,
    pub(crate) samples: bool,
    pub(crate) calls: bool,
    pub(crate) collections: bool,
    pub(crate) memory: bool,
    pub(crate) compilation: bool,
}

impl TraceOptions {
    /// `name` is what viewers call the program, such as its main script's path.
    pub fn new(name: &str) -> TraceOptions {
        TraceOptions {
            name: name.into(),
            samples: true,
            calls: false,
            collections: true,
            memory: true,
            compilation: true,
        }
    }

    pub fn samples(self, samples: bool) -> TraceOptions {
        TraceOptions { samples, ..self }
    }

    /// An event for every call. That makes calls much slower, and takes about 100 bytes for each.
    pub fn calls(self, calls: bool) -> TraceOptions {
        TraceOptions { calls, ..self }
    }

    /// The pauses of the garbage collector.
    pub fn collections(self, collections: bool) -> TraceOptions {
        TraceOptions { collections, ..self }
    }

    /// The size of the heap.
    pub fn memory(self, memory: bool) -> TraceOptions {
        TraceOptions { memory, ..self }
    }

    pub fn compilation(self, compilation: bool) -> TraceOptions {
        TraceOptions { compilation, ..self }
    }
}
