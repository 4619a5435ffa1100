//! What a header declares, in a simpler form than cbindgen's.

use cbindgen::ir::{self, ItemContainer, Literal};

use crate::extents::{self, Extents};

/// The lines of a doc comment, in Markdown.
pub type Doc = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// By its name in Rust, such as `f32`, `c_int` or `LkTensor`. Nothing is `c_void`.
    Named(String),
    Pointer {
        to: Box<Type>,
        constant: bool,
    },
    Array {
        of: Box<Type>,
        len: String,
    },
    /// The types of the parameters, and last that of the result.
    Callback(Vec<Type>),
}

impl Type {
    /// The name, or an empty one for a compound type.
    pub fn name(&self) -> &str {
        if let Self::Named(name) = self { name } else { "" }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Self::Pointer { to, .. } = self { Some(to) } else { None }
    }

    pub fn points_to_const(&self) -> bool {
        matches!(self, Self::Pointer { constant: true, .. })
    }

    pub fn is_float(&self) -> bool {
        matches!(self.name(), "f32" | "f64")
    }

    pub fn is_integer(&self) -> bool {
        let sized = ["i8", "u8", "u16", "i32", "u32", "i64", "u64"];
        sized.contains(&self.name()) || ["usize", "c_int", "c_ulonglong"].contains(&self.name())
    }
}

/// A parameter, a field or a type alias.
pub struct Variable {
    pub name: String,
    pub kind: Type,
    pub doc: Doc,
}

pub struct Function {
    pub name: String,
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub doc: Doc,
    /// What its documentation says of its pointers, if that has the regular form.
    pub extents: Option<Extents>,
}

pub struct Constant {
    pub name: String,
    pub kind: Type,
    pub value: String,
    pub doc: Doc,
}

/// An opaque one has no fields.
pub struct Struct {
    pub name: String,
    pub fields: Vec<Variable>,
    pub doc: Doc,
}

#[derive(Default)]
pub struct Header {
    pub name: &'static str,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub structs: Vec<Struct>,
    /// Names for callbacks, and for the integers that serve as enums.
    pub aliases: Vec<Variable>,
}

impl Header {
    pub fn new(name: &'static str, bindings: &cbindgen::Bindings) -> Self {
        let mut header = Self { name, ..Self::default() };
        header.functions.extend(bindings.functions.iter().map(function));
        // cbindgen also lists the module's own constants, which it leaves out of the header.
        let is_public = |name: &str| name.starts_with("LK_") || name.starts_with("Simd");
        let constants = bindings.constants.iter().filter(|it| is_public(&it.export_name));
        header.constants.extend(constants.map(|constant| Constant {
            name: constant.export_name.clone(),
            kind: kind(&constant.ty),
            value: value(&constant.value),
            doc: doc(&constant.documentation),
        }));
        bindings.items.iter().for_each(|item| header.add(item));
        header
    }

    fn add(&mut self, item: &ItemContainer) {
        match item {
            ItemContainer::Typedef(it) => {
                self.aliases.push(variable(&it.export_name, &it.aliased, &it.documentation));
            }
            ItemContainer::Struct(it) if it.is_transparent => {
                self.aliases.push(variable(&it.export_name, &it.fields[0].ty, &it.documentation));
            }
            ItemContainer::Struct(it) => self.structs.push(Struct {
                name: it.export_name.clone(),
                fields: Vec::from_iter(
                    it.fields.iter().map(|it| variable(&it.name, &it.ty, &it.documentation)),
                ),
                doc: doc(&it.documentation),
            }),
            ItemContainer::OpaqueItem(it) => self.structs.push(Struct {
                name: it.export_name.clone(),
                fields: vec![],
                doc: doc(&it.documentation),
            }),
            other => panic!("only structs and type aliases can be generated: {other:?}"),
        }
    }
}

/// All headers.
pub struct Api(pub Vec<Header>);

impl Api {
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.0.iter().flat_map(|header| &header.functions)
    }

    pub fn alias(&self, kind: &Type) -> Option<&Variable> {
        self.0.iter().flat_map(|header| &header.aliases).find(|it| it.name == kind.name())
    }

    pub fn fields(&self, kind: &Type) -> Option<&[Variable]> {
        let mut structs = self.0.iter().flat_map(|header| &header.structs);
        structs.find(|it| it.name == kind.name()).map(|it| &it.fields[..])
    }

    pub fn is_enum(&self, kind: &Type) -> bool {
        self.alias(kind).is_some_and(|alias| alias.kind.is_integer())
    }

    /// The constants of an enum.
    pub fn members(&self, name: &str) -> impl Iterator<Item = &Constant> {
        let constants = self.0.iter().flat_map(|header| &header.constants);
        constants.filter(move |it| it.kind.name() == name)
    }

    /// The constants that a function takes for an enum. A negative one means "unknown".
    pub fn valid_members(&self, name: &str) -> impl Iterator<Item = &Constant> {
        self.members(name).filter(|it| !it.value.starts_with('-'))
    }

    /// An include line for each header that has one of the functions.
    pub fn includes(&self, wanted: impl Fn(&Function) -> bool) -> String {
        let headers = self.0.iter().filter(|header| header.functions.iter().any(&wanted));
        headers.map(|header| format!("#include <lanekit/{}.h>\n", header.name)).collect()
    }
}

fn function(function: &ir::Function) -> Function {
    let parameters = function.args.iter().map(|argument| Variable {
        name: argument.name.clone().unwrap(),
        kind: kind(&argument.ty),
        doc: vec![],
    });
    let (name, doc) = (function.path.name().to_owned(), doc(&function.documentation));
    let parameters = Vec::from_iter(parameters);
    let extents = extents::parse(&doc, &parameters)
        .unwrap_or_else(|problem| panic!("{name}: {problem}. CONTRIBUTING.md has the form."));
    Function { name, parameters, result: kind(&function.ret), doc, extents }
}

fn variable(name: &str, ty: &ir::Type, documentation: &ir::Documentation) -> Variable {
    Variable { name: name.to_owned(), kind: kind(ty), doc: doc(documentation) }
}

fn doc(documentation: &ir::Documentation) -> Doc {
    let lines = documentation.doc_comment.iter();
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line).to_owned()).collect()
}

fn kind(ty: &ir::Type) -> Type {
    match ty {
        ir::Type::Primitive(primitive) => Type::Named(primitive.to_repr_rust().to_owned()),
        ir::Type::Path(path) => Type::Named(path.name().to_owned()),
        ir::Type::Ptr { ty, is_const, .. } => {
            Type::Pointer { to: Box::new(kind(ty)), constant: *is_const }
        }
        ir::Type::Array(ty, len) => {
            Type::Array { of: Box::new(kind(ty)), len: len.as_str().to_owned() }
        }
        ir::Type::FuncPtr { ret, args, .. } => {
            Type::Callback(args.iter().map(|(_, ty)| ty).chain([&**ret]).map(kind).collect())
        }
    }
}

fn value(literal: &Literal) -> String {
    match literal {
        Literal::Expr(number) => number.clone(),
        Literal::PostfixUnaryOp { op, value: operand } => format!("{op}{}", value(operand)),
        // The one field of an enum's transparent struct.
        Literal::Struct { fields, .. } => value(&fields.values().next().unwrap().value),
        other => panic!("a constant must be a plain number: {other:?}"),
    }
}
