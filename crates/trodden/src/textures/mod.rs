//! The textures of a layer.

mod builtin;
mod kit;
mod set;

use std::sync::Arc;

pub use builtin::Builtin;
pub use set::TextureSet;

/// Where a look gets its textures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Textures {
    /// Generated when first drawn, so that a server never pays for them.
    Builtin(Builtin),
    /// The user's own.
    Set(Arc<TextureSet>),
}

impl Textures {
    /// The texels. A built-in set is generated once, on the first call.
    pub fn set(&self) -> &TextureSet {
        match self {
            Self::Builtin(builtin) => builtin.set(),
            Self::Set(set) => set,
        }
    }
}

/// Two sets of the user's are equal when they are the same allocation. No texels are compared.
impl PartialEq for Textures {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Builtin(a), Self::Builtin(b)) => a == b,
            (Self::Set(a), Self::Set(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl From<Builtin> for Textures {
    fn from(builtin: Builtin) -> Self {
        Self::Builtin(builtin)
    }
}

impl From<TextureSet> for Textures {
    fn from(set: TextureSet) -> Self {
        Self::Set(Arc::new(set))
    }
}
