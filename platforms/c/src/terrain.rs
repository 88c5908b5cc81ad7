//! Builds a ground from a game's own heights and paint.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2};
use trodden::{Builtin, FieldSettings, Grid, Ground, Heightfield, Layer, Material, Terrain};
use trodden_io::PageFile;

use crate::ground::TroddenGround;
use crate::pointer::{Growing, create, init, read, read_all, slice};
use crate::status::{Result, TroddenStatus, invalid};
use crate::values::{TroddenSoil, check_length, variant};

/// The size of a terrain and of its maps. It is centred on the origin. A map's first row lies at -z and its first
/// column at -x, and its corner samples lie on the terrain's corners.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenTerrain {
    pub struct_size: u32,
    /// Ticks a second: 10 to 1,000, by default 60.
    pub tick_rate: u32,
    /// Its extent along x: 0.01 to 4,000,000, by default 256.
    pub width: f64,
    /// The same along z.
    pub length: f64,
    /// The side of a cell of its tracks: 0.005 to 0.25, by default 0.02.
    pub cell_size: f64,
    /// Past this many mebibytes, tracks are compressed and then paged to disk. By default 256.
    pub memory_budget_mb: f64,
    /// Of the heights: up to 32,769. By default 0, with 0 rows, for level ground at y = 0.
    pub columns: u32,
    pub rows: u32,
    /// Of the paint: up to 32,769. By default 0, with 0 rows, for the first layer everywhere.
    pub paint_columns: u32,
    pub paint_rows: u32,
    /// Whether the heights are those of the soil's surface, as a game draws it. By default the soil lies on top.
    pub heights_include_soil: u32,
    /// Leave it 0.
    pub reserved: u32,
}

impl Default for TroddenTerrain {
    fn default() -> Self {
        let field = FieldSettings::default();
        Self {
            tick_rate: field.tick_rate,
            width: 256.0,
            length: 256.0,
            cell_size: field.cell_size,
            memory_budget_mb: field.memory_budget_mb,
            ..Self::zeroed()
        }
    }
}

impl Growing for TroddenTerrain {
    const FIRST_SIZE: usize = 64;
}

/// One of the up to 32 layers that a terrain is painted with. They may have up to 8 different soils.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TroddenLayer {
    pub struct_size: u32,
    /// A TroddenSoil. By default snow.
    pub soil: u32,
    /// How deep it lies: 0 to 2, by default 0.25.
    pub depth: f32,
}

impl Default for TroddenLayer {
    fn default() -> Self {
        Self {
            struct_size: 0,
            soil: TroddenSoil::Snow as u32,
            depth: 0.25,
        }
    }
}

impl Growing for TroddenLayer {
    const FIRST_SIZE: usize = 12;
}

impl TroddenLayer {
    fn layer(self) -> Result<Layer> {
        // Textures change no track, and are never made here.
        let layer = Layer::from(Builtin::Rock);
        Ok(match variant::<TroddenSoil>("soil", self.soil)?.preset()? {
            Some(soil) => layer.with_soil(soil, self.depth),
            None => layer,
        })
    }
}

/// Gives it its defaults. `size` is sizeof *terrain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_terrain_init(
    terrain: *mut TroddenTerrain,
    size: usize,
) -> TroddenStatus {
    init("terrain", terrain, size)
}

/// Gives it its defaults. `size` is sizeof *layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_layer_init(
    layer: *mut TroddenLayer,
    size: usize,
) -> TroddenStatus {
    init("layer", layer, size)
}

/// Builds a terrain. `heights` go row after row. `paint` has, for each of its samples row
/// after row, a weight from 0 to 1 for each layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_ground_new(
    terrain: *const TroddenTerrain,
    layers: *const TroddenLayer,
    layer_count: usize,
    heights: *const f32,
    height_count: usize,
    paint: *const f32,
    paint_count: usize,
    ground: *mut *mut TroddenGround,
) -> TroddenStatus {
    create("ground", ground, || {
        let terrain = read("terrain", terrain)?;
        let layers = read_all("layers", layers, layer_count)?.into_iter();
        let layers: Vec<_> = layers.map(TroddenLayer::layer).collect::<Result<_>>()?;
        let heightfield = terrain.heightfield(slice("heights", heights, height_count)?)?;
        let surface = Terrain::new(heightfield, Material::new(layers))?;
        let maps = terrain.blend_maps(slice("paint", paint, paint_count)?, layer_count)?;
        let mut surface = surface.with_blend_maps(maps)?;
        if terrain.heights_include_soil != 0 {
            surface = lowered(surface)?;
        }
        let field = FieldSettings::default()
            .with_tick_rate(terrain.tick_rate)
            .with_cell_size(terrain.cell_size)
            .with_memory_budget_mb(terrain.memory_budget_mb);
        let ground = Ground::new(surface, field)?;
        Ok(ground.with_page_file(PageFile::default()).into())
    })
}

/// Lowers each height by the soil that lies on it.
fn lowered(terrain: Terrain) -> Result<Terrain> {
    let field = terrain.heightfield();
    let UVec2 {
        x: columns,
        y: rows,
    } = field.heights().size();
    let height = |index: u32| {
        let sample = UVec2::new(index % columns, index / columns);
        let at = sample.as_dvec2() * field.spacing() - field.size() / 2.0;
        field.heights().get(sample.x, sample.y) - terrain.cover(at).total_depth
    };
    let heights = Grid::new(columns, rows, (0..columns * rows).map(height).collect())?;
    let field = Heightfield::new(heights, field.size())?;
    Ok(terrain.with_heightfield(field))
}

impl TroddenTerrain {
    fn heightfield(&self, heights: &[f32]) -> Result<Heightfield> {
        let sides = [self.columns as usize, self.rows as usize];
        check_length("heights", heights.len(), &sides)?;
        let size = DVec2::new(self.width, self.length);
        Ok(match sides {
            [0, 0] => Heightfield::level(size)?,
            _ => Heightfield::new(Grid::new(self.columns, self.rows, heights.to_vec())?, size)?,
        })
    }

    fn blend_maps(&self, paint: &[f32], layers: usize) -> Result<Vec<Grid<[u8; 4]>>> {
        let (columns, rows) = (self.paint_columns, self.paint_rows);
        let sides = [columns as usize, rows as usize, layers];
        check_length("paint", paint.len(), &sides)?;
        if let Some(weight) = paint.iter().find(|weight| !(0.0..=1.0).contains(*weight)) {
            return Err(invalid("a weight of paint", weight, "0 to 1"));
        }
        let map = |first: usize| {
            let level = |weight: &f32| (weight * 255.0).round() as u8;
            let four = |all: &[f32]| std::array::from_fn(|i| all.get(first + i).map_or(0, level));
            let samples = paint.chunks(layers).map(four).collect();
            Ok(Grid::new(columns, rows, samples)?)
        };
        match sides {
            [0, 0, _] => Ok(Vec::new()),
            _ => (0..layers).step_by(4).map(map).collect(),
        }
    }
}
