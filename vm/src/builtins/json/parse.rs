//! Builds values from JSON text. It runs no script and never collects, so it needs no roots.
use super::layouts::{Cursor, Layout, Layouts};
use super::lexer::Lexer;
use crate::heap::{ArrayObject, Heap, List, PlainObject, Raw, RawObject, RawString, Unit};
use crate::object::{Attributes, Key};
use crate::runtime::Js;
use crate::string::with_units;

pub fn value<'h>(text: RawString<'h>, heap: &'h Heap) -> Js<Raw<'h>> {
    with_units!(text.units(heap), |units| Parser::new(units, text, heap).whole(|parser| parser.value(Layout::EMPTY)))
}

/// A list of two: the value, and either its source text or an object with the record of each of its parts.
pub fn record<'h>(text: RawString<'h>, heap: &'h Heap) -> Js<Raw<'h>> {
    with_units!(text.units(heap), |units| Parser::new(units, text, heap).whole(Parser::record))
}

struct Parser<'h, U> {
    source: RawString<'h>,
    lexer: Lexer<'h, U>,
    layouts: Layouts<'h>,
    /// The parts of the arrays and objects that are still open.
    pending: Vec<Raw<'h>>,
    steps: usize,
    heap: &'h Heap,
}

impl<'h, U: Unit> Parser<'h, U> {
    fn new(text: &'h [U], source: RawString<'h>, heap: &'h Heap) -> Self {
        let lexer = Lexer::new(text, source.units(heap), heap);
        Parser { source, lexer, layouts: Layouts::new(), pending: Vec::with_capacity(32), steps: 0, heap }
    }

    fn whole(mut self, read: impl FnOnce(&mut Self) -> Js<Raw<'h>>) -> Js<Raw<'h>> {
        let result = read(&mut self)?;
        self.lexer.finish().map(|()| result)
    }

    /// Enters an array or an object, and says whether it has anything in it.
    #[inline]
    fn open(&mut self, closer: u8) -> Js<bool> {
        self.heap.check_stack()?;
        self.lexer.position += 1;
        Ok(!self.lexer.eat(closer))
    }

    /// Reads what follows an item, and says whether there is another.
    #[inline]
    fn has_more(&mut self, closer: u8) -> Js<bool> {
        self.steps += 1;
        if self.steps.is_multiple_of(1024) {
            // Nothing else enforces the heap limit before the next collection.
            self.heap.reserve(size_of_val(&*self.pending).max(1 << 14))?;
            self.heap.poll_without_collecting()?;
        }
        match closer {
            _ if self.lexer.eat(b',') => Ok(true),
            _ if self.lexer.eat(closer) => Ok(false),
            b']' => Err(self.lexer.error("Expected ',' or ']' after array element")),
            _ => Err(self.lexer.error("Expected ',' or '}' after property value")),
        }
    }

    fn key(&mut self) -> Js<Key<'h>> {
        if self.lexer.peek() != b'"' {
            return Err(self.lexer.error("Expected double-quoted property name"));
        }
        Ok(self.heap.key_of_units(self.lexer.string()?))
    }

    #[inline]
    fn colon(&mut self) -> Js<()> {
        if self.lexer.eat(b':') { Ok(()) } else { Err(self.lexer.error("Expected ':' after property name")) }
    }

    #[inline]
    fn value(&mut self, outer: Layout) -> Js<Raw<'h>> {
        match self.lexer.peek() {
            b'[' => self.array(outer),
            b'{' => self.object(outer),
            _ => self.lexer.primitive(),
        }
    }

    fn array(&mut self, outer: Layout) -> Js<Raw<'h>> {
        let (first, mut has_more) = (self.pending.len(), self.open(b']')?);
        while has_more {
            let item = self.value(outer)?;
            self.pending.push(item);
            has_more = self.has_more(b']')?;
        }
        Ok(ArrayObject::of_list(List::from_iter(self.pending.drain(first..), self.heap), self.heap).raw())
    }

    fn object(&mut self, outer: Layout) -> Js<Raw<'h>> {
        let mut cursor = Cursor { layout: Layout::EMPTY, outer };
        let (first, mut has_more) = (self.pending.len(), self.open(b'}')?);
        while has_more {
            self.lexer.peek();
            cursor.layout = match self.layouts.predict(cursor) {
                Some((layout, spelling)) if self.lexer.eat_repeat(spelling.clone()) => layout,
                _ => {
                    let (start, key) = (self.lexer.position, self.key()?);
                    let Some(layout) = self.layouts.extend(cursor, key, start..self.lexer.position) else {
                        let object = self.assemble(cursor.layout, first);
                        return self.dictionary(object, key, cursor.layout);
                    };
                    layout
                }
            };
            self.colon()?;
            let value = self.value(cursor.layout)?;
            self.pending.push(value);
            has_more = self.has_more(b'}')?;
        }
        Ok(self.assemble(cursor.layout, first).raw())
    }

    /// Makes an object of the pending values from `first` on.
    #[inline]
    fn assemble(&mut self, layout: Layout, first: usize) -> RawObject<'h> {
        if layout == Layout::EMPTY {
            return self.heap.new_object();
        }
        let object = PlainObject::new(self.layouts.header(layout, self.heap), self.heap).object();
        for (position, value) in self.pending.drain(first..).enumerate() {
            object.fixed_slot(position).set(value, self.heap);
        }
        object
    }

    /// Adds the remaining members one by one, starting with that whose key has just been read.
    fn dictionary(&mut self, object: RawObject<'h>, mut key: Key<'h>, outer: Layout) -> Js<Raw<'h>> {
        loop {
            self.colon()?;
            object.store(key, self.value(outer)?, Attributes::ALL, self.heap)?;
            if !self.has_more(b'}')? {
                return Ok(object.raw());
            }
            key = self.key()?;
        }
    }

    fn record(&mut self) -> Js<Raw<'h>> {
        let heap = self.heap;
        let (container, closer) = match self.lexer.peek() {
            b'[' => (ArrayObject::empty(heap).object(), b']'),
            b'{' => (heap.new_object(), b'}'),
            _ => {
                let (start, value) = (self.lexer.position, self.lexer.primitive()?);
                return Ok(
                    List::of(&[value, self.source.substring(start..self.lexer.position, heap).raw()], heap).raw()
                );
            }
        };
        let (records, mut has_more, mut index) = (heap.new_object(), self.open(closer)?, 0u32);
        while has_more {
            let mut key = index.into();
            if closer == b'}' {
                key = self.key()?;
                self.colon()?;
            }
            let record = self.record()?;
            container.store(key, record.expect::<List>().get(0), Attributes::ALL, heap)?;
            records.store(key, record, Attributes::ALL, heap)?;
            (has_more, index) = (self.has_more(closer)?, index + 1);
        }
        Ok(List::of(&[container.raw(), records.raw()], heap).raw())
    }
}
