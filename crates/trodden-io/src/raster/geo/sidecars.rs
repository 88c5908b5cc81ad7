//! The files that GIS tools put beside a picture.

use std::path::{Path, PathBuf};

use glam::UVec2;
use rayon::prelude::*;

use super::gdal::six_numbers;
use super::{Crs, Placement, Survey};
use crate::error::Cause;
use crate::raster::{Channel, tiff};
use crate::reading::{Reading, extension, file_name};
use crate::source::FileSystem;

#[derive(Clone, Copy)]
enum Kind {
    World,
    Projection,
    Auxiliary,
    Mask,
}

/// Those that exist, in the order in which they apply.
fn find(picture: &Path, fs: &FileSystem) -> impl Iterator<Item = (Kind, PathBuf)> {
    let (own, lower) = (
        picture.extension().unwrap_or_default().display(),
        extension(picture),
    );
    let ends: String = lower.chars().take(1).chain(lower.chars().last()).collect();
    let candidates = [
        (
            Kind::World,
            vec![format!("{ends}w"), format!("{lower}w"), "wld".into()],
        ),
        (Kind::Projection, vec!["prj".into()]),
        (Kind::Auxiliary, vec![format!("{own}.aux.xml")]),
        (Kind::Mask, vec![format!("{own}.msk")]),
    ];
    candidates
        .into_iter()
        .filter_map(move |(kind, extensions)| {
            let in_either_case = extensions
                .into_iter()
                .flat_map(|end| [end.clone(), end.to_uppercase()]);
            let mut paths = in_either_case.map(|end| picture.with_extension(end));
            Some((kind, paths.find(|path| fs.is_file(path))?))
        })
}

impl Survey {
    pub fn sidecars(picture: &Path, fs: &FileSystem) -> impl Iterator<Item = PathBuf> {
        find(picture, fs).map(|(_, path)| path)
    }

    /// Adds what the files beside a picture of that `size` say.
    pub fn complete(&mut self, picture: &Path, size: UVec2, reading: &mut Reading) {
        for (kind, path) in find(picture, reading.fs) {
            let result = match kind {
                Kind::World if self.placement.is_none() => {
                    self.read_world_file(&path, size, reading)
                }
                Kind::Projection if self.crs.unit.is_none() => self.read_prj(&path, reading),
                Kind::Auxiliary => reading
                    .text(&path)
                    .and_then(|xml| self.read_aux_xml(&xml, size)),
                Kind::Mask if self.missing.is_none() => self.read_mask(&path, size, reading),
                _ => continue,
            };
            match (result, file_name(&path)) {
                (Ok(()), name) => reading.note(picture, format!("read {name}")),
                (Err(fault), name) => self.faults.push(format!("ignored {name}: {fault}")),
            }
        }
    }

    fn read_world_file(
        &mut self,
        path: &Path,
        size: UVec2,
        reading: &Reading,
    ) -> Result<(), Cause> {
        let matrix = six_numbers(reading.text(path)?.split_whitespace())?;
        self.placement = Some(Placement::of_matrix(matrix, size).ok_or("it gives no area")?);
        Ok(())
    }

    fn read_prj(&mut self, path: &Path, reading: &Reading) -> Result<(), Cause> {
        let crs = Crs::parse(&reading.text(path)?)?;
        let height_unit = self.crs.height_unit.or(crs.height_unit);
        let is_depth = self.crs.is_depth || crs.is_depth;
        self.crs = Crs {
            height_unit,
            is_depth,
            ..crs
        };
        Ok(())
    }

    /// A TIFF that is 0 where there is no data.
    fn read_mask(&mut self, path: &Path, size: UVec2, reading: &Reading) -> Result<(), Cause> {
        let mask = tiff::decode(reading.open(path)?)?;
        if mask.size != size {
            return Err(format!("its size is {}, expected {size}", mask.size).into());
        }
        self.missing = Some(
            mask.values(Channel::Red)
                .map(|level| level == 0.0)
                .collect(),
        );
        Ok(())
    }
}
