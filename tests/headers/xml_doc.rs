//! Turns a doc comment in Markdown into one of C#.

use crate::text::fill;

/// The first paragraph is the summary, and the others are remarks.
pub fn comment(indent: &str, doc: &[String]) -> String {
    let prefix = format!("{indent}/// ");
    let blocks = blocks(doc);
    let (summary, remarks) = blocks.split_first().expect("every public item is documented");
    let mut comment = element(&prefix, "summary", summary);
    if !remarks.is_empty() {
        let paragraphs = String::from_iter(remarks.iter().map(|it| element(&prefix, "para", it)));
        comment += &format!("{prefix}<remarks>\n{paragraphs}{prefix}</remarks>\n");
    }
    comment
}

enum Block {
    /// A paragraph, a heading or an item of a list.
    Prose(String),
    /// The lines of a table or a formula.
    Verbatim(Vec<String>),
}

fn blocks(doc: &[String]) -> Vec<Block> {
    let (mut blocks, mut fenced, mut open) = (vec![], false, false);
    for line in doc {
        let is_fence = line.starts_with("```");
        fenced ^= is_fence;
        if is_fence || (line.is_empty() && !fenced) {
            open = false;
            continue;
        }
        let (verbatim, heading) = (fenced || line.starts_with('|'), line.strip_prefix("# "));
        let is_item = matches!(line.as_bytes(), [b'-', b' ', ..] | [b'1'..=b'9', b'.', b' ', ..]);
        match blocks.last_mut() {
            Some(Block::Verbatim(lines)) if open && verbatim => lines.push(line.clone()),
            _ if verbatim => blocks.push(Block::Verbatim(vec![line.clone()])),
            Some(Block::Prose(text)) if open && !is_item => *text += &format!(" {line}"),
            _ => blocks.push(Block::Prose(heading.map_or(line.clone(), |it| format!("{it}:")))),
        }
        open = true;
    }
    blocks
}

fn element(prefix: &str, tag: &str, block: &Block) -> String {
    match block {
        Block::Verbatim(lines) => {
            let lines =
                String::from_iter(lines.iter().map(|it| format!("{prefix}{}\n", escape(it))));
            format!("{prefix}<{tag}><code>\n{lines}{prefix}</code></{tag}>\n")
        }
        Block::Prose(text) => {
            // Every second piece is in backticks.
            let mark = |(index, piece)| match index % 2 {
                0 => escape(piece),
                _ => format!("<c>{}</c>", escape(piece)),
            };
            let text = String::from_iter(text.split('`').enumerate().map(mark));
            fill(prefix, format!("<{tag}>{text}</{tag}>").split_whitespace())
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
