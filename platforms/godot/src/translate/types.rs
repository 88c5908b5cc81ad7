//! The names of types, and values that are put together from their members.

use naga::proc::TypeResolution;
use naga::{ArraySize, Handle, Literal, Module, Scalar, ScalarKind, Type, TypeInner};

use super::{Text, call, refuse, undecorated};

pub struct Types<'a> {
    pub module: &'a Module,
}

/// A scalar, a vector or a matrix within a value.
pub struct Leaf<'a> {
    pub ty: &'a TypeInner,
    /// The members and indices that lead to it.
    pub path: String,
    /// In bytes.
    pub offset: u32,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module }
    }

    pub fn name(&self, handle: Handle<Type>) -> String {
        let ty = &self.module.types[handle];
        if !matches!(ty.inner, TypeInner::Struct { .. }) {
            return self.inner_name(&ty.inner);
        }
        let name = undecorated(&ty.name);
        let mut earlier = self.module.types.iter().take(handle.index());
        match earlier.any(|(_, other)| undecorated(&other.name) == name) {
            true => format!("{name}{}", handle.index()),
            false => name.to_owned(),
        }
    }

    pub fn resolved_name(&self, ty: &TypeResolution) -> String {
        match ty {
            TypeResolution::Handle(handle) => self.name(*handle),
            TypeResolution::Value(inner) => self.inner_name(inner),
        }
    }

    pub fn inner_name(&self, ty: &TypeInner) -> String {
        match *ty {
            TypeInner::Matrix { columns, rows, .. } => format!("mat{}", columns.max(rows) as u8),
            TypeInner::Pointer { base, .. } => format!("inout {}", self.name(base)),
            TypeInner::Array { base, size, .. } => format!("{}[{}]", self.name(base), length(size)),
            _ => vector_name(ty.scalar_kind().unwrap_or(ScalarKind::Float), width(ty)),
        }
    }

    /// All that have a size.
    pub fn structs(&self) -> String {
        let mut text = String::new();
        for (handle, ty) in self.module.types.iter() {
            if let TypeInner::Struct { members, .. } = &ty.inner
                && !ty.inner.is_dynamically_sized(&self.module.types)
            {
                text += &format!("struct {} {{\n", self.name(handle));
                for member in members {
                    text += &format!("{} {}_;\n", self.name(member.ty), undecorated(&member.name));
                }
                text += "};\n";
            }
        }
        text
    }

    /// A value of a type, from those of its leaves.
    pub fn assemble(&self, ty: Handle<Type>, leaf: &mut dyn FnMut(Leaf) -> Text) -> Text {
        self.assemble_at(ty, String::new(), 0, leaf)
    }

    fn assemble_at(
        &self,
        handle: Handle<Type>,
        path: String,
        offset: u32,
        leaf: &mut dyn FnMut(Leaf) -> Text,
    ) -> Text {
        let parts: Vec<_> = match &self.module.types[handle].inner {
            TypeInner::Struct { members, .. } => (members.iter())
                .map(|own| (own.ty, format!(".{}_", undecorated(&own.name)), own.offset))
                .collect(),
            &TypeInner::Array { base, size, stride } => (0..length(size))
                .map(|index| (base, format!("[{index}]"), index * stride))
                .collect(),
            ty => return leaf(Leaf { ty, path, offset }),
        };
        let parts = parts.into_iter().map(|(ty, step, within)| {
            self.assemble_at(ty, format!("{path}{step}"), offset + within, leaf)
        });
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        Ok(call(&self.name(handle), parts))
    }

    pub fn zero(&self, ty: Handle<Type>) -> Text {
        self.assemble(ty, &mut |leaf| {
            let zero = Literal::zero(leaf.ty.scalar().unwrap_or(Scalar::F32));
            let zero = zero.map_or_else(|| refuse(leaf.ty), literal)?;
            Ok(match leaf.ty {
                TypeInner::Scalar(_) => zero,
                ty => call(&self.inner_name(ty), [zero]),
            })
        })
    }

    /// A varying for each leaf of a struct, and the macros that write and read them all.
    pub fn varyings(&self, name: &str) -> Text {
        let mut types = self.module.types.iter();
        let (ty, _) = (types.find(|(_, ty)| undecorated(&ty.name) == name))
            .ok_or_else(|| format!("there is no struct {name}"))?;
        let (mut declarations, mut stores) = (String::new(), String::new());
        let value = self.assemble(ty, &mut |leaf| {
            let varying = format!("{}_{}", name.to_lowercase(), leaf.offset);
            let is_float = leaf.ty.scalar_kind() == Some(ScalarKind::Float);
            let flat = if is_float { "" } else { "flat " };
            declarations += &format!("varying {flat}{} {varying};\n", self.inner_name(leaf.ty));
            stores += &format!("{varying} = value{}; ", leaf.path);
            Ok(varying)
        })?;
        Ok(format!(
            "{declarations}#define SEND_{name}(value) {stores}\n#define RECEIVED_{name} {value}\n"
        ))
    }
}

fn length(size: ArraySize) -> u32 {
    match size {
        ArraySize::Constant(length) => length.get(),
        _ => 0,
    }
}

/// The components of a vector, and otherwise 1.
pub fn width(ty: &TypeInner) -> usize {
    match *ty {
        TypeInner::Vector { size, .. } => size as usize,
        _ => 1,
    }
}

pub fn vector_name(kind: ScalarKind, width: usize) -> String {
    let (scalar, prefix) = match kind {
        ScalarKind::Bool => ("bool", "b"),
        ScalarKind::Sint | ScalarKind::AbstractInt => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
        ScalarKind::Float | ScalarKind::AbstractFloat => ("float", ""),
    };
    match width {
        1 => scalar.to_owned(),
        _ => format!("{prefix}vec{width}"),
    }
}

pub fn literal(value: Literal) -> Text {
    Ok(match value {
        // Godot prints a number again, with 14 decimal places.
        Literal::F32(value) if value != 0.0 && !(1.0e-6..1.0e9).contains(&value.abs()) => {
            format!("uintBitsToFloat({}u)", value.to_bits())
        }
        Literal::F32(value) => format!("({value:.14})"),
        Literal::I32(value) => format!("({value})"),
        Literal::U32(value) => format!("{value}u"),
        Literal::Bool(value) => value.to_string(),
        _ => return refuse(value),
    })
}
