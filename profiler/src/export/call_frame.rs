use crate::model::Function;
use serde::Serialize;

/// A function as DevTools' files describe it, with a 0-based position that is -1 when unknown.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallFrame<'a> {
    function_name: String,
    script_id: String,
    url: &'a str,
    line_number: i64,
    column_number: i64,
}

impl<'a> CallFrame<'a> {
    pub fn of(function: &'a Function) -> Self {
        let is_anonymous = function.name.is_empty() && function.class.is_none();
        CallFrame {
            function_name: if is_anonymous { String::new() } else { function.label() },
            script_id: function.script_id.to_string(),
            url: &function.url,
            line_number: i64::from(function.line) - 1,
            column_number: i64::from(function.column) - 1,
        }
    }
}
