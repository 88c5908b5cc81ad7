//! Writes a naga module in Godot's shading language, which is also GLSL.
//!
//! naga's own GLSL back end cannot serve, since Godot lacks much of what that writes:
//!
//! | Godot has no | So |
//! |---|---|
//! | Uniform structs | A uniform is read from an array of `uvec4` |
//! | Storage buffers | One is read through `uint NAME_word(uint index)`, and written through `set_NAME_word` |
//! | Global variables | A private one belongs to a function of the top module, and is handed down |
//! | Matrices that are not square | They are padded with zeros |
//! | `dot` and `select` of integers, or `&` of boolean vectors | They go by components |
//! | Structs among varyings | Each member is one |
//!
//! The caller declares the bindings under their own names. Structs and the top module's functions keep
//! their names too, and members get a `_` after theirs. It covers what Trodden's shaders use, and
//! refuses the rest.

mod buffers;
mod expressions;
mod functions;
mod operators;
mod types;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use self::functions::Writer;
use self::types::Types;

/// The error says what cannot be written.
type Text = Result<String, String>;

/// The structs and the functions of a module, with its entry points as plain functions.
///
/// Each struct named in `varyings` also gets the macros `SEND_Name(value)` and `RECEIVED_Name`.
pub fn translate(module: &Module, varyings: &[&str]) -> Text {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|error| format!("{error:?}"))?;
    let types = Types::new(module);
    let mut text = types.structs();
    for name in varyings {
        text += &types.varyings(name)?;
    }
    for (_, global) in module.global_variables.iter() {
        if global.space == AddressSpace::WorkGroup {
            let (ty, name) = (types.name(global.ty), undecorated(&global.name));
            text += &format!("shared {ty} {name};\n");
        }
    }
    let functions = module.functions.iter();
    let functions = functions.map(|(handle, own)| (own, &info[handle], handle.index()));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, own)| (&own.function, info.get_entry_point(index), index));
    for (function, own_info, index) in functions.chain(entries) {
        text += &Writer::new(&types, &info, function, own_info).write(index)?;
    }
    Ok(text)
}

/// What `naga_oil` puts between an item's name and that of its module.
const DECORATION: &str = "X_naga_oil_mod_X";

fn undecorated(name: &Option<String>) -> &str {
    let name = name.as_deref().unwrap_or("unnamed");
    name.split_once(DECORATION).map_or(name, |(own, _)| own)
}

fn call(name: &str, arguments: impl IntoIterator<Item = String>) -> String {
    format!("{name}({})", Vec::from_iter(arguments).join(", "))
}

fn refuse(what: impl std::fmt::Debug) -> Text {
    Err(format!("Godot's shaders cannot have {what:?}"))
}
