//! A field that a key sets, whatever its type.

use glam::Vec3;

pub enum Setting<'a> {
    Number(&'a mut dyn Number),
    /// The two ends of a range, which is optional.
    Limits(&'a mut Option<[f32; 2]>),
    Switch(&'a mut bool),
    /// Linear RGB.
    Color(&'a mut Vec3),
    Choice(&'a mut dyn Choice),
}

/// A float or a whole number, which may be optional.
pub trait Number {
    fn get(&self) -> Option<f64>;
    /// Only an optional one can be set to none.
    fn set(&mut self, number: Option<f64>);
    fn is_whole(&self) -> bool;
}

/// One of some names.
pub trait Choice {
    fn names(&self) -> &'static [&'static str];
    fn get(&self) -> &'static str;
    /// `index` is among the names.
    fn set(&mut self, index: usize);
}

macro_rules! numbers {
    ($($type:ty: $is_whole:literal),*) => {$(
        impl Number for Option<$type> {
            fn get(&self) -> Option<f64> {
                // With the fewest digits that read back the same.
                self.and_then(|number| number.to_string().parse().ok())
            }

            fn set(&mut self, number: Option<f64>) {
                *self = number.map(|number| number as $type);
            }

            fn is_whole(&self) -> bool {
                $is_whole
            }
        }

        impl Number for $type {
            fn get(&self) -> Option<f64> {
                Some(*self).get()
            }

            fn set(&mut self, number: Option<f64>) {
                *self = number.map_or(*self, |number| number as $type);
            }

            fn is_whole(&self) -> bool {
                $is_whole
            }
        }
    )*};
}
numbers!(f32: false, f64: false, u32: true);

macro_rules! choices {
    ($($type:ty { $($variant:ident = $name:literal),* })*) => {$(
        impl Choice for $type {
            fn names(&self) -> &'static [&'static str] {
                &[$($name),*]
            }

            fn get(&self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    _ => "",
                }
            }

            fn set(&mut self, index: usize) {
                *self = [$(Self::$variant),*][index];
            }
        }

        impl<'a> From<&'a mut $type> for Setting<'a> {
            fn from(choice: &'a mut $type) -> Self {
                Self::Choice(choice)
            }
        }
    )*};
}
pub(super) use choices;

macro_rules! settings {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl<'a> From<&'a mut $type> for Setting<'a> {
            fn from(field: &'a mut $type) -> Self {
                Self::$variant(field)
            }
        }
    )*)*};
}
settings! {
    Number: f32, f64, u32, Option<f32>, Option<u32>;
    Switch: bool;
    Limits: Option<[f32; 2]>;
    Color: Vec3;
}
