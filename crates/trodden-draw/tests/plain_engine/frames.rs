//! What the renderer asks of an engine.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use trodden::*;
use trodden_draw::{
    Camera, Engine, Format, Limits, LookCache, Renderer, Request, Subdivision, TexelWrite, Texels,
};
use trodden_io::Demo;

/// A texture's format, and the bytes of it or of a buffer.
pub type Handle = Rc<(Option<Format>, usize)>;

/// Holds nothing, but fails as a device would.
pub struct Sizes(pub Limits);

impl Engine for Sizes {
    type Handle = Handle;

    fn limits(&self) -> Limits {
        self.0
    }

    fn create_map(&mut self, texels: Texels) -> Handle {
        assert!(
            texels.size.max_element() <= self.0.texture_side
                && texels.slices <= self.0.texture_slices
        );
        Rc::new((Some(texels.format), texels.bytes.len()))
    }

    fn create_look(&mut self, texels: Texels) -> Handle {
        self.create_map(texels)
    }

    fn write_texels(&mut self, _: &Handle, _: Vec<TexelWrite>) {}

    fn create_buffer(&mut self, bytes: usize) -> Handle {
        assert!(bytes <= self.0.buffer_bytes);
        Rc::new((None, bytes))
    }

    fn write_buffer(&mut self, buffer: &Handle, offset: usize, bytes: Vec<u8>) {
        assert!(offset + bytes.len() <= buffer.1);
    }
}

/// Draws a first frame, and returns how many triangles it has.
fn draw(
    ground: &mut Ground,
    limits: Limits,
    cameras: &[Camera],
    near: f64,
) -> Result<usize, Error> {
    let (mut engine, mut cache) = (Sizes(limits), LookCache::new(None));
    let request = Request {
        cameras,
        subdivision: Subdivision {
            near,
            far: 25.0,
            segments: None,
        },
        takes_bricks: true,
        ..Request::default()
    };
    let mut renderer = Renderer::new(ground, &Default::default(), &mut engine, &mut cache)?;
    let added = renderer
        .update(ground, &request, &mut engine, &mut cache)?
        .patches
        .added;
    let meshes: Vec<_> = trodden_draw::patch_meshes().collect();
    Ok(added
        .iter()
        .map(|patch| meshes[patch.mesh].1.len() / 3)
        .sum())
}

pub fn at_1080p(position: DVec3, fov: f64) -> Camera {
    let focal_length = Some(540.0 / (fov / 2.0).to_radians().tan());
    Camera {
        position,
        focal_length,
    }
}

pub fn snow() -> Material {
    Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)])
}

pub fn snowfield(material: Material) -> Ground {
    let terrain = Terrain::new(Heightfield::level(DVec2::splat(500.0)).unwrap(), material);
    Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap()
}

#[test]
fn the_demo_takes_under_700_000_triangles_and_its_crags_a_fifth_more() {
    let scene = Demo::Snow.scene();
    let (mut ground, camera) = (scene.grounds().unwrap().remove(0), scene.camera.unwrap());
    let height = scene.terrain.as_ref().unwrap().height(camera.position.xz());
    let camera = at_1080p(camera.position + DVec3::Y * height, camera.fov.into());
    let untracked = draw(&mut ground, Limits::default(), &[camera], 1.0).unwrap();
    let mut playback = scene.playback().unwrap();
    while playback.ticks_left() > 0 {
        playback.press(&mut [&mut ground]).unwrap();
        ground.tick().unwrap();
    }
    let tracked = draw(&mut ground, Limits::default(), &[camera], 1.0).unwrap();
    let mut material = ground.surface().material().clone();
    material.cliff.as_mut().unwrap().relief = 0.0;
    ground.set_material(material).unwrap();
    let smooth = draw(&mut ground, Limits::default(), &[camera], 1.0).unwrap();
    assert!(
        untracked < tracked && smooth < 700_000 && tracked < smooth * 6 / 5,
        "{untracked} {tracked} {smooth}"
    );
}

#[test]
fn no_subdivision_overflows_the_buffer_of_patches() {
    let cameras = [0.0, 50.0, 100.0, 150.0].map(|x| at_1080p(DVec3::new(x, 0.2, 0.0), 1.0));
    for near in [1.0e9, f64::NAN, -5.0] {
        assert!(draw(&mut snowfield(snow()), Limits::default(), &cameras, near).unwrap() > 0);
    }
}

/// Steps that are 1 cm wide and high. No two triangles share a vertex.
fn flat_shaded_steps(side: u32) -> Ground {
    let corner =
        |x: u32, z: u32| Vec3::new(x as f32, (x / 2 % 2 + z / 2 % 2) as f32, z as f32) * 0.01;
    let quads = (0..side * side).map(|i| (i % side, i / side));
    let corners = quads.flat_map(|(x, z)| {
        [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(a, b)| corner(x + a, z + b))
    });
    let positions: Vec<_> = corners.collect();
    let triangles = (0..2 * side * side)
        .map(|i| [3 * i, 3 * i + 1, 3 * i + 2])
        .collect();
    let mesh = MeshSurface::new(
        &Mesh::new(positions, triangles).unwrap(),
        snow(),
        TrackMapping::Plane,
    );
    Ground::new(mesh.unwrap(), FieldSettings::default()).unwrap()
}

#[test]
fn a_flat_shaded_mesh_at_the_limit_fits_a_default_binding_and_a_smaller_one_is_an_error() {
    let (mut ground, cameras) = (flat_shaded_steps(500), [at_1080p(DVec3::Y * 100.0, 45.0)]);
    assert!(draw(&mut ground, Limits::default(), &cameras, 1.0).unwrap() >= 500_000);
    let small = Limits {
        buffer_bytes: 64 << 20,
        ..Limits::default()
    };
    let error = draw(&mut ground, small, &cameras, 1.0)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("the mesh") && error.contains("at most 67108864"),
        "{error}"
    );
}

#[test]
fn looks_are_compressed_once_and_shared() {
    let folder = tempfile::tempdir().unwrap();
    let map = Grid::new(64, 64, (0..4096).map(|i| [i as u8; 4]).collect()).unwrap();
    let mut ground = snowfield(Material::new([Layer::new(
        "ramp",
        TextureSet::new(map.clone(), map).unwrap(),
    )]));
    let mut engine = Sizes(Limits {
        has_bc7: true,
        ..Limits::default()
    });
    let mut cache = LookCache::new(Some(folder.path().into()));
    let [mut first, second] = [(); 2].map(|()| {
        Renderer::new(&mut ground, &Default::default(), &mut engine, &mut cache).unwrap()
    });
    let plain = first.bindings().colors.clone();
    assert!(Rc::ptr_eq(&plain, &second.bindings().colors) && plain.0 == Some(Format::Rgba8Srgb));
    while first.is_compressing() {
        first
            .update(&mut ground, &Request::default(), &mut engine, &mut cache)
            .unwrap();
    }
    let small = &first.bindings().colors;
    assert!(small.0 == Some(Format::Bc7Srgb) && 3 * small.1 < plain.1);

    let mut next_run = LookCache::new(Some(folder.path().into()));
    let third =
        Renderer::new(&mut ground, &Default::default(), &mut engine, &mut next_run).unwrap();
    assert!(!third.is_compressing() && third.bindings().colors == *small);
}
