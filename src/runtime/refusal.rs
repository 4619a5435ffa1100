//! A refused argument as a value, which each adapter words in the names of its own caller.
//!
//! ```text
//!        argument      value            rule
//! Rust   `out.shape`   is [3, 2]; it must equal `x.shape`, [2, 3]
//! C      `out->shape`  is [3, 2]; it must equal `in->shape`, [2, 3]
//! Python `out.shape`   is (3, 2); it must equal `x.shape`, (2, 3)
//! ```

use std::fmt::{self, Display, Formatter, Write};
use std::iter::once;

use arrayvec::ArrayString;

use super::fallible::{try_box, try_format};
use crate::view::Dtype;

/// An argument that breaks a rule. It prints as "`argument` is value; it must rule".
pub struct Refusal {
    /// The argument's name, if it is short. It is all that is left if the heap has no room, so that a
    /// bad argument is still reported as one.
    name: ArrayString<44>,
    details: Option<Box<Details>>,
}

struct Details {
    /// Where the argument was met, such as a file and a line. Usually empty.
    place: String,
    argument: String,
    value: Term,
    rule: Vec<Term>,
}

/// A piece of a message. All but text are spelt differently in each language.
pub enum Term {
    Text(String),
    /// An argument or a part of one, such as `x.shape[1]`.
    Argument(String),
    /// A shape, or strides.
    Extents(Vec<i64>),
    Dtype(Dtype),
}

/// The constructors give `None` if the heap has no room.
impl Term {
    pub fn text(text: impl Display) -> Option<Self> {
        try_format(&text).map(Self::Text)
    }

    pub fn argument(name: impl Display) -> Option<Self> {
        try_format(&name).map(Self::Argument)
    }

    pub fn extents(extents: &[i64]) -> Option<Self> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(extents.len()).ok()?;
        copy.extend(extents);
        Some(Self::Extents(copy))
    }

    pub fn dtype(dtype: Dtype) -> Option<Self> {
        Some(Self::Dtype(dtype))
    }
}

/// How a language spells what is not plain text.
pub struct Notation {
    /// What stands between an argument and its field.
    pub member: &'static str,
    /// Writes a shape, or strides.
    pub extents: fn(&[i64], &mut Formatter) -> fmt::Result,
    /// The name of an element type.
    pub dtype: fn(Dtype) -> &'static str,
}

impl Notation {
    /// `x.shape`, `[2, 3]` and `f32`.
    pub const RUST: Self =
        Self { member: ".", extents: |extents, f| write!(f, "{extents:?}"), dtype: Dtype::name };

    fn write(&self, term: &Term, f: &mut Formatter) -> fmt::Result {
        match term {
            Term::Text(text) => f.write_str(text),
            Term::Extents(extents) => (self.extents)(extents, f),
            Term::Dtype(dtype) => f.write_str((self.dtype)(*dtype)),
            Term::Argument(name) => self.write_argument(name, f),
        }
    }

    fn write_argument(&self, argument: &str, f: &mut Formatter) -> fmt::Result {
        let (name, rest) = split(argument);
        match rest.strip_prefix('.') {
            Some(field) => write!(f, "`{name}{}{field}`", self.member),
            None => write!(f, "`{argument}`"),
        }
    }
}

impl Refusal {
    /// `rule` completes "it must".
    #[cold]
    pub(crate) fn new(
        argument: &dyn Display,
        value: Option<Term>,
        rule: &mut dyn Iterator<Item = Option<Term>>,
    ) -> Self {
        let details = value.and_then(|value| {
            let argument = try_format(argument)?;
            let mut details = Details { place: String::new(), argument, value, rule: Vec::new() };
            for term in rule {
                details.add(term)?;
            }
            try_box(details)
        });
        Self { name: short(argument), details }
    }

    /// A refusal whose value and rule are plain text.
    #[cold]
    pub(crate) fn of_text(argument: &dyn Display, value: &dyn Display, rule: &dyn Display) -> Self {
        Self::new(argument, Term::text(value), &mut once(Term::text(rule)))
    }

    /// A refusal of a shape, or of strides.
    #[cold]
    pub(crate) fn of_extents(argument: &dyn Display, extents: &[i64], rule: &dyn Display) -> Self {
        Self::new(argument, Term::extents(extents), &mut once(Term::text(rule)))
    }

    /// The argument, or the part of it that is at fault: `axis`, `x.shape` or `labels[7]`.
    pub fn argument(&self) -> &str {
        self.details.as_ref().map_or(&self.name, |details| &details.argument)
    }

    /// What the argument was.
    pub fn value(&self) -> impl Display {
        self.terms(&Notation::RUST, |details| std::slice::from_ref(&details.value))
    }

    /// The rule that it breaks, in words that complete "it must".
    pub fn rule(&self) -> impl Display {
        self.terms(&Notation::RUST, |details| &details.rule)
    }

    fn terms(&self, notation: &Notation, select: fn(&Details) -> &[Term]) -> impl Display {
        let terms = self.details.as_deref().map_or(&[][..], select);
        fmt::from_fn(move |f| terms.iter().try_for_each(|term| notation.write(term, f)))
    }

    pub(super) fn write(&self, notation: &Notation, f: &mut Formatter) -> fmt::Result {
        let argument = fmt::from_fn(|f| notation.write_argument(self.argument(), f));
        let Some(details) = &self.details else {
            return write!(f, "{argument} is refused, and no memory is left to say why");
        };
        let value = fmt::from_fn(|f| notation.write(&details.value, f));
        let rule = self.terms(notation, |details| &details.rule);
        write!(f, "{}{argument} is {value}; it must {rule}", details.place)
    }

    /// Replaces each first name of a pair by the second, wherever it stands.
    pub(super) fn rename(&mut self, names: &[(&str, &str)]) {
        fn renamed<'a>(name: &'a str, names: &[(&'a str, &'a str)]) -> impl Display + use<'a> {
            let (own, rest) = split(name);
            let callers = names.iter().find(|pair| pair.0 == own).map_or(own, |pair| pair.1);
            fmt::from_fn(move |f| write!(f, "{callers}{rest}"))
        }
        let name = self.name;
        self.name = short(&renamed(&name, names));
        let Some(details) = &mut self.details else { return };
        let mentioned = details.rule.iter_mut().filter_map(|term| match term {
            Term::Argument(name) => Some(name),
            _ => None,
        });
        for name in mentioned.chain([&mut details.argument]) {
            let Some(new) = try_format(&renamed(name, names)) else { continue };
            *name = new;
        }
    }

    /// Puts `place` before the message.
    pub(super) fn locate(&mut self, place: &dyn Display) {
        if let Some(details) = &mut self.details
            && let Some(place) = try_format(&format_args!("{place}: {}", details.place))
        {
            details.place = place;
        }
    }

    /// Adds a remedy to the rule.
    pub(crate) fn advise(&mut self, remedy: &str) {
        if let Some(details) = &mut self.details {
            details.add(Term::text(format_args!(" ({remedy})")));
        }
    }
}

impl Details {
    fn add(&mut self, term: Option<Term>) -> Option<()> {
        self.rule.try_reserve(1).ok()?;
        term.map(|term| self.rule.push(term))
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(&Notation::RUST, f)
    }
}

impl fmt::Debug for Refusal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

/// As many pieces of `text` as fit.
fn short<const N: usize>(text: &dyn Display) -> ArrayString<N> {
    let mut name = ArrayString::new();
    let _ = write!(name, "{text}");
    name
}

/// An argument's own name, and the field or index after it.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(name.len()))
}
