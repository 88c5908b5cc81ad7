/// How a soft material gives way under a load.
#[derive(Clone, Debug, PartialEq)]
pub struct Soil {
    name: String,
}

impl Soil {
    /// Snow: packs, and holds steep walls.
    pub fn snow() -> Self {
        Self {
            name: "snow".into(),
        }
    }

    /// Dry sand: slumps to its angle of repose.
    pub fn sand() -> Self {
        Self {
            name: "sand".into(),
        }
    }

    /// Wet loam: squeezes out from under a load.
    pub fn mud() -> Self {
        Self { name: "mud".into() }
    }

    /// The soil's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}
