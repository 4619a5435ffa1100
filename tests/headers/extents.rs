//! Reads the lines in which an export's `# Safety` section describes its pointers, such as
//! "- Reads `a`, `b`: `size` floats." CONTRIBUTING.md has the whole form.

use crate::api::{Type, Variable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Reads,
    Writes,
    Updates,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Ignored,
    /// The product of these parameters, and so one element if there are none.
    Dense(Vec<String>),
    /// The parameters that give the rows, the columns and the distance between rows.
    Strided([String; 3]),
    Tensor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub name: String,
    pub access: Access,
    pub shape: Shape,
    /// One of [`ELEMENTS`]' types, or `None` for a tensor of any floating-point type.
    pub element: Option<&'static str>,
    pub nullable: bool,
}

impl Pointer {
    /// Whether this is how one value is passed or returned.
    pub fn is_single(&self) -> bool {
        self.shape == Shape::Dense(vec![]) && !self.nullable
    }

    /// The parameters whose product is the number of elements.
    pub fn factors(&self) -> &[String] {
        match &self.shape {
            Shape::Dense(factors) => factors,
            Shape::Strided(names) => &names[..2],
            Shape::Ignored | Shape::Tensor => &[],
        }
    }
}

/// The word for an element, its type in the tests, and the Rust types that may hold it.
const ELEMENTS: [(&str, &str, &[&str]); 5] = [
    ("float", "F32", &["f32"]),
    ("double", "F64", &["f64"]),
    ("float16", "F16", &["u16"]),
    ("bfloat16", "BF16", &["u16"]),
    ("byte", "U8", &["u8", "i8"]),
];

/// A description of every pointer of an export.
#[derive(Debug)]
pub struct Extents(pub Vec<Pointer>);

/// What the tests pass for a parameter.
pub enum Role<'a> {
    Pointer(&'a Pointer),
    /// A length of an array, or the distance between its rows.
    Size,
    /// An axis of the tensors.
    Axis,
    /// A float, by value or through a pointer.
    Real,
    /// Any other integer, which gets 0 and 1.
    Flag,
    Enum,
}

impl Extents {
    pub fn pointer(&self, name: &str) -> Option<&Pointer> {
        self.0.iter().find(|pointer| pointer.name == name)
    }

    pub fn tensor(&self) -> Option<&Pointer> {
        self.0.iter().find(|pointer| pointer.shape == Shape::Tensor)
    }

    /// The rows, columns and stride of each strided array.
    pub fn strides(&self) -> impl Iterator<Item = &[String; 3]> {
        self.0
            .iter()
            .filter_map(|it| if let Shape::Strided(it) = &it.shape { Some(it) } else { None })
    }

    /// The most factors in an array's length that has this one among them, or 0 if none has.
    pub fn rank(&self, name: &String) -> usize {
        let products = self.0.iter().map(Pointer::factors).filter(|it| it.contains(name));
        products.map(<[_]>::len).max().unwrap_or(0)
    }

    pub fn role(&self, Variable { name, kind, .. }: &Variable) -> Role<'_> {
        match self.pointer(name) {
            Some(it) if it.is_single() && it.access == Access::Reads => match kind.pointee() {
                Some(pointee) if pointee.is_float() => Role::Real,
                _ => Role::Pointer(it),
            },
            Some(it) => Role::Pointer(it),
            None if self.rank(name) > 0 || self.strides().any(|it| it[2] == *name) => Role::Size,
            None if name == "axis" && self.tensor().is_some() => Role::Axis,
            None if kind.is_float() => Role::Real,
            None if kind.is_integer() => Role::Flag,
            None => Role::Enum,
        }
    }
}

/// `None` if the documentation has no such line. If it has one, every pointer needs one.
pub fn parse(doc: &[String], parameters: &[Variable]) -> Result<Option<Extents>, String> {
    let mut pointers = vec![];
    for line in doc.iter().skip_while(|&line| line != "# Safety") {
        let Some((verb, rest)) = line.strip_prefix("- ").and_then(|it| it.split_once(' ')) else {
            continue;
        };
        let access = match verb {
            "Reads" | "Ignores" => Access::Reads,
            "Writes" => Access::Writes,
            "Updates" => Access::Updates,
            _ => continue,
        };
        let described = sentence(access, rest, verb == "Ignores");
        pointers.extend(described.ok_or_else(|| format!("{line:?} is malformed"))?);
    }
    if pointers.is_empty() {
        return Ok(None);
    }
    pointers.iter().try_for_each(|pointer| check(pointer, parameters))?;
    for Variable { name, .. } in parameters.iter().filter(|it| it.kind.pointee().is_some()) {
        let lines = pointers.iter().filter(|pointer| pointer.name == *name).count();
        if lines != 1 {
            return Err(format!("`{name}` is described {lines} times"));
        }
    }
    Ok(Some(Extents(pointers)))
}

/// What follows the verb.
fn sentence(access: Access, text: &str, ignored: bool) -> Option<Vec<Pointer>> {
    let text = text.strip_suffix('.')?;
    let (text, nullable) = text.strip_suffix(", or NULL").map_or((text, false), |it| (it, true));
    let (subjects, (shape, element)) = match text.split_once(": ") {
        None if ignored => (text, (Shape::Ignored, None)),
        Some((subjects, extent)) if !ignored => (subjects, shape_and_element(extent)?),
        _ => return None,
    };
    let pointer = |name| Pointer { name, access, shape: shape.clone(), element, nullable };
    Some(names(subjects, ", ")?.into_iter().map(pointer).collect())
}

fn shape_and_element(text: &str) -> Option<(Shape, Option<&'static str>)> {
    let singular = |word: &str| ELEMENTS.iter().find(|it| it.0 == word).map(|it| it.1);
    let plural = |word: &str| singular(word.strip_suffix('s')?);
    if let Some(rest) = text.strip_prefix("a tensor").or(text.strip_prefix("tensors")) {
        let element =
            if rest.is_empty() { None } else { Some(plural(rest.strip_prefix(" of ")?)?) };
        return Some((Shape::Tensor, element));
    }
    if let Some(word) = text.strip_prefix("one ") {
        return Some((Shape::Dense(vec![]), Some(singular(word)?)));
    }
    let (array, stride) =
        text.split_once(", in rows ").map_or((text, None), |it| (it.0, Some(it.1)));
    let (product, word) = array.rsplit_once(' ')?;
    let factors = names(product, " x ")?;
    let shape = match stride {
        None => Shape::Dense(factors),
        Some(stride) => {
            let stride = names(stride.strip_suffix(" apart")?, ", ")?;
            Shape::Strided([factors, stride].concat().try_into().ok()?)
        }
    };
    Some((shape, Some(plural(word)?)))
}

/// A list of names in backticks.
fn names(text: &str, separator: &str) -> Option<Vec<String>> {
    let bare = |name: &str| Some(name.strip_prefix('`')?.strip_suffix('`')?.to_owned());
    text.split(separator).map(bare).collect()
}

/// A description must agree with the signature.
fn check(pointer: &Pointer, parameters: &[Variable]) -> Result<(), String> {
    let kind = |name: &str| parameters.iter().find(|it| it.name == name).map(|it| &it.kind);
    let name = &pointer.name;
    let own = kind(name).filter(|it| it.pointee().is_some());
    let own = own.ok_or_else(|| format!("`{name}` is no pointer of this function"))?;
    let pointee = own.pointee().map_or("", Type::name);
    let (fits, sizes) = match &pointer.shape {
        Shape::Ignored => (true, &[][..]),
        Shape::Tensor => (pointee == "LkTensor", &[][..]),
        Shape::Dense(sizes) => (holds(own, pointer), &sizes[..]),
        Shape::Strided(sizes) => (holds(own, pointer), &sizes[..]),
    };
    if !fits {
        return Err(format!("the type of `{name}` does not fit its description"));
    }
    let is_size =
        |name| kind(name).is_some_and(|it| ["usize", "c_int", "i32"].contains(&it.name()));
    match sizes.iter().find(|size| !is_size(size)) {
        Some(size) => Err(format!("`{size}` is no `size_t` or `int` of this function")),
        None => Ok(()),
    }
}

/// Whether an array of this type has the stated elements, and is `const` just if it is only read.
fn holds(kind: &Type, pointer: &Pointer) -> bool {
    let pointee = kind.pointee().map_or("", Type::name);
    let typed = ELEMENTS.iter().any(|it| Some(it.1) == pointer.element && it.2.contains(&pointee));
    typed && kind.points_to_const() == (pointer.access == Access::Reads)
}

#[test]
fn a_description_that_does_not_fit_the_signature_is_refused() {
    let named = |name: &str| Type::Named(name.into());
    let floats = |constant| Type::Pointer { to: Box::new(named("f32")), constant };
    let parameters = [("x", floats(true)), ("n", named("usize")), ("y", floats(false))]
        .map(|(name, kind)| Variable { name: name.into(), kind, doc: vec![] });
    let read = |line: &str| {
        parse(&["# Safety", "- Reads `x`: `n` floats.", line].map(str::to_owned), &parameters)
    };
    assert!(read("- Writes `y`: one float.").unwrap().unwrap().pointer("y").unwrap().is_single());
    for (line, problem) in [
        ("`y` has `n` floats.", "`y` is described 0 times"),
        ("- Ignores `x`, `y`.", "`x` is described 2 times"),
        ("- Writes `y`: `n` + 1 floats.", "is malformed"),
        ("- Writes `y`: `n` floats, in rows `n` apart.", "is malformed"),
        ("- Writes `z`: `n` floats.", "`z` is no pointer"),
        ("- Writes `y`: `m` floats.", "`m` is no `size_t`"),
        ("- Writes `y`: `n` doubles.", "does not fit"),
        ("- Reads `y`: `n` floats.", "does not fit"),
        ("- Writes `y`: a tensor.", "does not fit"),
    ] {
        let found = read(line).unwrap_err();
        assert!(found.contains(problem), "{line}: {found}");
    }
}
