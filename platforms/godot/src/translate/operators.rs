//! Operators, conversions and built-in functions.

use naga::ScalarKind::{Bool, Float, Sint, Uint};
use naga::{
    BinaryOperator as Op, Expression, Handle, MathFunction as Math, RelationalFunction, TypeInner,
    UnaryOperator,
};

use super::expressions::padded;
use super::functions::Writer;
use super::types::{vector_name, width};
use super::{Text, call, refuse};

type Operand = Handle<Expression>;

impl Writer<'_> {
    pub fn operation(&mut self, handle: Operand) -> Text {
        let (ty, expression) = (self.ty(handle), &self.function.expressions[handle]);
        let name = self.types.inner_name(ty);
        Ok(match *expression {
            Expression::Unary { op, expr } => {
                let sign = match op {
                    UnaryOperator::Negate => "-",
                    UnaryOperator::BitwiseNot => "~",
                    UnaryOperator::LogicalNot if width(ty) > 1 => "not",
                    UnaryOperator::LogicalNot => "!",
                };
                format!("({sign}({}))", self.value(expr)?)
            }
            Expression::Binary { op, left, right } => self.binary(ty, op, [left, right])?,
            Expression::Select {
                condition,
                accept,
                reject,
            } => {
                let choose = |own: &[String]| format!("({} ? {} : {})", own[2], own[1], own[0]);
                let operands = [reject, accept, condition];
                match (width(self.ty(condition)), ty.scalar_kind()) {
                    (1, _) => choose(&self.each_value(&operands)?),
                    (_, Some(Float)) => call("mix", self.each_value(&operands)?),
                    _ => call(&name, self.by_component(&operands, choose)?),
                }
            }
            Expression::Relational { fun, argument } => match fun {
                RelationalFunction::All => call("all", [self.value(argument)?]),
                RelationalFunction::Any => call("any", [self.value(argument)?]),
                _ => refuse(fun)?,
            },
            Expression::As {
                expr,
                kind,
                convert,
            } => {
                let name = match (convert, self.ty(expr).scalar_kind(), kind) {
                    (None, Some(Uint), Float) => "uintBitsToFloat",
                    (None, Some(Sint), Float) => "intBitsToFloat",
                    (None, Some(Float), Uint) => "floatBitsToUint",
                    (None, Some(Float), Sint) => "floatBitsToInt",
                    _ => &name,
                };
                call(name, [self.value(expr)?])
            }
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                ..
            } => {
                let operands = Vec::from_iter([Some(arg), arg1, arg2].into_iter().flatten());
                self.math(ty, fun, &operands)?
            }
            _ => refuse(expression)?,
        })
    }

    /// What `each` makes of the first components of some vectors, of the second, and so on.
    fn by_component(
        &mut self,
        vectors: &[Operand],
        each: impl Fn(&[String]) -> String,
    ) -> Result<Vec<String>, String> {
        let mut names = Vec::new();
        for &vector in vectors {
            let text = self.value(vector)?;
            names.push(self.temporary(vector, text));
        }
        let component = |i| Vec::from_iter(names.iter().map(|name| format!("{name}[{i}]")));
        let indices = 0..width(self.ty(vectors[0]));
        Ok(indices.map(|index| each(&component(index))).collect())
    }

    fn binary(&mut self, ty: &TypeInner, op: Op, operands: [Operand; 2]) -> Text {
        let [left, right] = operands.map(|operand| self.ty(operand));
        let is_boolean = ty.scalar_kind() == Some(Bool);
        let (sign, for_vectors) = match op {
            Op::Add => ("+", None),
            Op::Subtract => ("-", None),
            Op::Multiply => ("*", None),
            Op::Divide => ("/", None),
            // GLSL leaves that of a negative number undefined.
            Op::Modulo if ty.scalar_kind() == Some(Uint) => ("%", None),
            Op::Modulo => return refuse("the remainder of a signed number"),
            Op::Equal => ("==", Some("equal")),
            Op::NotEqual => ("!=", Some("notEqual")),
            Op::Less => ("<", Some("lessThan")),
            Op::LessEqual => ("<=", Some("lessThanEqual")),
            Op::Greater => (">", Some("greaterThan")),
            Op::GreaterEqual => (">=", Some("greaterThanEqual")),
            Op::And | Op::LogicalAnd => (if is_boolean { "&&" } else { "&" }, None),
            Op::InclusiveOr | Op::LogicalOr => (if is_boolean { "||" } else { "|" }, None),
            Op::ExclusiveOr => ("^", None),
            Op::ShiftLeft => ("<<", None),
            Op::ShiftRight => (">>", None),
        };
        let name = self.types.inner_name(ty);
        let infix = |own: &[String]| format!("({} {sign} {})", own[0], own[1]);
        if is_boolean && width(ty) > 1 {
            return Ok(match for_vectors {
                Some(function) => call(function, self.each_value(&operands)?),
                None => call(&name, self.by_component(&operands, infix)?),
            });
        }
        let mut values = self.each_value(&operands)?;
        if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
            values[1] = format!("{name}({})", values[1]);
        }
        let Some(side) = side_of(left).max(side_of(right)) else {
            return Ok(infix(&values));
        };
        let widen = |(value, ty): (String, &TypeInner)| match (side_of(ty), width(ty)) {
            (Some(own), _) if own < side => format!("mat{side}({value})"),
            (_, 1) => value,
            (_, width) => padded(value, width, side),
        };
        let result = infix(&Vec::from_iter(
            values.into_iter().zip([left, right]).map(widen),
        ));
        Ok(match (side_of(ty), width(ty)) {
            (Some(own), _) if own < side => call(&name, [result]),
            (None, width) if width < side => format!("{result}.{}", &"xyzw"[..width]),
            _ => result,
        })
    }

    fn math(&mut self, ty: &TypeInner, fun: Math, operands: &[Operand]) -> Text {
        let kind = ty.scalar_kind().unwrap_or(Float);
        if fun == Math::Dot && kind != Float {
            let products = self.by_component(operands, |own| own.join(" * "))?;
            return Ok(format!("({})", products.join(" + ")));
        }
        let values = self.each_value(operands)?;
        let name = match fun {
            Math::Saturate => return Ok(format!("clamp({}, 0.0, 1.0)", values[0])),
            Math::ExtractBits => {
                let (value, first, count) = (&values[0], &values[1], &values[2]);
                return Ok(format!(
                    "bitfieldExtract({value}, int({first}), int({count}))"
                ));
            }
            Math::FirstTrailingBit => {
                return Ok(call(
                    &vector_name(kind, width(ty)),
                    [call("findLSB", values)],
                ));
            }
            Math::Atan2 => "atan",
            Math::Round => "roundEven",
            Math::Pack2x16float => "packHalf2x16",
            Math::Unpack2x16float => "unpackHalf2x16",
            Math::Unpack2x16unorm => "unpackUnorm2x16",
            Math::Unpack2x16snorm => "unpackSnorm2x16",
            Math::Unpack4x8unorm => "unpackUnorm4x8",
            Math::Unpack4x8snorm => "unpackSnorm4x8",
            // Godot says so itself if it has no function of that name.
            _ => &format!("{fun:?}").to_lowercase(),
        };
        Ok(call(name, values))
    }
}

/// Of the square matrix that holds one.
fn side_of(ty: &TypeInner) -> Option<usize> {
    match *ty {
        TypeInner::Matrix { columns, rows, .. } => Some(columns.max(rows) as usize),
        _ => None,
    }
}
