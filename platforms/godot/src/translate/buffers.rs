//! Reads and writes uniforms and storage buffers by their offsets.

use naga::{AddressSpace, GlobalVariable, Handle, ScalarKind, Type, TypeInner};

use super::expressions::component;
use super::types::{Leaf, Types, vector_name, width};
use super::{Text, call, refuse, undecorated};

/// What a pointer into a buffer points to.
#[derive(Clone)]
pub struct Place<'a> {
    buffer: &'a GlobalVariable,
    ty: Handle<Type>,
    /// In bytes: the part that is known, and each index that is not with its stride.
    offset: u32,
    indices: Vec<(String, u32)>,
    /// Of a vector, which is read whole.
    component: Option<String>,
}

impl<'a> Place<'a> {
    pub fn of(buffer: &'a GlobalVariable) -> Self {
        Self {
            buffer,
            ty: buffer.ty,
            offset: 0,
            indices: Vec::new(),
            component: None,
        }
    }

    pub fn member(mut self, types: &Types, index: u32) -> Self {
        let TypeInner::Struct { members, .. } = &types.module.types[self.ty].inner else {
            return self.element(types, format!("{index}u"));
        };
        let member = &members[index as usize];
        (self.ty, self.offset) = (member.ty, self.offset + member.offset);
        self
    }

    pub fn element(mut self, types: &Types, index: String) -> Self {
        match types.module.types[self.ty].inner {
            TypeInner::Array { base, stride, .. } => {
                self.ty = base;
                self.indices.push((index, stride));
            }
            _ => self.component = Some(index),
        }
        self
    }

    pub fn load(&self, types: &Types) -> Text {
        let value = types.assemble(self.ty, &mut |leaf| self.load_leaf(&leaf))?;
        Ok(
            match (&self.component, &types.module.types[self.ty].inner) {
                (Some(index), &TypeInner::Vector { size, .. }) => component(&value, size, index),
                _ => value,
            },
        )
    }

    fn load_leaf(&self, leaf: &Leaf) -> Text {
        let (name, count) = (undecorated(&self.buffer.name), width(leaf.ty));
        let words = if self.buffer.space == AddressSpace::Uniform {
            // WGSL's layout keeps a vector within 16 bytes, and makes strides multiples of that.
            let first = (self.offset + leaf.offset) as usize % 16 / 4;
            let components = &"xyzw"[first..first + count];
            format!("{name}[{}].{components}", self.index(leaf.offset, 16))
        } else {
            let word = |i| format!("{name}_word({})", self.index(leaf.offset + 4 * i, 4));
            let words = (0..count as u32).map(word);
            call(&vector_name(ScalarKind::Uint, count), words)
        };
        match (leaf.ty, leaf.ty.scalar_kind()) {
            (TypeInner::Matrix { .. }, _) | (_, None) => refuse((leaf.ty, "in a buffer")),
            (_, Some(ScalarKind::Float)) => Ok(call("uintBitsToFloat", [words])),
            (_, Some(kind)) => Ok(call(&vector_name(kind, count), [words])),
        }
    }

    /// Of a `u32`.
    pub fn store(&self, value: String) -> String {
        let setter = format!("set_{}_word", undecorated(&self.buffer.name));
        call(&setter, [self.index(0, 4), value])
    }

    /// In units of so many bytes.
    fn index(&self, offset: u32, unit: u32) -> String {
        let term =
            |(index, stride): &(String, u32)| format!("uint({index}) * {}u + ", stride / unit);
        let terms: String = self.indices.iter().map(term).collect();
        format!("{terms}{}u", (self.offset + offset) / unit)
    }
}
