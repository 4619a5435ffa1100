//! A call from Rust for each export with documented extents. `tests/common/seeded/` explains them.

use crate::api::{Api, Function, Variable};
use crate::extents::{Extents, Pointer, Role, Shape};
use crate::text::{NOTICE, list};

pub fn file(api: &Api) -> String {
    let mut entries = String::new();
    for header in &api.0 {
        for function in &header.functions {
            entries.extend(function.extents.iter().map(|it| entry(api, header.name, function, it)));
        }
    }
    format!("// {NOTICE}\n\n&[\n{entries}]\n")
}

fn entry(api: &Api, module: &str, function: &Function, extents: &Extents) -> String {
    let Function { name, parameters, result, .. } = function;
    let mut body = String::new();
    for Variable { name, .. } in parameters.iter().filter(|it| extents.rank(&it.name) > 0) {
        body += &format!("        call.add_extent({name:?});\n");
    }
    for [_, cols, stride] in extents.strides() {
        body += &format!("        call.add_stride({stride:?}, {cols:?});\n");
    }
    let arguments = Vec::from_iter(parameters.iter().map(|parameter| {
        let Variable { name, kind, .. } = parameter;
        match extents.role(parameter) {
            Role::Pointer(pointer) => data(pointer),
            Role::Size => format!("call.size({name:?}) as _"),
            Role::Axis | Role::Flag => format!("call.choose({name:?}, &[1, 0]) as _"),
            Role::Real if kind.is_float() => format!("call.real({name:?}) as _"),
            Role::Real => format!("&(call.real({name:?}) as _)"),
            Role::Enum => {
                let members = api.valid_members(kind.name());
                let values = Vec::from_iter(members.map(|it| &*it.value)).join(", ");
                format!("{}(call.choose({name:?}, &[{values}]))", path(api, kind.name()))
            }
        }
    }));
    let (before, after) = match result.name() {
        "c_void" | "LkStatus" => ("", ""),
        _ if result.is_float() => ("let result = ", "        call.returned_real(result as _);\n"),
        _ => ("let result = ", "        call.returned_integer(result as _);\n"),
    };
    body += &list(&format!("        {before}ffi::{module}::{name}("), &arguments, ");");
    format!("    export({module:?}, {name:?}, |call| unsafe {{\n{body}{after}    }}),\n")
}

/// The path of an enum.
fn path(api: &Api, name: &str) -> String {
    let header = api.0.iter().find(|header| header.aliases.iter().any(|it| it.name == name));
    format!("ffi::{}::{name}", header.unwrap().name)
}

fn data(Pointer { name, access, shape, element, .. }: &Pointer) -> String {
    let array = |factors: &[String]| {
        format!("call.array({name:?}, {access:?}, {}, &{factors:?})", element.unwrap())
    };
    match shape {
        Shape::Ignored => "std::ptr::null_mut()".to_owned(),
        Shape::Dense(factors) => array(factors),
        Shape::Strided([rows, _, stride]) => array(&[rows.clone(), stride.clone()]),
        Shape::Tensor => {
            let element = element.map_or("None".to_owned(), |it| format!("Some({it})"));
            format!("call.tensor({name:?}, {access:?}, {element})")
        }
    }
}
