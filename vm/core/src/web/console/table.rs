//! `console.table`.
use super::format::{Options, inspect, width};
use crate::abstract_ops::{IteratorRecord, IteratorToList};
use crate::agent::{Completion, Safepoints, ValueList};
use crate::cells::{ArrayObject, AsObject, MapObject, Object, SetObject};
use crate::gc::Value;
use crate::object::{Conversions, InternalMethods, KeyConversions, ListedKeys, PropertyAccess};
use crate::upcalls::Vm;
use hashbrown::HashMap;

struct Column {
    heading: String,
    /// The column's text for each row. It may be shorter than the table.
    cells: Vec<String>,
}

impl Column {
    fn new(heading: &str) -> Column {
        Column { heading: heading.into(), cells: Vec::new() }
    }

    fn set(&mut self, row: usize, value: &Value, spent: &mut usize, vm: &mut Vm) -> Completion<()> {
        let is_large = match value.as_object().filter(|_| value.cast::<ArrayObject>(vm).is_none()) {
            Some(object) => object.enumerable_names(vm)?.len(vm) > 2,
            None => false,
        };
        let depth = if is_large { -1.0 } else { 0.0 };
        let text = inspect(value, Options { depth, max_items: 3, line_width: usize::MAX, ..Options::default() }, vm)?;
        *spent += text.len() + (row + 1).saturating_sub(self.cells.len()) * size_of::<String>();
        vm.reserve(*spent)?;
        self.cells.resize(row, String::new());
        self.cells.push(text);
        vm.poll()
    }
}

fn collection_columns(collection: &Object, is_map: bool, vm: &mut Vm) -> Completion<Vec<Column>> {
    let (mut index, mut keys, mut values) =
        (Column::new("(iteration index)"), Column::new("Key"), Column::new("Values"));
    let (items, spent) = (IteratorRecord::new(collection, vm)?.collect(vm)?, &mut 0);
    for row in 0..items.len(vm) {
        let mut item = items.get(row, vm);
        if is_map {
            keys.set(row, &item.get_property(0u32, vm)?, spent, vm)?;
            item = item.get_property(1u32, vm)?;
        }
        values.set(row, &item, spent, vm)?;
        index.cells.push(row.to_string());
    }
    Ok(if is_map { vec![index, keys, values] } else { vec![index, values] })
}

fn record_columns(rows: &Object, chosen: Option<ValueList>, vm: &mut Vm) -> Completion<Vec<Column>> {
    let (mut index, mut values, mut named) = (Column::new("(index)"), Column::new("Values"), Vec::new());
    let (row_names, mut positions, spent) = (rows.enumerable_names(vm)?, HashMap::new(), &mut 0);
    for row in 0..row_names.len(vm) {
        let row_name = row_names.key(row, vm);
        index.cells.push(row_name.key().describe(vm));
        let item = rows.get(&row_name, vm)?;
        let own = match item.as_object() {
            Some(record) => record.enumerable_names(vm)?,
            None if chosen.is_some() => ValueList::new(vm),
            None => {
                values.set(row, &item, spent, vm)?;
                continue;
            }
        };
        let fields = chosen.as_ref().unwrap_or(&own);
        for field in 0..fields.len(vm) {
            let key = fields.get(field, vm).to_key(vm)?;
            let position = *positions.entry(key.key().describe(vm)).or_insert_with_key(|heading| {
                named.push((key.key().array_index().map_or(u64::MAX, u64::from), Column::new(heading)));
                named.len() - 1
            });
            if let Some(record) = item.as_object()
                && record.get_own(&key, vm)?.is_some()
            {
                named[position].1.set(row, &record.get(&key, vm)?, spent, vm)?;
            }
        }
    }
    named.sort_by_key(|(order, _)| *order);
    let values = (!values.cells.is_empty()).then_some(values);
    Ok([index].into_iter().chain(named.into_iter().map(|(_, column)| column)).chain(values).collect())
}

fn draw(columns: &[Column], vm: &mut Vm) -> Completion<String> {
    let widest = |column: &Column| column.cells.iter().chain([&column.heading]).map(|it| width(it)).max();
    let (widths, rows): (Vec<usize>, _) = (columns.iter().filter_map(widest).collect(), columns[0].cells.len());
    vm.reserve(widths.iter().map(|width| width + 5).sum::<usize>().saturating_mul(rows + 10))?;
    let rule = |left: char, middle: &str, right: char| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle))
    };
    let line = |row: Option<usize>| {
        let cells = columns.iter().zip(&widths).map(|(column, room)| {
            let cell = row.map_or(Some(&column.heading), |row| column.cells.get(row)).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(room - width(cell)))
        });
        cells.collect::<String>() + "│\n"
    };
    let mut text = format!("{}\n{}{}\n", rule('┌', "┬", '┐'), line(None), rule('├', "┼", '┤'));
    for row in 0..rows {
        text += &line(Some(row));
        vm.poll()?;
    }
    Ok(text + &rule('└', "┴", '┘'))
}

pub fn table(rows: &Object, chosen: &Value, vm: &mut Vm) -> Completion<String> {
    let chosen = if chosen.is_undefined() { None } else { Some(chosen.to_list(vm)?) };
    let is_map = rows.cast::<MapObject>(vm).is_some();
    let columns = if is_map || rows.cast::<SetObject>(vm).is_some() {
        collection_columns(rows, is_map, vm)?
    } else {
        record_columns(rows, chosen, vm)?
    };
    draw(&columns, vm)
}
