//! Finds conflicting declarations in constant time for each name.
//!
//! Scopes are numbered as they open, so an open scope contains exactly the scopes with a number at least as high as its
//! own. For each name, the tables hold the scope of its innermost lexical declaration and of its latest `var`.
use crate::ast::Name;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct ScopeNumber(u32);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScopeKind {
    /// A function, static block or script, where function declarations act like `var`.
    #[default]
    Function,
    Module,
    Block,
    /// The block of a `catch` with a plain parameter, which a `var` may repeat but a lexical declaration may not.
    Catch(Name),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    Var,
    Parameter,
    /// A parameter of a sloppy function with a simple list.
    RepeatableParameter,
    Lexical,
    /// A plain function in a block of sloppy code, which another of its kind may repeat.
    RepeatableFunction,
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    kind: ScopeKind,
    number: ScopeNumber,
    /// The scope that a `var` here belongs to.
    function: ScopeNumber,
    lexical_log_length: usize,
    var_log_length: usize,
}

#[derive(Clone, Copy, Default)]
struct Lexical {
    scope: ScopeNumber,
    is_repeatable: bool,
}

#[derive(Default)]
pub struct Declarations {
    current: Scope,
    latest: ScopeNumber,
    lexicals: Vec<Lexical>,
    vars: Vec<ScopeNumber>,
    /// The table entries that were overwritten, to restore when a scope or a function ends.
    lexical_log: Vec<(Name, Lexical)>,
    var_log: Vec<(Name, ScopeNumber)>,
}

impl Declarations {
    pub fn new(name_count: usize) -> Self {
        Declarations {
            lexicals: vec![Lexical::default(); name_count],
            vars: vec![ScopeNumber::default(); name_count],
            ..Declarations::default()
        }
    }

    /// Returns the outer scope, for [`Declarations::leave`].
    pub fn enter(&mut self, kind: ScopeKind) -> Scope {
        self.latest.0 += 1;
        let holds_vars = matches!(kind, ScopeKind::Function | ScopeKind::Module);
        let scope = Scope {
            kind,
            number: self.latest,
            function: if holds_vars { self.latest } else { self.current.function },
            lexical_log_length: self.lexical_log.len(),
            var_log_length: self.var_log.len(),
        };
        std::mem::replace(&mut self.current, scope)
    }

    pub fn leave(&mut self, outer: Scope) {
        let scope = std::mem::replace(&mut self.current, outer);
        for (name, earlier) in self.lexical_log.drain(scope.lexical_log_length..).rev() {
            self.lexicals[name.index()] = earlier;
        }
        if scope.function == scope.number {
            for (name, earlier) in self.var_log.drain(scope.var_log_length..).rev() {
                self.vars[name.index()] = earlier;
            }
        }
    }

    pub fn kind(&self) -> ScopeKind {
        self.current.kind
    }

    /// Whether the current scope itself declares the name. The scope must be a function's or a module's.
    pub fn has(&self, name: Name) -> bool {
        self.lexicals[name.index()].scope.max(self.vars[name.index()]) >= self.current.number
    }

    /// Records a declaration, and returns false if it conflicts with an earlier one.
    pub fn declare(&mut self, name: Name, binding: Binding) -> bool {
        let Scope { kind, number, function, .. } = self.current;
        let (lexical, var) = (self.lexicals[name.index()], self.vars[name.index()]);
        if let Binding::Lexical | Binding::RepeatableFunction = binding {
            let is_repeatable = binding == Binding::RepeatableFunction;
            self.lexical_log.push((name, lexical));
            self.lexicals[name.index()] = Lexical { scope: number, is_repeatable };
            var < number
                && kind != ScopeKind::Catch(name)
                && (lexical.scope < number || lexical.is_repeatable && is_repeatable)
        } else {
            self.var_log.push((name, var));
            self.vars[name.index()] = var.max(number);
            lexical.scope < function && (binding != Binding::Parameter || var < function)
        }
    }
}
