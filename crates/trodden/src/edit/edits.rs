//! What sculpting and painting have changed, as ticks and saves carry it. `docs/formats.md` describes
//! the bytes.

use std::sync::Arc;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use glam::UVec2;

use super::maps::{Sample, WORKING_SIDES, resampled};
use crate::bytes::{Reader, Writer};
use crate::error::check_range;
use crate::grid::{blocks_of, within};
use crate::{Error, Grid, Heightfield, Material, Surface, planes};

/// The numbers of the maps. The last two are those of the first overlay's mask and the first blend map.
const HEIGHTS: u8 = 0;
const HOLES: u8 = 1;
const WEIGHTS: u8 = 2;
const MASKS: u8 = 4;
const BLEND_MAPS: u8 = 8;
const MAPS: u8 = BLEND_MAPS + (Material::MAX_LAYERS / 4) as u8;

/// New samples for a surface's maps. Making them twice is making them once.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edits(Vec<MapEdit>);

#[derive(Clone, Debug, PartialEq)]
struct MapEdit {
    map: u8,
    /// What the map is resampled to first. 0 removes it.
    size: UVec2,
    /// The first and last sample of each rectangle that has changed.
    areas: Vec<[UVec2; 2]>,
    /// Those of each in turn, row after row.
    samples: Vec<u8>,
}

impl Edits {
    /// What makes one surface into another that [`is_edit_of`](Surface::is_edit_of) it.
    pub fn between(old: &Surface, new: &Surface) -> Self {
        // The material may have gained or lost layers since.
        let (old, mut edits) = (&new.clone().with_own_maps_of(old), Vec::new());
        match (old, new) {
            (Surface::Terrain(old), Surface::Terrain(new)) => {
                let [from, to] = [old, new].map(|terrain| Some(terrain.heightfield.heights()));
                edits.extend(MapEdit::between(HEIGHTS, from, to, 0.0));
                edits.extend(MapEdit::between(HOLES, old.holes(), new.holes(), 0));
            }
            (Surface::Mesh(old), Surface::Mesh(new))
                if !Arc::ptr_eq(&old.weights, &new.weights) =>
            {
                let size = UVec2::new(new.weights.len() as u32, 1);
                let [from, to] = [old, new].map(|mesh| |at: UVec2| mesh.weights[at.x as usize]);
                edits.push(MapEdit::new(WEIGHTS, size, blocks_of(size), from, to));
            }
            _ => {}
        }
        let overlays = old.material().overlays.iter().zip(&new.material().overlays);
        for ((old, new), map) in overlays.zip(MASKS..) {
            edits.extend(MapEdit::between(
                map,
                old.mask.as_ref(),
                new.mask.as_ref(),
                255,
            ));
        }
        for (index, map) in (BLEND_MAPS..MAPS).enumerate() {
            let [from, to] = [old, new].map(|surface| surface.painted().get(index));
            edits.extend(MapEdit::between(map, from, to, [0; 4]));
        }
        Self(edits)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes them on a surface. After an error that may have some of them.
    pub fn apply(&self, surface: &mut Surface) -> Result<(), Error> {
        let largest = surface.largest_map();
        let apply = |edit: &MapEdit| {
            (edit.map == WEIGHTS || edit.size.cmple(largest).all()).then_some(())?;
            edit.apply(surface)
        };
        let why = "the edits do not fit this ground's maps";
        (self.0.iter().try_for_each(apply)).ok_or_else(|| Error::Mismatch(why.into()))?;
        surface.bake();
        Ok(())
    }

    pub fn fit(&self, surface: &Surface) -> bool {
        self.apply(&mut surface.clone()).is_ok()
    }

    pub fn write(&self, out: &mut Writer) {
        out.put(self.0.len() as u8);
        for edit in &self.0 {
            out.put(edit.map);
            out.put(edit.size);
            out.list(&edit.areas);
            out.list(&planes::compress(&edit.samples, sample_bytes(edit.map), 2));
        }
    }

    pub fn read(input: &mut Reader) -> Result<Self, Error> {
        let edits: Vec<_> = (0..input.get::<u8>()?)
            .map(|_| MapEdit::read(input))
            .collect::<Result<_, _>>()?;
        match edits.is_sorted_by(|a, b| a.map < b.map) {
            true => Ok(Self(edits)),
            false => Err(input.refuse("is corrupt: it edits a map twice")),
        }
    }
}

fn sample_bytes(map: u8) -> usize {
    match map {
        WEIGHTS => 16,
        HEIGHTS | BLEND_MAPS.. => 4,
        _ => 1,
    }
}

impl MapEdit {
    /// The samples that differ within some blocks.
    fn new<T: Pod>(
        map: u8,
        size: UVec2,
        blocks: Vec<[UVec2; 2]>,
        old: impl Fn(UVec2) -> T,
        new: impl Fn(UVec2) -> T,
    ) -> Self {
        let changed = |[first, last]: [UVec2; 2]| {
            let differing =
                within(first, last).filter(|&at| bytes_of(&old(at)) != bytes_of(&new(at)));
            (differing.map(|at| [at; 2])).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        let areas: Vec<_> = blocks.into_iter().filter_map(changed).collect();
        let mut samples = Vec::new();
        for at in areas.iter().flat_map(|&[first, last]| within(first, last)) {
            samples.extend(bytes_of(&new(at)));
        }
        Self {
            map,
            size,
            areas,
            samples,
        }
    }

    /// None if the maps are alike. One that is missing holds `blank`.
    fn between<T: Sample>(
        map: u8,
        old: Option<&Grid<T>>,
        new: Option<&Grid<T>>,
        blank: T,
    ) -> Option<Self> {
        let Some(new) = new else {
            return old.map(|_| Self::new(map, UVec2::ZERO, Vec::new(), |_| blank, |_| blank));
        };
        let (size, had_size) = (new.size(), old.map(Grid::size));
        let old = resampled(old.unwrap_or(&Grid::uniform(blank)), size);
        let blocks = old.differences(new).unwrap_or_else(|| blocks_of(size));
        let edit = Self::new(
            map,
            size,
            blocks,
            |at| old.get(at.x, at.y),
            |at| new.get(at.x, at.y),
        );
        (had_size != Some(size) || !edit.areas.is_empty()).then_some(edit)
    }

    fn samples<T: Pod>(&self) -> impl Iterator<Item = (UVec2, T)> {
        let places = self
            .areas
            .iter()
            .flat_map(|&[first, last]| within(first, last));
        places.zip(self.samples.chunks(size_of::<T>()).map(pod_read_unaligned))
    }

    /// The map after it. None if it is removed.
    fn applied<T: Sample>(&self, map: Option<&Grid<T>>, blank: T) -> Option<Grid<T>> {
        (self.size != UVec2::ZERO).then_some(())?;
        let mut map = resampled(map.unwrap_or(&Grid::uniform(blank)), self.size);
        for (at, sample) in self.samples() {
            if map.get(at.x, at.y) != sample {
                map.set(at, sample);
            }
        }
        Some(map)
    }

    /// None if the surface can have no such map.
    fn apply(&self, surface: &mut Surface) -> Option<()> {
        match (self.map, &mut *surface) {
            (HEIGHTS, Surface::Terrain(terrain)) if self.size != UVec2::ZERO => {
                let ground = &mut terrain.heightfield;
                ground.resample(self.size).ok()?;
                for (at, height) in self.samples::<f32>() {
                    if ground.heights().get(at.x, at.y).to_bits() != height.to_bits() {
                        ground.set(at, height);
                    }
                }
            }
            (HOLES, Surface::Terrain(terrain)) => terrain.holes = self.applied(terrain.holes(), 0),
            (WEIGHTS, Surface::Mesh(mesh))
                if self.size == UVec2::new(mesh.weights.len() as u32, 1) =>
            {
                for (at, weights) in self.samples::<[f32; 4]>() {
                    if mesh.weights[at.x as usize] != weights {
                        Arc::make_mut(&mut mesh.weights)[at.x as usize] = weights;
                    }
                }
            }
            (MASKS..BLEND_MAPS, _) => {
                let overlay = surface
                    .parts_mut()
                    .0
                    .overlays
                    .get_mut(usize::from(self.map - MASKS))?;
                overlay.mask = self.applied(overlay.mask.as_ref(), 255);
            }
            (BLEND_MAPS.., _) => {
                let (index, most) = (
                    usize::from(self.map - BLEND_MAPS),
                    surface.most_blend_maps(),
                );
                let maps = surface.parts_mut().1;
                (self.size == UVec2::ZERO || index < most.min(maps.len() + 1)).then_some(())?;
                match self.applied(maps.get(index), [0; 4]) {
                    Some(map) if index < maps.len() => maps[index] = map,
                    Some(map) => maps.push(map),
                    None => maps.truncate(index),
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn read(input: &mut Reader) -> Result<Self, Error> {
        let (map, size, areas): (u8, UVec2, Vec<[UVec2; 2]>) =
            (input.get()?, input.get()?, input.list()?);
        check_range("an edit's map", map, 0..=MAPS - 1)?;
        let is_inside =
            |[first, last]: &[UVec2; 2]| first.cmple(*last).all() && last.cmplt(size).all();
        let area = |size: UVec2| size.as_u64vec2().element_product();
        let sum =
            |sum: u64, &[first, last]: &[UVec2; 2]| sum.saturating_add(area(last - first + 1));
        let count = (areas.iter().all(is_inside) && (size.x == 0) == (size.y == 0))
            .then(|| areas.iter().fold(0, sum))
            .filter(|&count| count <= area(size).min(u32::MAX.into()));
        let stream = input.list()?;
        let samples = count
            .and_then(|count| planes::decompress(&stream, sample_bytes(map), count as usize))
            .ok_or_else(|| input.refuse("is corrupt: an edit does not unpack"))?;
        let floats = samples.chunks(4).map(pod_read_unaligned::<f32>);
        let (name, range) = match map {
            HEIGHTS => (
                "a height",
                -Heightfield::MAX_HEIGHT..=Heightfield::MAX_HEIGHT,
            ),
            _ => ("a weight", f32::MIN..=f32::MAX),
        };
        if matches!(map, HEIGHTS | WEIGHTS) {
            { floats }.try_for_each(|float| check_range(name, float, range.clone()))?;
        }
        Ok(Self {
            map,
            size,
            areas,
            samples,
        })
    }
}

impl Surface {
    /// Whether [`Edits`] can give `old` this surface's maps. Otherwise it is another level.
    pub(crate) fn is_edit_of(&self, old: &Self) -> bool {
        let is_same_shape = match (self, old) {
            (Self::Terrain(new), Self::Terrain(old)) => {
                let (new, old) = (&new.heightfield, &old.heightfield);
                // Resampling drops them.
                let kept = old
                    .surroundings()
                    .filter(|_| new.heights().size() == old.heights().size());
                new.size() == old.size() && new.surroundings() == kept
            }
            (Self::Mesh(new), Self::Mesh(old)) => Arc::ptr_eq(&new.shell, &old.shell),
            _ => false,
        };
        is_same_shape
            && self.largest_map().cmple(old.largest_map()).all()
            && self.painted().len()
                <= self
                    .material()
                    .layers
                    .len()
                    .div_ceil(4)
                    .max(old.painted().len())
    }

    /// Whether it has the heights, paint and holes of another surface. That takes no time for a clone.
    pub(crate) fn has_maps_of(&self, other: &Self) -> bool {
        let is_same_shape = match (self, other) {
            (Self::Terrain(a), Self::Terrain(b)) => {
                a.heightfield == b.heightfield && a.holes == b.holes
            }
            (Self::Mesh(a), Self::Mesh(b)) => Arc::ptr_eq(&a.weights, &b.weights),
            _ => false,
        };
        is_same_shape && self.painted() == other.painted() && self.own_masks().eq(other.own_masks())
    }

    /// With the heights, paint and holes of a surface that it [`is_edit_of`](Self::is_edit_of).
    pub(crate) fn with_maps_of(self, other: &Self) -> Self {
        let mut surface = self.with_own_maps_of(other);
        surface.bake();
        surface
    }

    /// The same, with what is baked left as it was.
    fn with_own_maps_of(mut self, other: &Self) -> Self {
        match (&mut self, other) {
            (Self::Terrain(own), Self::Terrain(other)) => {
                (own.heightfield, own.holes) = (other.heightfield.clone(), other.holes.clone());
            }
            (Self::Mesh(own), Self::Mesh(other)) => own.weights = other.weights.clone(),
            _ => {}
        }
        let (material, blend_maps) = self.parts_mut();
        *blend_maps = other.painted().to_vec();
        for (overlay, mask) in material.overlays.iter_mut().zip(other.own_masks()) {
            overlay.mask = mask.cloned();
        }
        self
    }

    fn own_masks(&self) -> impl Iterator<Item = Option<&Grid<u8>>> {
        self.material()
            .overlays
            .iter()
            .map(|overlay| overlay.mask.as_ref())
    }

    pub(crate) fn parts_mut(&mut self) -> (&mut Material, &mut Vec<Grid<[u8; 4]>>) {
        match self {
            Self::Terrain(terrain) => (&mut terrain.material, &mut terrain.blend_maps),
            Self::Mesh(mesh) => (&mut mesh.material, &mut mesh.blend_maps),
        }
    }

    /// No tool makes a larger map on it, so a few bytes of an edit cannot ask for one either.
    fn largest_map(&self) -> UVec2 {
        let terrain = self.as_terrain();
        let masks = self
            .own_masks()
            .chain(terrain.map(|terrain| terrain.holes()));
        (masks.flatten().map(Grid::size))
            .chain(self.painted().iter().map(Grid::size))
            .chain(terrain.map(|terrain| terrain.heightfield.heights().size()))
            .fold(UVec2::splat(WORKING_SIDES[1]), UVec2::max)
    }

    fn most_blend_maps(&self) -> usize {
        (self.material().layers.len().div_ceil(4)).max(self.painted().len())
    }
}
