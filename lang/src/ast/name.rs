//! Interned names.
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// A name with its escapes decoded. The numbers are dense, so they can index a table of [`Names::count`] entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub u32);

macro_rules! known_names {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant),* }

        impl Name {
            $(pub const $constant: Name = Name(Known::$constant as u32);)*
        }

        const KNOWN_TEXTS: &[&str] = &[$($text),*];
    };
}

known_names! {
    // Only the names up to `AWAIT` are restricted in some context, so one comparison shows that any other is allowed.
    IMPLEMENTS "implements" INTERFACE "interface" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
    PUBLIC "public" STATIC "static" LET "let" YIELD "yield" ARGUMENTS "arguments" EVAL "eval" AWAIT "await"

    EMPTY "" ANONYMOUS "anonymous" ASYNC "async" CONSTRUCTOR "constructor" PRIVATE_CONSTRUCTOR "#constructor"
    DEFAULT "default" LENGTH "length" NAME "name" PROTO "__proto__" PROTOTYPE "prototype" UNDEFINED "undefined"
    NAN "NaN" INFINITY "Infinity"

    // No identifier has these names, so scope analysis can use them for hidden bindings.
    THIS "this" NEW_TARGET "new.target" DEFAULT_EXPORT "*default*"
}

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        self <= Name::YIELD
    }
}

/// The text of every [`Name`] in one program.
#[derive(Debug)]
pub struct Names<'a> {
    texts: Vec<&'a str>,
    table: HashTable<(&'a str, Name)>,
    hasher: DefaultHashBuilder,
}

impl Default for Names<'_> {
    fn default() -> Self {
        let capacity = 2 * KNOWN_TEXTS.len();
        let mut names = Names {
            texts: Vec::with_capacity(capacity),
            table: HashTable::with_capacity(capacity),
            hasher: DefaultHashBuilder::default(),
        };
        for text in KNOWN_TEXTS {
            names.intern(text);
        }
        names
    }
}

impl<'a> Names<'a> {
    pub fn text(&self, name: Name) -> &'a str {
        self.texts[name.index()]
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }

    /// The name with this text, if the program uses it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.table.find(self.hasher.hash_one(text), |entry| entry.0 == text).map(|entry| entry.1)
    }

    pub fn intern(&mut self, text: &'a str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.texts.len() as u32);
            self.texts.push(text);
            self.table.insert_unique(self.hasher.hash_one(text), (text, name), |entry| self.hasher.hash_one(entry.0));
            name
        })
    }
}
