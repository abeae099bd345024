//! Going through a map or a set while scripts change it.
use super::table::Cursor;
use crate::heap::{ArrayObject, Heap, OrderedTable, TableCursor, Value};
use crate::object::Args;
use crate::runtime::{IterationKind, Js, Vm};

/// An iteration that Rust code can keep over calls.
pub struct Walk {
    table: Value,
    cursor: Cursor,
}

impl Walk {
    pub fn new(table: OrderedTable, heap: &Heap) -> Walk {
        Walk { table: heap.root(table), cursor: Cursor::default() }
    }

    /// The next key and value.
    #[inline]
    pub fn next(&mut self, vm: &mut Vm) -> Js<Option<(Value, Value)>> {
        vm.poll()?;
        let entry = self.table.raw(vm).expect::<OrderedTable>().advance(&mut self.cursor, vm);
        Ok(entry.map(|(key, value)| (vm.root(key), vm.root(value))))
    }

    pub fn for_each(mut self, collection: &Value, args: &Args, vm: &mut Vm) -> Js {
        let callback = args[0].require_callable(vm)?;
        while let Some((key, value)) = self.next(vm)? {
            callback.call(&args[1], &[&value, &key, collection], vm)?;
        }
        Ok(Value::undefined())
    }
}

impl<'h> TableCursor<'h> {
    pub fn start(table: OrderedTable<'h>, kind: IterationKind, heap: &'h Heap) -> Self {
        TableCursor::new(Some(table), 0, 0, kind as u32, heap)
    }

    #[inline]
    pub fn step(self, heap: &'h Heap) -> Option<Value> {
        let mut cursor = Cursor { ordinal: self.ordinal().get(), index: self.index().get() };
        let Some((key, value)) = self.table().get()?.advance(&mut cursor, heap) else {
            self.table().set(None, heap);
            return None;
        };
        self.ordinal().set(cursor.ordinal, heap);
        self.index().set(cursor.index, heap);
        Some(heap.root(match IterationKind::from_field(self.gives().get()) {
            IterationKind::Keys => key,
            IterationKind::Values => value,
            IterationKind::Entries => ArrayObject::of(&[key, value], heap).raw(),
        }))
    }
}
