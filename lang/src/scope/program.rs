//! Analyses the top level of scripts, modules, eval code and deferred functions.
use super::analyzer::Analyzer;
use super::hoist::distinct_functions;
use super::linkage::LinkageNotes;
use super::*;
use crate::ast::Statement;
use crate::diagnostic::{Diagnostic, StackLimit};

/// The code to analyse, which becomes [`FunctionId::ROOT`].
#[derive(Clone, Copy)]
pub enum Root<'a> {
    Script {
        body: &'a [Statement<'a>],
        is_strict: bool,
        finds_linkage: bool,
    },
    Eval {
        body: &'a [Statement<'a>],
        is_strict: bool,
        is_direct: bool,
    },
    /// A module, whose captures are its top-level boxes.
    Module(&'a [Statement<'a>]),
    /// A function, whose captures are the whole environment.
    Function(&'a Function<'a>),
    /// A function without surroundings, whose captures are its own top-level variables.
    ScopedScript(&'a Function<'a>),
    /// A function without surroundings, which is analysed for [`Scopes::linkage`].
    Linkage(&'a Function<'a>),
}

/// `outer_names` are the names of the environment's variables.
pub fn analyze<'a>(
    root: Root<'a>,
    names: Names<'a>,
    (environment, outer_names): (&Environment, &[Name]),
    stack_limit: StackLimit,
    budget: Budget,
) -> Result<Scopes<'a>, Diagnostic> {
    let mut analyzer = Analyzer::new(names, stack_limit, budget);
    analyzer.enter_environment(environment, outer_names);
    let fixed_captures = match root {
        Root::Script { body, is_strict, finds_linkage } => {
            analyzer.linkage = finds_linkage.then(|| LinkageNotes::for_script(body));
            analyzer.top_level(body, is_strict, true, |this| this.declare_properties(body));
            None
        }
        Root::Eval { body, is_strict, is_direct } => {
            analyzer.top_level(body, is_strict, !is_direct, |this| {
                if is_strict {
                    this.declare_top_level(body);
                } else {
                    this.declare_properties(body);
                    this.declare_lexical_names(body);
                }
            });
            None
        }
        Root::Module(body) => Some((0..analyzer.module(body)).map(VariableId).collect()),
        Root::Function(function) => {
            analyzer.function(function, environment.receiver);
            Some((0..outer_names.len() as u32).map(VariableId).collect())
        }
        Root::ScopedScript(function) => Some(analyzer.scoped_script(function)),
        Root::Linkage(function) => {
            analyzer.linkage = Some(Default::default());
            analyzer.function(function, Receiver::default());
            None
        }
    };
    let has_fixed_captures = fixed_captures.is_some();
    if let (Some(captures), None) = (fixed_captures, &analyzer.error) {
        analyzer.result[FunctionId::ROOT].captures = captures;
    }
    analyzer.finish(has_fixed_captures)
}

impl<'a> Analyzer<'a> {
    fn top_level(
        &mut self,
        body: &'a [Statement<'a>],
        is_strict: bool,
        has_this: bool,
        declare: impl FnOnce(&mut Self),
    ) {
        self.nested_function(is_strict, |this| {
            if has_this {
                this.result[FunctionId::ROOT].receiver.this = Some(this.new_settled(Name::THIS, Kind::This));
            }
            let scope = this.open_scope();
            let root = &mut this.result[FunctionId::ROOT];
            (root.parameters, root.body) = (scope, scope);
            declare(this);
            this.instantiate_functions();
            this.statements(body);
        });
    }

    /// Boxes the top-level variables, and returns them.
    fn scoped_script(&mut self, function: &'a Function<'a>) -> Vec<VariableId> {
        self.function(function, Receiver::default());
        if self.error.is_some() {
            return Vec::new();
        }
        let is_declared =
            |&id: &VariableId| matches!(self.result[id].kind, Kind::Var | Kind::Function | Kind::Let | Kind::Const);
        let declared: Vec<_> =
            self.result[self.result[FunctionId::ROOT].body].variables().filter(is_declared).collect();
        declared.iter().for_each(|&id| self.put_in_box(id));
        declared
    }

    /// Returns the number of the module's boxes.
    fn module(&mut self, body: &'a [Statement<'a>]) -> u32 {
        self.is_strict = true;
        let scope = self.open_scope();
        self.declare_top_level(body);
        for id in self.result[scope].variables() {
            let variable = &mut self.result[id];
            (variable.is_boxed, variable.may_be_object) = (true, true);
        }
        let functions = std::mem::take(&mut self.result[scope].functions);
        self.top_level(body, true, false, |this| this.result[this.scope].functions = functions);
        self.result[scope].variables.end
    }

    /// Declares the `var`s and functions of a script or of sloppy eval code, which belong to a scope outside it.
    fn declare_properties(&mut self, body: &'a [Statement<'a>]) {
        let hoisted = self.hoisted(body);
        let functions = distinct_functions([body].into_iter());
        let mut seen = HashSet::new();
        for name in functions.iter().filter_map(|function| function.name) {
            seen.insert(name.name);
            if let Some(variable) = self.require_outer_variable(name) {
                Binding { variable, is_early: false }.attach(name);
            }
        }
        self.result[self.scope].functions = functions;
        for name in hoisted.variables {
            if seen.insert(name.name) && self.require_outer_variable(name).is_none() {
                self.result.properties.variables.push(name.name);
            }
        }
        for name in hoisted.block_functions {
            let Ok(variable) = self.outer_variable(name) else { continue };
            self.result.block_functions.insert(name.span.start, variable);
            if variable.is_none() && seen.insert(name.name) {
                self.result.properties.block_functions.push(name.name);
            }
        }
    }

    fn require_outer_variable(&mut self, name: &Identifier) -> Option<VariableId> {
        self.outer_variable(name).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            None
        })
    }

    /// The variable of the calling function that a `var` in eval code redeclares, if any.
    fn outer_variable(&self, name: &Identifier) -> Result<Option<VariableId>, Diagnostic> {
        let var_scope = self.result[self.scope].var_scope.map(|scope| &self.result[scope]);
        let (depth, is_parameter_list) = var_scope.map_or((0, false), |scope| (scope.depth, scope.is_parameter_list));
        let mut passed = self.lookup_all(name.name).take_while(|&id| self.result[id].depth >= depth);
        let Some(id) = passed.find(|&id| self.result[id].kind != Kind::CatchParameter) else { return Ok(None) };
        match self.result[id].kind {
            Kind::Var | Kind::Function | Kind::Parameter | Kind::Arguments if !is_parameter_list => Ok(Some(id)),
            _ => {
                let message = format!("`{}` has already been declared", self.result.names.text(name.name));
                Err(Diagnostic::new(name.span.start, message))
            }
        }
    }
}
