//! The calls by which the harnesses replay a case. Each argument is the case's field of the
//! parameter's name, and a number that the export returns goes to the field `return`.

use crate::api::{Api, Function, Type, Variable};
use crate::csharp::{Passing, passing, type_name};
use crate::text::{NOTICE, list};

/// How the names start of the exports whose recorded cases are more than one call's arguments.
const BY_HAND: [&str; 3] = ["bisect_left", "random_int32", "w2v_fast_sentence_"];

fn is_number(kind: &Type) -> bool {
    kind.is_float() || kind.is_integer()
}

fn is_tensor(kind: &Type) -> bool {
    kind.pointee().is_some_and(|pointee| pointee.name() == "LkTensor")
}

/// Whether the export takes arrays or tensors, and otherwise only scalars.
fn is_plain(api: &Api, function: &Function) -> bool {
    let has_data = |kind: &Type| is_tensor(kind) || kind.pointee().is_some_and(is_number);
    let is_scalar = |kind: &Type| is_number(kind) || api.is_enum(kind);
    let mut kinds = function.parameters.iter().map(|parameter| &parameter.kind);
    kinds.clone().any(has_data)
        && kinds.all(|kind| has_data(kind) || is_scalar(kind))
        && (is_number(&function.result) || ["c_void", "LkStatus"].contains(&function.result.name()))
        && !BY_HAND.iter().any(|start| function.name.starts_with(start))
}

fn c_argument(api: &Api, function: &Function, parameter: &Variable) -> String {
    let Variable { name, kind, .. } = parameter;
    let scalar = |kind: &Type| match kind.is_float() {
        true => format!("real(c, {name:?})"),
        false => format!("integer(c, {name:?})"),
    };
    match kind.pointee() {
        None => scalar(kind),
        Some(_) if is_tensor(kind) => format!("tensor(c, {name:?})"),
        // `int`, `float` and `double` have those names in both languages.
        Some(pointee) if passing(api, function, parameter) == Passing::In => {
            format!("PLACE({}, {})", type_name(api, pointee), scalar(pointee))
        }
        Some(_) => format!("array(c, {name:?})"),
    }
}

pub fn in_c(api: &Api) -> String {
    let (mut definitions, mut replays) = (String::new(), String::new());
    for function in api.functions().filter(|it| is_plain(api, it)) {
        let Function { name, parameters, result, .. } = function;
        let (before, after) = match result.name() {
            "c_void" => ("", ");"),
            "LkStatus" => ("CHECK(", ") == LK_OK);"),
            _ if result.is_float() => ("set_real(c, \"return\", ", "));"),
            _ => ("set_integer(c, \"return\", ", "));"),
        };
        let arguments = Vec::from_iter(parameters.iter().map(|it| c_argument(api, function, it)));
        let call = list(&format!("    {before}CALL({name})("), &arguments, after);
        definitions += &format!("static void call_{name}(const Case *c) {{\n{call}}}\n\n");
        replays += &format!("    REPLAY({name});\n");
    }
    format!(
        "/* {NOTICE} */\n\n{}\n#include \"harness.h\"\n\n{definitions}\
         #define REPLAY(f) replay(#f, call_##f)\n\nvoid test_generated(void) {{\n{replays}}}\n",
        api.includes(|it| is_plain(api, it))
    )
}

fn csharp_argument(api: &Api, function: &Function, parameter: &Variable) -> String {
    let Variable { name, kind, .. } = parameter;
    let scalar = |kind: &Type| match kind.name() {
        "SimdBool" => format!("c.Flag({name:?})"),
        _ if kind.is_float() => format!("({})c.Double({name:?})", type_name(api, kind)),
        _ => format!("({})c.Long({name:?})", type_name(api, kind)),
    };
    let Some(pointee) = kind.pointee() else { return scalar(kind) };
    let array = format!("c.Array<{}>({name:?})", type_name(api, pointee));
    match passing(api, function, parameter) {
        Passing::In if is_tensor(kind) => format!("Tensor.Of(c, {name:?})"),
        _ if is_tensor(kind) => format!("Place(Tensor.Of(c, {name:?}))"),
        Passing::In => scalar(pointee),
        Passing::Out => format!("out *{array}"),
        Passing::Ref => format!("ref *{array}"),
        _ => array,
    }
}

pub fn in_csharp(api: &Api) -> String {
    let mut replays = String::new();
    for function in api.functions().filter(|it| is_plain(api, it)) {
        let Function { name, parameters, result, .. } = function;
        let (before, after) = match result.name() {
            "c_void" => ("", "));"),
            "LkStatus" => ("Check(", ") == Ok));"),
            _ if result.is_float() => ("c.SetReal(\"return\", ", ")));"),
            _ => ("c.SetInteger(\"return\", (long)", ")));"),
        };
        let arguments = parameters.iter().map(|it| csharp_argument(api, function, it));
        replays += &format!("        Replay(nameof({name}), c =>\n");
        let head = format!("            {before}Call({name})(");
        replays += &list(&head, &Vec::from_iter(arguments), after);
    }
    format!(
        "// {NOTICE}\n\nnamespace Lanekit.Harness.Families;\n\n\
         static unsafe class Generated\n{{\n    \
         public static void Test()\n    {{\n{replays}    }}\n}}\n"
    )
}
