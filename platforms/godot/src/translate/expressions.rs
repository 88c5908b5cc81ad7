//! Expressions, but for operators.

use naga::{
    AddressSpace, DerivativeAxis, Expression, Handle, ImageQuery, SampleLevel, TypeInner,
    VectorSize,
};

use super::buffers::Place;
use super::functions::Writer;
use super::types::{literal, vector_name};
use super::{Text, call, refuse, undecorated};

impl<'a> Writer<'a> {
    pub fn ty(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.types.module.types)
    }

    /// Evaluates an expression where naga does, unless that can wait for its one use.
    pub fn emit(&mut self, handle: Handle<Expression>) -> Result<(), String> {
        if self.ty(handle).pointer_space().is_some() || self.info[handle].ref_count == 0 {
            return Ok(());
        }
        let text = self.text(handle)?;
        let depends_on_place = matches!(
            self.function.expressions[handle],
            Expression::Load { .. }
                | Expression::Derivative { .. }
                | Expression::ImageSample { .. }
        );
        let is_array = matches!(self.ty(handle), TypeInner::Array { .. });
        match depends_on_place || is_array || self.info[handle].ref_count > 1 {
            true => _ = self.temporary(handle, text),
            false => _ = self.values.insert(handle, text),
        }
        Ok(())
    }

    pub fn value(&mut self, handle: Handle<Expression>) -> Text {
        match self.values.get(&handle) {
            Some(text) => Ok(text.clone()),
            None => self.text(handle),
        }
    }

    pub fn each_value(&mut self, handles: &[Handle<Expression>]) -> Result<Vec<String>, String> {
        handles.iter().map(|&handle| self.value(handle)).collect()
    }

    /// Where a pointer points, if that is into a buffer.
    pub fn place(&mut self, pointer: Handle<Expression>) -> Result<Option<Place<'a>>, String> {
        let types = self.types;
        let space = self.ty(pointer).pointer_space();
        if !matches!(
            space,
            Some(AddressSpace::Uniform | AddressSpace::Storage { .. })
        ) {
            return Ok(None);
        }
        Ok(match self.function.expressions[pointer] {
            Expression::GlobalVariable(own) => Some(Place::of(&types.module.global_variables[own])),
            Expression::AccessIndex { base, index } => {
                self.place(base)?.map(|place| place.member(types, index))
            }
            Expression::Access { base, index } => {
                let index = self.value(index)?;
                self.place(base)?.map(|place| place.element(types, index))
            }
            _ => None,
        })
    }

    fn text(&mut self, handle: Handle<Expression>) -> Text {
        let module = self.types.module;
        let expression = &self.function.expressions[handle];
        Ok(match *expression {
            Expression::Literal(value) => literal(value)?,
            Expression::Constant(own) => self.constant(module.constants[own].init)?,
            Expression::ZeroValue(ty) => self.types.zero(ty)?,
            Expression::Compose { ty, ref components } => {
                let parts = self.each_value(components)?;
                self.compose(ty, parts)
            }
            Expression::Splat { value, .. } => call(
                &self.types.inner_name(self.ty(handle)),
                [self.value(value)?],
            ),
            Expression::FunctionArgument(index) => self.argument(index as usize),
            Expression::LocalVariable(own) => self.local(own),
            Expression::GlobalVariable(own) => {
                undecorated(&module.global_variables[own].name).into()
            }
            Expression::Load { pointer } => match self.place(pointer)? {
                Some(place) => place.load(self.types)?,
                None => self.value(pointer)?,
            },
            Expression::Access { base, index } => {
                let index = self.value(index)?;
                match *self.ty(base) {
                    TypeInner::Vector { size, .. } => component(&self.value(base)?, size, &index),
                    _ => self.element(base, &index)?,
                }
            }
            Expression::AccessIndex { base, index } => match self.pointee(base) {
                TypeInner::Struct { members, .. } => {
                    let member = undecorated(&members[index as usize].name);
                    format!("{}.{member}_", self.value(base)?)
                }
                _ => self.element(base, &index.to_string())?,
            },
            Expression::Swizzle {
                size,
                vector,
                pattern,
            } => {
                let letters = pattern[..size as usize].iter();
                let letters = letters.map(|&own| ['x', 'y', 'z', 'w'][own as usize]);
                format!("{}.{}", self.value(vector)?, String::from_iter(letters))
            }
            Expression::Derivative { axis, expr, .. } => {
                let name = match axis {
                    DerivativeAxis::X => "dFdx",
                    DerivativeAxis::Y => "dFdy",
                    DerivativeAxis::Width => "fwidth",
                };
                call(name, [self.value(expr)?])
            }
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => self.texture_access(expression)?,
            _ => self.operation(handle)?,
        })
    }

    /// The type of a value, or of what a pointer points to.
    fn pointee(&self, handle: Handle<Expression>) -> &'a TypeInner {
        match *self.ty(handle) {
            TypeInner::Pointer { base, .. } => &self.types.module.types[base].inner,
            ref other => other,
        }
    }

    fn element(&mut self, base: Handle<Expression>, index: &str) -> Text {
        let element = format!("{}[{index}]", self.value(base)?);
        Ok(match *self.pointee(base) {
            TypeInner::Matrix { columns, rows, .. } if rows < columns => {
                format!("{element}.{}", &"xyzw"[..rows as usize])
            }
            _ => element,
        })
    }

    fn constant(&self, handle: Handle<Expression>) -> Text {
        let module = self.types.module;
        Ok(match module.global_expressions[handle] {
            Expression::Literal(value) => literal(value)?,
            Expression::Constant(own) => self.constant(module.constants[own].init)?,
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&own| self.constant(own));
                self.compose(ty, parts.collect::<Result<_, _>>()?)
            }
            Expression::Splat { value, .. } => {
                let name = self.types.resolved_name(&self.module_info[handle]);
                call(&name, [self.constant(value)?])
            }
            ref other => refuse(other)?,
        })
    }

    fn compose(&self, ty: Handle<naga::Type>, mut parts: Vec<String>) -> String {
        if let TypeInner::Matrix { columns, rows, .. } = self.types.module.types[ty].inner {
            let side = columns.max(rows) as usize;
            parts = Vec::from_iter(
                parts
                    .into_iter()
                    .map(|own| padded(own, rows as usize, side)),
            );
            parts.resize(side, format!("vec{side}(0.0)"));
        }
        call(&self.types.name(ty), parts)
    }

    /// Every texture is an array, and Godot's have their samplers with them.
    fn texture_access(&mut self, expression: &Expression) -> Text {
        Ok(match *expression {
            Expression::ImageSample {
                image,
                coordinate,
                array_index: Some(slice),
                level,
                gather: None,
                offset: None,
                depth_ref: None,
                ..
            } => {
                let (name, more) = match level {
                    SampleLevel::Auto => ("texture", vec![]),
                    SampleLevel::Exact(level) => ("textureLod", vec![level]),
                    SampleLevel::Gradient { x, y } => ("textureGrad", vec![x, y]),
                    _ => return refuse(level),
                };
                let (uv, slice) = (self.value(coordinate)?, self.value(slice)?);
                let first = [self.value(image)?, format!("vec3({uv}, float({slice}))")];
                call(name, first.into_iter().chain(self.each_value(&more)?))
            }
            Expression::ImageLoad {
                image,
                coordinate,
                array_index: Some(slice),
                level: Some(level),
                ..
            } => {
                let (image, level) = (self.value(image)?, self.value(level)?);
                let (at, slice) = (self.value(coordinate)?, self.value(slice)?);
                format!("texelFetch({image}, ivec3(ivec2({at}), int({slice})), int({level}))")
            }
            Expression::ImageQuery {
                image,
                query: ImageQuery::Size { level: None },
            } => format!("uvec2(textureSize({}, 0).xy)", self.value(image)?),
            _ => refuse(expression)?,
        })
    }
}

/// By an index that is no constant, which Godot's optimiser of SPIR-V cannot take.
pub fn component(vector: &str, size: VectorSize, index: &str) -> String {
    let choose = |others, i| format!("(int({index}) == {i} ? {vector}[{i}] : {others})");
    (1..size as u8).fold(format!("{vector}[0]"), choose)
}

/// A vector of floats, with zeros after it up to a width.
pub fn padded(vector: String, width: usize, to: usize) -> String {
    if width == to {
        return vector;
    }
    let zeros = (width..to).map(|_| "0.0".to_owned());
    let name = vector_name(naga::ScalarKind::Float, to);
    call(&name, [vector].into_iter().chain(zeros))
}
