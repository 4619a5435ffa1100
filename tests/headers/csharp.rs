//! The declarations of `Lanekit.Native`.

use crate::api::{Api, Constant, Function, Header, Struct, Type, Variable};
use crate::extents::Access;
use crate::text::{NOTICE, list};
use crate::xml_doc::comment;

/// The enums that the .NET API shares: their names in C and in C#, and the prefix that their
/// members drop.
const SHARED_ENUMS: [(&str, &str, &str); 8] = [
    ("LkStatus", "LanekitStatus", "LK_"),
    ("LkActivation", "Activation", "LK_"),
    ("LkWeightLayout", "WeightLayout", "LK_"),
    ("LkWeightStorage", "WeightStorage", "LK_STORE_"),
    ("LkRotaryLayout", "RotaryLayout", "LK_ROTARY_"),
    ("LkFfmObjective", "FfmObjective", "LK_FFM_"),
    ("LkFfmMetric", "FfmMetric", "LK_FFM_"),
    ("LkWord2VecFormat", "Word2VecFormat", "LK_WORD2VEC_"),
];

/// How C# passes a pointer.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    AsInC,
    In,
    Out,
    Ref,
    String,
    StringOrNull,
}

/// What the signature does not tell, for exports without documented extents: which pointers are to
/// one value, and which may be NULL. A row has the start of functions' names, and parameters.
const PASSING: [(&str, &[&str], Passing); 11] = [
    ("CalculateIntermediateVariablesNative", &["response"], Passing::Out),
    ("lk_attention", &["mask"], Passing::AsInC),
    ("lk_ffm_data_read", &["examples"], Passing::Out),
    ("lk_ffm_", &["validation"], Passing::AsInC),
    ("lk_ffm_", &["validation_path"], Passing::StringOrNull),
    ("lk_rms_norm", &["weight"], Passing::AsInC),
    ("lk_word2vec_", &["found", "loss", "word"], Passing::Out),
    ("nts_DivDimBackward", &["da", "db"], Passing::AsInC),
    ("our_", &["N", "alpha", "incX", "incY"], Passing::In),
    ("w2v_", &["N", "alpha", "incX", "incY"], Passing::In),
    ("w2v_fast_sentence_", &["loss"], Passing::Ref),
];

/// The keywords of C# that C allows as names.
const KEYWORDS: &str = "abstract as base byte checked decimal delegate event fixed foreach \
    implicit in interface internal is lock null object out override params readonly ref sealed \
    string unchecked unsafe";

const CLASS: &str = r#"/// <summary>
/// Every export of the native library, under its C name and with no check of its own. The headers
/// in <c>include/lanekit/</c> begin with the rules that their functions share.
/// </summary>
/// <remarks>
/// A pointer to one value that may not be null is an <c>in</c>, <c>ref</c> or <c>out</c> parameter,
/// a C string that goes in is a <see cref="string"/>, and a <c>SimdBool</c> is a
/// <see cref="bool"/>. An <c>out</c> parameter is zero after a refusal. All else is as in C.
/// Options that come with their size stay pointers, so that only unsafe code can misstate it.
/// </remarks>
public static partial class NativeMethods
{
    /// <summary>
    /// The name under which the library is imported. It has the prefix of its file, because
    /// <c>lanekit.dll</c> would be this assembly wherever names ignore case.
    /// </summary>
    public const string LibraryName = "liblanekit";
}
"#;

/// The name and the text of each file.
pub fn files(api: &Api) -> Vec<(String, String)> {
    let mut files = vec![];
    let mut add = |name: &str, namespace: &str, items: Vec<String>| {
        if !items.is_empty() {
            let text = format!("// {NOTICE}\n\nnamespace {namespace};\n\n{}", items.join("\n"));
            files.push((format!("{name}.cs"), text));
        }
    };
    add("NativeMethods", "Lanekit.Native", vec![CLASS.to_owned()]);
    let mut shared = vec![];
    for header in &api.0 {
        let mut types = Vec::from_iter(header.structs.iter().map(|it| structure(api, it)));
        for alias in header.aliases.iter().filter(|it| is_enum(api, &it.name)) {
            let place = if shared_enum(&alias.name).is_some() { &mut shared } else { &mut types };
            place.push(enumeration(api, alias));
        }
        let name = pascal_case(header.name);
        add(&format!("Types.{name}"), "Lanekit.Native", types);
        add(&format!("NativeMethods.{name}"), "Lanekit.Native", Vec::from_iter(class(api, header)));
    }
    add("Enums", "Lanekit", shared);
    files
}

fn shared_enum(name: &str) -> Option<(&str, &str)> {
    SHARED_ENUMS.iter().find(|it| it.0 == name).map(|it| (it.1, it.2))
}

fn is_enum(api: &Api, name: &str) -> bool {
    name != "SimdBool" && api.is_enum(&Type::Named(name.to_owned()))
}

pub fn type_name(api: &Api, kind: &Type) -> String {
    let name = match kind {
        Type::Named(name) => name,
        Type::Pointer { to, .. } => return type_name(api, to) + "*",
        Type::Callback(types) => {
            let types = Vec::from_iter(types.iter().map(|it| type_name(api, it)));
            return format!("delegate* unmanaged<{}>", types.join(", "));
        }
        Type::Array { .. } => panic!("only a field can be an array: {kind:?}"),
    };
    let simple = match &**name {
        "c_void" => "void",
        "c_char" | "u8" => "byte",
        "i8" => "sbyte",
        "u16" => "ushort",
        "c_int" | "i32" => "int",
        "u32" => "uint",
        "i64" => "long",
        "c_ulonglong" | "u64" => "ulong",
        "usize" => "nuint",
        "f32" => "float",
        "f64" => "double",
        _ if is_enum(api, name) => shared_enum(name).map_or(&**name, |it| it.0),
        _ if api.fields(kind).is_some() => name,
        _ => match api.alias(kind) {
            Some(alias) => return type_name(api, &alias.kind),
            None => panic!("C# has no name for {name}"),
        },
    };
    simple.to_owned()
}

/// A word also starts after a digit, as in `Syn1Neg`.
fn pascal_case(name: &str) -> String {
    let words = name.split('_').flat_map(|it| it.split_inclusive(|c: char| c.is_ascii_digit()));
    let capitalised = words.map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase());
    let name = String::from_iter(capitalised);
    let irregular = ["BF16", "FastText", "IOFailed", "MlNet", "NiuTensor", "Q4_0", "Q8_0"];
    let spells_name = |it: &&str| it.replace('_', "").eq_ignore_ascii_case(&name);
    irregular.into_iter().find(spells_name).map_or(name, str::to_owned)
}

fn block(head: &str, members: impl IntoIterator<Item = String>) -> String {
    format!("{head}\n{{\n{}}}\n", Vec::from_iter(members).join("\n"))
}

fn enumeration(api: &Api, alias: &Variable) -> String {
    let Variable { name, kind, doc } = alias;
    assert_eq!(type_name(api, kind), "int", "{name}");
    let members = api.members(name).map(|Constant { name: member, value, doc, .. }| {
        let prefix = shared_enum(name).map(|it| it.1);
        let member = prefix.map_or(member.clone(), |it| pascal_case(&member[it.len()..]));
        format!("{}    {member} = {value},\n", comment("    ", doc))
    });
    let flags = if doc[0].starts_with("A set of flags") { "[Flags]\n" } else { "" };
    let own_name = shared_enum(name).map_or(&**name, |it| it.0);
    comment("", doc) + &block(&format!("{flags}public enum {own_name}"), members)
}

fn structure(api: &Api, Struct { name, fields, doc }: &Struct) -> String {
    if fields.is_empty() {
        return format!("{}public readonly struct {name};\n", comment("", doc));
    }
    // A fixed buffer cannot hold pointers, so an array of them gets a type of its own.
    let mut pointer_count = None;
    let members = fields.iter().map(|Variable { name: field, kind, doc }| {
        let doc = if doc.is_empty() { &vec![format!("`{field}` in C.")] } else { doc };
        let field = pascal_case(field);
        let declaration = match kind {
            Type::Array { of, len } if of.pointee().is_some() => {
                assert_eq!(*pointer_count.get_or_insert(len), len, "{name}.{field}");
                format!("{name}Pointers {field}")
            }
            Type::Array { of, len } => format!("fixed {} {field}[{len}]", type_name(api, of)),
            _ => format!("{} {field}", type_name(api, kind)),
        };
        format!("{}    public {declaration};\n", comment("    ", doc))
    });
    let mut text = comment("", doc) + &block(&format!("public unsafe struct {name}"), members);
    if let Some(len) = pointer_count {
        text +=
            &format!("\n/// <summary>An array of pointers in <see cref=\"{name}\"/>.</summary>\n");
        let head = format!("[InlineArray({len})]\npublic struct {name}Pointers");
        text += &block(&head, ["    private nint _first;\n".to_owned()]);
    }
    text
}

/// A header's part of `NativeMethods`: its functions, and the constants that belong to no enum.
fn class(api: &Api, header: &Header) -> Option<String> {
    let constants = header.constants.iter().filter(|it| !is_enum(api, it.kind.name()));
    let constants = constants.map(|Constant { name, kind, value, doc }| {
        // The header's macro is a double.
        let kind = if kind.is_float() { "double".to_owned() } else { type_name(api, kind) };
        format!("{}    public const {kind} {name} = {value};\n", comment("    ", doc))
    });
    let members =
        Vec::from_iter(constants.chain(header.functions.iter().map(|it| import(api, it))));
    (!members.is_empty())
        .then(|| block("public static unsafe partial class NativeMethods", members))
}

pub fn passing(api: &Api, function: &Function, parameter: &Variable) -> Passing {
    let Variable { name, kind, .. } = parameter;
    let Some(pointee) = kind.pointee() else { return Passing::AsInC };
    match function.extents.as_ref().and_then(|extents| extents.pointer(name)) {
        Some(pointer) if pointer.is_single() => match pointer.access {
            Access::Reads => Passing::In,
            Access::Writes => Passing::Out,
            Access::Updates => Passing::Ref,
        },
        Some(pointer) if pointee.name() == "LkTensor" && !pointer.nullable => Passing::In,
        Some(_) => Passing::AsInC,
        None => {
            let applies = |it: &&(&str, &[&str], _)| {
                function.name.starts_with(it.0) && it.1.contains(&name.as_str())
            };
            let listed = PASSING.iter().find(applies).map(|it| it.2);
            listed.unwrap_or_else(|| passing_by_type(api, pointee, kind.points_to_const()))
        }
    }
}

fn passing_by_type(api: &Api, pointee: &Type, constant: bool) -> Passing {
    let is_handle = |kind| api.fields(kind).is_some_and(<[_]>::is_empty);
    let is_struct = api.fields(pointee).is_some() && !is_handle(pointee);
    if constant && pointee.name() == "c_char" {
        Passing::String
    } else if constant && is_struct && !pointee.name().ends_with("Options") {
        Passing::In
    } else if !constant && pointee.pointee().is_some_and(is_handle) {
        Passing::Out
    } else {
        Passing::AsInC
    }
}

fn import(api: &Api, function: &Function) -> String {
    const AS_BOOL: &str = "MarshalAs(UnmanagedType.Bool)";
    let mut options = "";
    let parameters = Vec::from_iter(function.parameters.iter().map(|parameter| {
        let Variable { name, kind, .. } = parameter;
        let pointee = || type_name(api, kind.pointee().unwrap());
        let kind = match passing(api, function, parameter) {
            Passing::AsInC if kind.name() == "SimdBool" => format!("[{AS_BOOL}] bool"),
            Passing::AsInC => type_name(api, kind),
            Passing::In => format!("in {}", pointee()),
            Passing::Out => format!("out {}", pointee()),
            Passing::Ref => format!("ref {}", pointee()),
            Passing::String => "string".to_owned(),
            Passing::StringOrNull => "string?".to_owned(),
        };
        if kind.starts_with("string") {
            options = ", StringMarshalling = StringMarshalling.Utf8";
        }
        let escape = if KEYWORDS.split(' ').any(|keyword| keyword == name) { "@" } else { "" };
        format!("{kind} {escape}{name}")
    }));
    let mut text = comment("    ", &function.doc);
    text += &format!("    [LibraryImport(LibraryName{options})]\n");
    let mut result = type_name(api, &function.result);
    if function.result.name() == "SimdBool" {
        text += &format!("    [return: {AS_BOOL}]\n");
        result = "bool".to_owned();
    }
    text + &list(
        &format!("    public static partial {result} {}(", function.name),
        &parameters,
        ");",
    )
}
