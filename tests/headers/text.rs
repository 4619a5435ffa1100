//! Lays out generated code in lines of at most 100 columns.

const WIDTH: usize = 100;

/// What each generated file says first.
pub const NOTICE: &str = "Generated: edit src/ffi/ and run `make headers`.";

/// As many pieces on each line as fit after the prefix.
pub fn fill(prefix: &str, pieces: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut lines: Vec<String> = vec![];
    for piece in pieces {
        let piece = piece.as_ref();
        match lines.last_mut() {
            Some(line) if line.len() + 1 + piece.len() <= WIDTH => *line += &format!(" {piece}"),
            _ => lines.push(format!("{prefix}{piece}")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// `head`, the items with commas between them, and `tail`. If that is too long for one line, the
/// items go on the next ones. They are indented four columns more than `head`.
pub fn list(head: &str, items: &[String], tail: &str) -> String {
    let line = format!("{head}{}{tail}", items.join(", "));
    if line.len() <= WIDTH || items.is_empty() {
        return line + "\n";
    }
    let indent = " ".repeat(head.len() - head.trim_start().len() + 4);
    let ends = (1..=items.len()).map(|count| if count == items.len() { tail } else { "," });
    let pieces = items.iter().zip(ends).map(|(item, end)| item.clone() + end);
    format!("{}\n{}", head.trim_end(), fill(&indent, pieces))
}
