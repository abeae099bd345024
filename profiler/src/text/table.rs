use crate::text;

#[derive(Clone, Copy)]
pub(crate) enum Column {
    /// Aligned to the right, and never cut.
    Number(&'static str),
    /// Cut at the end to this many characters.
    Text(&'static str, usize),
    /// Cut at the start to this many characters.
    Path(&'static str, usize),
}

/// Aligned columns for a terminal. Every cell is made printable here, so no report can forget to.
pub(crate) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(columns: &[Column]) -> Self {
        Table { columns: columns.to_vec(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = self.columns.iter().zip(cells).map(|(column, cell)| match *column {
            Column::Number(_) => text::printable(&cell),
            Column::Text(_, width) => text::clip(&text::printable(&cell), width),
            Column::Path(_, width) => text::clip_start(&text::printable(&cell), width),
        });
        self.rows.push(cells.collect());
    }

    /// The table after a blank line and a title, or nothing if it has no rows. Empty columns are left out.
    pub fn section(&self, title: &str) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let heading = |column: &Column| {
            let (Column::Number(heading) | Column::Text(heading, _) | Column::Path(heading, _)) = *column;
            heading.to_string()
        };
        let headings: Vec<_> = self.columns.iter().map(heading).collect();
        let mut lines = vec![String::new(); self.rows.len() + 1];
        for (index, column) in self.columns.iter().enumerate() {
            let cells = std::iter::once(&headings).chain(&self.rows).map(|row| row[index].as_str());
            if cells.clone().skip(1).all(str::is_empty) {
                continue;
            }
            let width = cells.clone().map(|cell| cell.chars().count()).max().unwrap_or(0);
            for (line, cell) in lines.iter_mut().zip(cells) {
                *line += &match column {
                    Column::Number(_) => format!("  {cell:>width$}"),
                    Column::Text(..) | Column::Path(..) => format!("  {cell:<width$}"),
                };
            }
        }
        lines.iter().fold(format!("\n{}\n", text::printable(title)), |all, line| all + line.trim_end() + "\n")
    }
}
