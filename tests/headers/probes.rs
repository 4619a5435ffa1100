//! A probe for each export with documented extents. `tests/hosts/table/probe.h` explains probes.

use crate::api::{Api, Function, Variable};
use crate::extents::{Access, Extents, Pointer, Role, Shape};
use crate::text::{NOTICE, list};

pub fn file(api: &Api) -> String {
    let probes = api.functions().filter_map(|it| Some(probe(api, it, it.extents.as_ref()?)));
    let includes = api.includes(|it| it.extents.is_some());
    format!("/* {NOTICE} */\n\n{includes}\n#include \"tensor.h\"\n{}", String::from_iter(probes))
}

/// A parameter's value is in a variable of its name with an underscore, as helpers are called
/// `size` and `count`.
fn probe(api: &Api, function: &Function, extents: &Extents) -> String {
    let Function { name, parameters, result, .. } = function;
    let mut setup = vec![];
    for Variable { name, .. } in parameters {
        // A large extent is enough for threads, and leaves room for the array's other ones.
        let length = match extents.rank(name) {
            0 => continue,
            1 => "extent(0, 400000)",
            2 => "extent(0, 40000)",
            3 => "factor(9)",
            _ => "factor(3)",
        };
        setup.push(format!("size_t {name}_ = {length};"));
    }
    if let Some(tensor) = extents.tensor() {
        let form = tensor.element.map(|it| format!("any_form_of({})", element_type(it)));
        setup.push(format!("Form form = {};", form.as_deref().unwrap_or("any_form()")));
    }
    let mut declare = |statement: String| {
        if !setup.contains(&statement) {
            setup.push(statement);
        }
    };
    for [rows, cols, stride] in extents.strides() {
        declare("bool gaps = choice(2);".to_owned());
        declare(format!("size_t {stride}_ = gaps ? padded({cols}_, {rows}_) : {cols}_;"));
    }
    let mut fraction = 0.0;
    let arguments = Vec::from_iter(parameters.iter().map(|parameter| {
        let Variable { name, kind, .. } = parameter;
        match extents.role(parameter) {
            Role::Pointer(pointer) => data(pointer),
            Role::Size if kind.name() == "usize" => format!("size({name:?}, {name}_)"),
            Role::Size => format!("count({name:?}, {name}_)"),
            Role::Axis => {
                declare("int axis = choice(2);".to_owned());
                "checked_axis(\"axis\", axis)".to_owned()
            }
            Role::Real => {
                // A factor of 1 often has a route of its own.
                declare("bool ones = choice(2);".to_owned());
                fraction += 0.125;
                match kind.pointee().map(|it| if it.name() == "f32" { "float" } else { "double" }) {
                    Some(real) => format!("ONE({name:?}, IN, {real}, ones ? 1 : {fraction})"),
                    None => format!("ones ? 1 : {fraction}"),
                }
            }
            Role::Flag => {
                declare(format!("int {name}_ = choice(2);"));
                format!("{name}_")
            }
            Role::Enum => {
                let members = Vec::from_iter(api.valid_members(kind.name()).map(|it| &*it.name));
                // Each of a few members is a variant. More would multiply the trials too much.
                let index = match members.len() {
                    count @ ..=4 => format!("choice({count})"),
                    count => format!("any({name:?}, {count})"),
                };
                declare(format!("int {name}_ = (int[]){{{}}}[{index}];", members.join(", ")));
                format!("known({name:?}, {name}_)")
            }
        }
    }));
    let head = match result.name() {
        "c_void" => "    VOID(",
        "LkStatus" => "    STATUS(",
        _ if result.is_float() => "    NUMBER(NAN, ",
        _ => "    NUMBER(0, ",
    };
    let setup = String::from_iter(setup.iter().map(|statement| format!("    {statement}\n")));
    format!("\nEXPORT({name}, HOT) {{\n{setup}{}}}\n", list(head, &arguments, ");"))
}

fn element_type(element: &str) -> &str {
    if element == "U8" { "BYTE" } else { element }
}

fn data(Pointer { name, access, shape, element, nullable }: &Pointer) -> String {
    let role = match access {
        Access::Reads => "IN",
        Access::Writes => "OUT",
        Access::Updates => "UPDATED",
    };
    let role = if *nullable { &format!("{role} | OPTIONAL") } else { role };
    let element = element.map_or("", element_type);
    match shape {
        Shape::Ignored => "nowhere()".to_owned(),
        Shape::Tensor => format!("tensor({name:?}, {role}, form)"),
        Shape::Dense(factors) if factors.is_empty() => {
            format!("array({name:?}, {role}, {element}, 1)")
        }
        Shape::Dense(factors) => {
            format!("array({name:?}, {role}, {element}, {}_)", factors.join("_ * "))
        }
        Shape::Strided(layout) => {
            format!("strided({name:?}, {role}, {element}, (Layout){{{}_, 1}})", layout.join("_, "))
        }
    }
}
