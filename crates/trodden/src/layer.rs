//! One material of the ground: how it looks, and whether it is soft.

use glam::Vec3;

use crate::error::check_range;
use crate::{Builtin, Error, Finish, Rule, Soil, Textures};

/// Textures and a tint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The maps.
    pub textures: Textures,
    /// Multiplies the colour. Linear RGB, each from 0 to 4; white by default.
    pub tint: Vec3,
}

impl Look {
    /// Untinted textures.
    pub fn new(textures: impl Into<Textures>) -> Self {
        Self {
            textures: textures.into(),
            tint: Vec3::ONE,
        }
    }

    /// Sets [`tint`](Self::tint).
    pub fn with_tint(self, tint: Vec3) -> Self {
        Self { tint, ..self }
    }
}

/// One material of the ground, such as grass or snow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// What users and messages call it.
    pub name: String,
    /// The untouched look.
    pub look: Look,
    /// The look in tracks. By default the untouched one, flattened and slightly darker.
    pub trodden: Option<Look>,
    /// Metres that the textures cover before they repeat: 0.01 to 10,000. By default 2, or what a
    /// built-in set depicts.
    pub tile_size: f32,
    /// Metres of displacement between the height texture's 0 and 1: 0 (the default) to 2. It is
    /// cosmetic: queries ignore it, and it fades under prints.
    pub relief: f32,
    /// Scales the normal map's slopes: 0 to 8, by default 1.
    pub normal_strength: f32,
    /// Scales the roughness map: 0 to 4, by default 1.
    pub roughness_scale: f32,
    /// By default that of its soil, or else of its built-in textures. A hard layer with textures of
    /// one's own has that of snow, sand or mud if it is named so.
    pub finish: Option<Finish>,
    /// What the layer behaves as under a load. By default it is hard, and takes no print.
    pub soil: Option<Soil>,
    /// Metres of `soil` on top of the hard ground: 0 to [`MAX_DEPTH`](Self::MAX_DEPTH).
    pub depth: f32,
    /// Where it lies on a terrain without being painted. The first layer lies under all others, and
    /// needs none.
    pub rule: Option<Rule>,
}

impl Layer {
    /// The deepest soil, in metres.
    pub const MAX_DEPTH: f32 = 2.0;

    /// A hard layer.
    pub fn new(name: impl Into<String>, textures: impl Into<Textures>) -> Self {
        let look = Look::new(textures);
        Self {
            name: name.into(),
            tile_size: match look.textures {
                Textures::Builtin(builtin) => builtin.tile_size(),
                Textures::Set(_) => 2.0,
            },
            look,
            trodden: None,
            relief: 0.0,
            normal_strength: 1.0,
            roughness_scale: 1.0,
            finish: None,
            soil: None,
            depth: 0.0,
            rule: None,
        }
    }

    /// Makes the layer soft: `depth` metres of `soil`.
    pub fn with_soil(self, soil: Soil, depth: f32) -> Self {
        Self {
            soil: Some(soil),
            depth,
            ..self
        }
    }

    /// Sets [`rule`](Self::rule).
    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// Sets [`tile_size`](Self::tile_size).
    pub fn with_tile_size(self, tile_size: f32) -> Self {
        Self { tile_size, ..self }
    }

    /// Sets [`relief`](Self::relief).
    pub fn with_relief(self, relief: f32) -> Self {
        Self { relief, ..self }
    }

    /// Sets the tint of the untouched look.
    pub fn with_tint(mut self, tint: Vec3) -> Self {
        self.look.tint = tint;
        self
    }

    /// Sets [`trodden`](Self::trodden).
    pub fn with_trodden(mut self, look: Look) -> Self {
        self.trodden = Some(look);
        self
    }

    /// The [`trodden`](Self::trodden) look that is set, or the default one.
    pub fn trodden_look(&self) -> Look {
        // Packed snow is bluer, since light goes deeper into it. Other soils are just damper inside.
        let bluer = self.finish().translucency.min(1.0);
        let darker = Vec3::splat(0.86).lerp(Vec3::new(0.86, 0.91, 0.97), bluer);
        let default = || self.look.clone().with_tint(self.look.tint * darker);
        self.trodden.clone().unwrap_or_else(default)
    }

    /// The [`finish`](Self::finish) that is set, or the default one.
    pub fn finish(&self) -> Finish {
        let depicted = || match self.look.textures {
            Textures::Builtin(builtin) => Some(builtin),
            // Only the name says what one's own textures show.
            Textures::Set(_) => Builtin::named(&self.name),
        };
        (self.finish)
            .or(self.soil.as_ref().map(Soil::finish))
            .or_else(|| depicted().map(Finish::of))
            .unwrap_or_default()
    }

    /// Metres of soil: 0 for a hard layer.
    pub fn soft_depth(&self) -> f32 {
        if self.soil.is_some() { self.depth } else { 0.0 }
    }

    pub(crate) fn melts(&self) -> bool {
        self.soil.as_ref().is_some_and(|soil| soil.melts)
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        for look in [&self.look].into_iter().chain(&self.trodden) {
            for channel in look.tint.to_array() {
                check_range("tint", channel, 0.0..=4.0)?;
            }
        }
        check_range("tile_size", self.tile_size, 0.01..=10_000.0)?;
        check_range("relief", self.relief, 0.0..=2.0)?;
        check_range("normal_strength", self.normal_strength, 0.0..=8.0)?;
        check_range("roughness_scale", self.roughness_scale, 0.0..=4.0)?;
        self.rule.iter().try_for_each(Rule::validate)?;
        self.finish().validate()?;
        self.soil.iter().try_for_each(Soil::validate)?;
        check_range("depth", self.depth, 0.0..=Self::MAX_DEPTH)
    }
}

impl From<Builtin> for Layer {
    fn from(builtin: Builtin) -> Self {
        Self::new(builtin.name(), builtin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, TextureSet};

    #[test]
    fn a_finish_follows_the_soil_then_the_built_in_set_and_last_the_name() {
        let sparkle = |layer: Layer| layer.finish().sparkle;
        let slush = Soil::snow().with_name("slush");
        assert_eq!(
            sparkle(Layer::from(Builtin::Sand).with_soil(slush, 0.1)),
            1.0
        );
        assert_eq!(sparkle(Layer::new("snow", Builtin::Sand)), 0.35);
        assert_eq!(sparkle(Layer::new("snow", Builtin::Rock)), 0.0);
        let own = TextureSet::new(Grid::uniform([9; 4]), Grid::uniform([9; 4])).unwrap();
        assert_eq!(sparkle(Layer::new("snow", own.clone())), 1.0);
        assert_eq!(sparkle(Layer::new("chalk", own)), 0.0);
    }
}
