//! What the renderer asks of an engine for tread, spray and scatter, over long runs.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use trodden::*;
use trodden_draw::{InstanceKind, Limits, LookCache, Quality, Renderer, Request, Subdivision};

use crate::frames::{Handle, Sizes, at_1080p, snow, snowfield};

/// For each set: its kind, the triangles of each mesh, and the mesh of each slot.
type Set = (InstanceKind, Vec<usize>, HashMap<usize, usize>);

/// Follows the sets as an engine would, and fails where one could not.
struct Viewer {
    ground: Ground,
    engine: (Sizes, LookCache<Handle>),
    renderer: Renderer<Handle>,
    sets: HashMap<u64, Set>,
}

impl Viewer {
    fn new(mut ground: Ground) -> Self {
        let mut engine = (Sizes(Limits::default()), LookCache::new(None));
        let renderer = Renderer::new(
            &mut ground,
            &Default::default(),
            &mut engine.0,
            &mut engine.1,
        )
        .unwrap();
        Self {
            ground,
            engine,
            renderer,
            sets: HashMap::new(),
        }
    }

    fn frame(&mut self, at: DVec2, quality: Quality) {
        let request = Request {
            cameras: &[at_1080p(DVec3::new(at.x, 1.7, at.y), 45.0)],
            subdivision: Subdivision {
                near: 1.0,
                far: 25.0,
                segments: Some(1),
            },
            quality,
            has_spray: true,
            ..Request::default()
        };
        let (engine, cache) = &mut self.engine;
        let frame = self
            .renderer
            .update(&mut self.ground, &request, engine, cache)
            .unwrap();
        let mut before = std::mem::take(&mut self.sets);
        for set in frame.sets {
            let new = set.new.map(|(set, meshes)| {
                (
                    set.kind,
                    meshes.iter().map(|mesh| mesh.indices.len() / 3).collect(),
                    HashMap::new(),
                )
            });
            let mut own = new.or(before.remove(&set.id)).unwrap();
            for slot in set.patches.removed {
                own.2.remove(&slot).unwrap();
            }
            for patch in set.patches.added {
                assert!(
                    patch.bounds[0].cmple(patch.bounds[1]).all() && patch.bounds[1].is_finite()
                );
                own.2.insert(patch.slot, patch.mesh);
            }
            self.sets.insert(set.id, own);
        }
    }

    fn triangles(&self, kind: InstanceKind) -> usize {
        let sets = self.sets.values().filter(|set| set.0 == kind);
        sets.flat_map(|(_, meshes, slots)| slots.values().map(|&mesh| meshes[mesh]))
            .sum()
    }
}

#[test]
fn grass_takes_what_its_thinning_leaves_wherever_the_camera_has_been() {
    let grass = Scatter::grass(0);
    // All within 14 heights, and fewer by the square of the distance from there.
    let full = 14.0 * grass.size;
    let seen = grass.density * std::f32::consts::PI * full * full * 2.0 * (grass.range / full).ln();
    let mut viewer = Viewer::new(snowfield(
        Material::new([Builtin::Grass]).with_scatter(grass),
    ));
    for step in 0..200 {
        viewer.frame(DVec2::new(0.9, -0.4) * f64::from(step), Quality::Medium);
        let blades = viewer.triangles(InstanceKind::Grass) as f32 / 3.0;
        assert!((seen..3.5 * seen).contains(&blades), "{blades} for {seen}");
    }
    let medium = viewer.triangles(InstanceKind::Grass);
    viewer.frame(DVec2::ZERO, Quality::Low);
    assert!((1..medium / 4).contains(&viewer.triangles(InstanceKind::Grass)));
    viewer.frame(DVec2::splat(1000.0), Quality::Low);
    assert_eq!(viewer.triangles(InstanceKind::Grass), 0);
}

#[test]
fn a_foot_that_stands_sprays_once_and_a_reset_takes_its_clods() {
    let mut viewer = Viewer::new(snowfield(snow()));
    for tick in 0..180 {
        // As under a character, it is never quite the same.
        let foot = Contact::new(Shape::LeftBoot, DVec2::splat(0.05))
            .with_depth(0.1 + 1.0e-4 * tick as f32);
        viewer.ground.press(&foot).unwrap();
        viewer.ground.tick().unwrap();
        viewer.frame(DVec2::ONE, Quality::High);
        assert!(tick > 10 || viewer.triangles(InstanceKind::Dust) > 0);
    }
    assert_eq!(viewer.triangles(InstanceKind::Dust), 0);
    assert!(viewer.triangles(InstanceKind::Clods) > 0);
    viewer.ground.reset().unwrap();
    viewer.ground.tick().unwrap();
    viewer.frame(DVec2::ONE, Quality::High);
    assert_eq!(viewer.triangles(InstanceKind::Clods), 0);
}

fn any_contact() -> impl Strategy<Value = Contact> {
    let shapes = vec![
        Shape::LeftBoot,
        Shape::Paw,
        Shape::Wheel,
        Shape::Box,
        Shape::Sphere,
    ];
    let actions = vec![
        Action::Press,
        Action::Press,
        Action::Press,
        Action::Blast,
        Action::Plough,
    ];
    let pair = |range: std::ops::Range<f32>| [range.clone(), range].prop_map(glam::Vec2::from);
    (
        prop::sample::select(shapes),
        prop::sample::select(actions),
        pair(-0.5..0.5),
        pair(0.001..0.6),
        pair(-0.2..0.2),
        0.0..360f32,
    )
        .prop_map(|(shape, action, at, size, sweep, heading)| {
            let contact = Contact::new(shape, at.as_dvec2())
                .with_size(size.x, size.y)
                .with_heading(heading);
            let is_still = heading % 2.0 < 1.0;
            contact
                .with_action(action)
                .with_spin(sweep.x)
                .swept_from((at + sweep * f32::from(!is_still)).as_dvec2(), heading)
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: prop::test_runner::RngSeed::Fixed(14), ..ProptestConfig::default() })]

    /// Enough on one square metre to fill its tiles' prints, and the rings of particles, many times.
    #[test]
    fn a_crowd_is_drawn_within_its_buffers_and_with_the_same_hash(contacts in prop::collection::vec(any_contact(), 1500)) {
        let (mut viewer, mut unseen) = (Viewer::new(snowfield(snow())), snowfield(snow()));
        for (index, contacts) in contacts.chunks(50).enumerate() {
            for ground in [&mut viewer.ground, &mut unseen] {
                ground.press_all(contacts).unwrap();
                ground.tick().unwrap();
            }
            viewer.frame(DVec2::splat(index as f64), Quality::Low);
        }
        prop_assert_eq!(viewer.ground.summary().unwrap().hash, unseen.summary().unwrap().hash);
    }
}
