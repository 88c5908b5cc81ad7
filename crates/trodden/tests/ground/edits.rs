//! Sculpting and painting in ticks and in saves.

use proptest::prelude::*;
use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use trodden::*;

use crate::scenarios::*;

fn field() -> Ground {
    let soft = |look, soil| Layer::from(look).with_soil(soil, 0.2);
    let material = Material::new([soft(Builtin::Sand, Soil::sand()), Builtin::Rock.into()])
        .with_overlay(Overlay::new(soft(Builtin::Snow, Soil::snow())));
    let terrain = Terrain::new(Heightfield::level(DVec2::splat(16.0)).unwrap(), material);
    Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap()
}

fn dab(ground: &mut Ground, tool: Tool, at: DVec3) {
    let mut stroke = Stroke::new(tool, Brush::new(1.5).with_strength(1.0));
    stroke.to(ground, at, 0.2).unwrap();
}

fn send(server: &mut Ground, client: &mut Ground) -> usize {
    let bytes = server.tick().unwrap().to_bytes();
    client.apply(&Tick::from_bytes(&bytes).unwrap()).unwrap();
    bytes.len()
}

fn tools() -> impl Strategy<Value = Tool> {
    prop::sample::select(vec![
        Tool::Raise,
        Tool::Smooth,
        Tool::Paint(1),
        Tool::Uncover(0),
        Tool::CutHole,
    ])
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn edits_reach_a_peer_in_ticks_and_the_level_in_a_save(
        dabs in prop::collection::vec((tools(), -8.0..8.0, -2.0..2.0, any::<bool>()), 1..8),
    ) {
        let (mut server, mut client, mut later) = (field(), field(), field());
        for (tool, x, z, ticks) in dabs {
            let at = dvec3(x, 0.0, z);
            dab(&mut server, tool, at);
            server.press_all(&[at.xz(), DVec2::ZERO].map(|at| Contact::new(Shape::LeftBoot, at))).unwrap();
            if ticks {
                send(&mut server, &mut client);
            }
        }
        send(&mut server, &mut client);
        later.load(&server.save().unwrap()).unwrap();
        for peer in [&mut client, &mut later] {
            prop_assert_eq!(peer.surface(), server.surface());
            prop_assert!(peer.save() == server.save());
        }
    }
}

#[test]
fn a_dab_takes_bytes_by_its_own_area_even_the_first() {
    let (mut server, mut client) = (field(), field());
    for x in [0.0, 4.0] {
        dab(&mut server, Tool::Raise, dvec3(x, 0.0, 0.0));
        // 49 x 49 heights of the 257 x 257.
        let bytes = send(&mut server, &mut client);
        assert!((100..49 * 49 * 4).contains(&bytes), "{bytes}");
    }
    assert_eq!(send(&mut server, &mut client), 26);
}

#[test]
fn undoing_an_edit_travels_too_and_an_earlier_save_takes_it_back() {
    let (mut server, mut client) = (field(), field());
    let (level, save) = (server.surface().clone(), server.save().unwrap());
    let mut history = History::new(&mut [&mut server], (), 1 << 24).unwrap();
    for tool in [Tool::Raise, Tool::Paint(1), Tool::Uncover(0)] {
        dab(&mut server, tool, DVec3::ZERO);
    }
    history.commit(&mut [&mut server], ()).unwrap();
    send(&mut server, &mut client);
    let edited = client.save().unwrap();
    history.undo(&mut [&mut server]).unwrap();
    send(&mut server, &mut client);
    assert_eq!(client.surface(), &level);

    client.load(&edited).unwrap();
    assert!(client.probe(DVec2::ZERO).unwrap().position.y != 0.4);
    client.load(&save).unwrap();
    assert_eq!(client.surface(), &level);
}

#[test]
fn paint_on_a_mesh_travels() {
    let [mut server, mut client, mut later] = [(); 3].map(|()| {
        let mut ground = deck(TrackMapping::Uv);
        let mut material = ground.surface().material().clone();
        material.layers.push(Builtin::Rock.into());
        ground.set_material(material).unwrap();
        ground
    });
    dab(&mut server, Tool::Paint(1), dvec3(1.9, 0.0, 1.9));
    send(&mut server, &mut client);
    later.load(&server.save().unwrap()).unwrap();
    for peer in [client, later] {
        assert!(peer.surface().as_mesh().unwrap().weights()[2][1] > 0.3);
        assert_eq!(peer.surface().fingerprint(), server.surface().fingerprint());
    }
}

#[test]
fn a_tick_whose_edits_do_not_fit_or_that_fails_later_changes_nothing() {
    let (mut server, mut mesh, mut client) = (field(), deck(TrackMapping::Uv), field());
    dab(&mut server, Tool::Raise, DVec3::ZERO);
    let tick = server.take_tick();
    assert!(
        mesh.apply(&tick)
            .unwrap_err()
            .to_string()
            .contains("do not fit")
    );

    dab(&mut server, Tool::Raise, DVec3::ZERO);
    let huge = Contact::new(Shape::Box, dvec2(0.0, 0.0)).with_size(16.0, 16.0);
    server.press_all(&vec![huge; 20_000]).unwrap();
    assert!(client.apply(&server.take_tick()).is_err());
    assert_eq!(client.surface(), field().surface());
}

#[test]
fn forgotten_edits_are_in_no_save() {
    let mut ground = field();
    dab(&mut ground, Tool::Raise, DVec3::ZERO);
    ground.forget_edits();
    assert!(field().load(&ground.save().unwrap()).is_err());
}

#[test]
fn edits_stay_in_saves_when_the_material_gains_a_layer() {
    let (mut ground, mut later) = (field(), field());
    dab(&mut ground, Tool::Raise, DVec3::ZERO);
    for ground in [&mut ground, &mut later] {
        let material = ground.surface().material().clone();
        ground
            .set_material(material.with_overlay(Overlay::new(Builtin::Grass)))
            .unwrap();
    }
    later.load(&ground.save().unwrap()).unwrap();
    assert_eq!(later.surface(), ground.surface());
}
