//! Iterating over a `Map` or a `Set`, which scripts may change meanwhile.
use super::table::Cursor;
use crate::abstract_ops::IterationKind;
use crate::agent::{Agent, Completion, Safepoints, price};
use crate::builtins::collection::OrderedTableOps;
use crate::cells::{ArrayObject, OrderedTable, TableCursor};
use crate::gc::{List, Value};
use crate::object::{Args, ArrayOps, Calling, TypeChecks};
use crate::upcalls::Vm;
use easy_ext::ext;

/// The size of an array of two elements, with its list.
const PAIR_BYTES: usize = 56;

/// A rooted iteration, which Rust code can keep across calls.
pub struct Walk {
    table: Value,
    cursor: Cursor,
}

impl Walk {
    pub fn new(table: OrderedTable, agent: &Agent) -> Walk {
        Walk { table: agent.root(table), cursor: Cursor::default() }
    }

    /// The next key and value.
    #[inline(always)]
    pub fn next(&mut self, vm: &mut Vm) -> Completion<Option<(Value, Value)>> {
        vm.charge(price::ITERATOR_STEP, 1);
        vm.poll()?;
        let entry = self.table.raw(vm).expect::<OrderedTable>().advance(&mut self.cursor, vm);
        Ok(entry.map(|(key, value)| (vm.root(key), vm.root(value))))
    }

    pub fn for_each(mut self, collection: &Value, args: &Args, vm: &mut Vm) -> Completion {
        let callback = args[0].require_callable(vm)?;
        while let Some((key, value)) = self.next(vm)? {
            callback.call(&args[1], &[&value, &key, collection], vm)?;
        }
        Ok(Value::undefined())
    }
}

#[ext(CursorOps)]
impl<'h> TableCursor<'h> {
    pub fn start(table: OrderedTable<'h>, kind: IterationKind, agent: &'h Agent) -> Self {
        TableCursor::new(Some(table), 0, 0, kind as u32, agent)
    }

    #[inline]
    pub fn place(self) -> Cursor {
        Cursor { ordinal: self.ordinal().get(), index: self.index().get() }
    }

    /// All that the remaining steps would give.
    pub fn rest(self, agent: &'h Agent) -> Completion<List<'h>> {
        let Some(table) = self.table().get() else { return Ok(agent.empty_list()) };
        let cursor = self.place();
        let kind = IterationKind::from_field(self.gives().get());
        let items = table.list_from(cursor, kind != IterationKind::Values, agent)?;
        if kind == IterationKind::Entries {
            agent.reserve(items.len() * PAIR_BYTES)?;
            agent.charge(price::PIECE, items.len());
            for (index, value) in table.list_from(cursor, false, agent)?.iter().enumerate() {
                items.set(index, ArrayObject::pair(items.get(index), value, agent).raw(), agent);
                agent.poll_without_collecting()?;
            }
        }
        self.table().set(None, agent);
        Ok(items)
    }

    #[inline]
    pub fn step(self, agent: &'h Agent) -> Option<Value> {
        let mut cursor = self.place();
        let Some((key, value)) = self.table().get()?.advance(&mut cursor, agent) else {
            self.table().set(None, agent);
            return None;
        };
        self.ordinal().set(cursor.ordinal, agent);
        self.index().set(cursor.index, agent);
        Some(agent.root(match IterationKind::from_field(self.gives().get()) {
            IterationKind::Keys => key,
            IterationKind::Values => value,
            IterationKind::Entries => ArrayObject::pair(key, value, agent).raw(),
        }))
    }
}
