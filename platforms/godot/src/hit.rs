//! What a query finds.

use godot::prelude::*;
use trodden::{Ground, Probe, Soil};

use crate::convert::vector3;

/// A point on the surface of a [TroddenGround], tracks included.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TroddenHit {
    /// In the world.
    #[var(no_set)]
    position: Vector3,
    /// The unit normal, in the world.
    #[var(no_set)]
    normal: Vector3,
    /// Metres that tracks have raised the surface: negative in a print.
    #[var(no_set)]
    offset: f32,
    /// How packed the soil is, from 0 (loose) to 1.
    #[var(no_set)]
    packing: f32,
    /// The name of the soil, such as `snow`. Empty on hard ground.
    #[var(no_set)]
    soil: StringName,
    /// Metres of that soil before any track.
    #[var(no_set)]
    soil_depth: f32,
    /// Metres of rainwater.
    #[var(no_set)]
    water: f32,
    /// The name of the layer that shows most: the one to choose a footstep's sound by.
    #[var(no_set)]
    layer: StringName,
    /// The `maker` of the newest print here, or -1 if there is none.
    #[var(no_set)]
    maker: i64,
    /// Seconds since that print was made, or INF.
    #[var(no_set)]
    age: f64,
}

impl TroddenHit {
    pub fn of(ground: &Ground, probe: &Probe) -> Gd<Self> {
        let shares = ground.shares_near(probe.position);
        let mut layers = ground.surface().material().all_layers();
        let layer = shares.and_then(|shares| layers.nth(shares.strongest()));
        let pass = probe.last_pass();
        Gd::from_object(Self {
            position: vector3(probe.position.as_vec3()),
            normal: vector3(probe.normal),
            offset: probe.offset,
            packing: probe.packing,
            soil: probe.soil.map_or("", Soil::name).into(),
            soil_depth: probe.soil_depth,
            water: probe.water,
            layer: layer.map_or("", |layer| &layer.name).into(),
            maker: pass.map_or(-1, |pass| pass.id.into()),
            age: pass.map_or(f64::INFINITY, |pass| pass.age),
        })
    }
}
