//! Collects line and function coverage, and writes it as lcov.

use crate::model::Function;
use crate::{files, text};
use hashbrown::HashSet;
use std::collections::BTreeMap;
use std::io::{self, Write};

/// Exact line and function counts, written as lcov. Report what never ran too, with a count of 0.
#[derive(Debug, Default)]
pub struct Coverage {
    files: BTreeMap<String, FileCoverage>,
}

#[derive(Debug, Default)]
struct FileCoverage {
    /// Calls by line, column and label.
    functions: BTreeMap<(u32, u32, String), u64>,
    lines: BTreeMap<u32, u64>,
}

impl Coverage {
    /// Adds to a function's calls. Built-ins are left out.
    pub fn add_function(&mut self, function: &Function, calls: u64) {
        if let Some(file) = self.file(&function.url, function.line) {
            let sum = file.functions.entry((function.line, function.column, function.label())).or_default();
            *sum = sum.saturating_add(calls);
        }
    }

    /// Notes that something on a 1-based line ran `count` times. The line's count is the largest given.
    pub fn add_line(&mut self, url: &str, line: u32, count: u64) {
        if let Some(file) = self.file(url, line) {
            let largest = file.lines.entry(line).or_default();
            *largest = count.max(*largest);
        }
    }

    fn file(&mut self, url: &str, line: u32) -> Option<&mut FileCoverage> {
        (!url.is_empty() && line != 0).then(|| self.files.entry(url.into()).or_default())
    }

    pub fn write_lcov(&self, out: &mut dyn Write) -> io::Result<()> {
        for (url, file) in &self.files {
            writeln!(out, "TN:\nSF:{}", text::printable(&files::path_of(url).to_string_lossy()))?;
            let mut taken = HashSet::new();
            let mut lines = file.lines.clone();
            let mut call_counts = Vec::new();
            for ((line, column, label), &calls) in &file.functions {
                // lcov merges functions of the same name and splits at commas, so make each name unique and free of
                // commas.
                let mut name = text::printable(label).replace(',', "_");
                while !taken.insert(name.clone()) {
                    name = format!("{name}:{line}:{column}");
                }
                writeln!(out, "FN:{line},{name}")?;
                writeln!(call_counts, "FNDA:{calls},{name}")?;
                // genhtml refuses a function whose first line has no count.
                lines.entry(*line).or_insert(calls);
            }
            out.write_all(&call_counts)?;
            let called = file.functions.values().filter(|&&calls| calls != 0).count();
            writeln!(out, "FNF:{}\nFNH:{called}", file.functions.len())?;
            for (line, count) in &lines {
                writeln!(out, "DA:{line},{count}")?;
            }
            let hit = lines.values().filter(|&&count| count != 0).count();
            writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}
