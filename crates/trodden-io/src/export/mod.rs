//! Bakes a terrain and its tracks into files for other tools.

mod appearance;
mod glb;
mod heights;
mod lattice;
mod layout;
mod maps;
mod options;
mod surface;
mod tracks;

use std::path::Path;

use image::ExtendedColorType;
use trodden::Ground;

use self::lattice::SampleGrid;
use self::layout::Layout;
pub use self::options::{ExportOptions, Preset, Product};
use self::surface::Surface;
use self::tracks::Tracks;
use crate::error::Cause;
use crate::heightmap::Sidecar;
use crate::output::{Sink, Staged, Written, encode_png};
use crate::progress::Progress;
use crate::reading::Reading;
use crate::{Error, Scene};

/// Writes a scene's terrain into `folder`, with the `tracks` of that terrain if there are any.
///
/// Files appear only once all are complete, and none of the scene's inputs is overwritten. The
/// notes give the numbers to enter where the files are imported. For true colours, the scene must
/// have been loaded with its textures. After ticks on a GPU, [`Ground::synchronize`] comes first.
pub fn export(
    scene: &Scene,
    tracks: Option<&Ground>,
    folder: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Written, Error> {
    let folder = folder.as_ref();
    let terrain = scene.terrain.as_ref();
    let terrain =
        terrain.ok_or_else(|| Error::file(folder, "the scene has no [terrain] to export"))?;
    if tracks.is_some_and(|ground| ground.surface().as_terrain().is_none()) {
        return Err(Error::file(
            folder,
            "the tracks are those of a mesh, expected the terrain's",
        ));
    }
    let tracks = tracks.filter(|_| !options.hard_ground).map(Tracks::new);
    let surface = Surface {
        terrain,
        tracks: tracks.as_ref(),
        is_hard: options.hard_ground,
    };
    let layout = Layout::new(terrain, scene.field.cell_size, options)
        .map_err(|cause| Error::file(folder, cause))?;
    let progress = Progress::new(options.progress.clone(), layout.samples());
    let mut exporter = Exporter {
        scene,
        folder,
        options,
        surface,
        reading: Reading::new(&progress),
        staged: Vec::new(),
    };
    if let Some(lattice) = layout.heights {
        exporter.write_heights(lattice)?;
    }
    if let Some(lattice) = layout.weights {
        exporter.write_weights(lattice)?;
    }
    if let Some(lattice) = layout.shares {
        exporter.write_shares(lattice)?;
    }
    if let Some(texels) = layout.texels {
        exporter.write_textures(texels, layout.mesh)?;
    }
    if !scene.meshes.is_empty() {
        exporter.reading.warn(
            folder,
            "only the terrain is exported, not the scene's meshes",
        );
    }
    progress.finish();
    Ok(Written {
        files: exporter
            .staged
            .into_iter()
            .map(Staged::commit)
            .collect::<Result<_, _>>()?,
        notes: exporter.reading.notes,
    })
}

struct Exporter<'a> {
    scene: &'a Scene,
    folder: &'a Path,
    options: &'a ExportOptions,
    surface: Surface<'a>,
    reading: Reading<'a>,
    staged: Vec<Staged>,
}

impl Exporter<'_> {
    fn write(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Sink) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        let path = self.folder.join(name);
        self.scene.check_output(&path)?;
        // A new sidecar beside the scene's own heightmap would change how that is read.
        let mut inputs = self
            .scene
            .inputs
            .iter()
            .flat_map(|input| input.canonicalize());
        let is_beside = |folder: std::path::PathBuf| {
            inputs.any(|input| Sidecar::path(&input) == folder.join(name))
        };
        if self.folder.canonicalize().is_ok_and(is_beside) {
            return Err(Error::file(
                &path,
                "it would describe one of the scene's own files: export to another folder",
            ));
        }
        self.staged.push(Staged::new(&path, write)?);
        Ok(())
    }

    fn write_png(
        &mut self,
        name: &str,
        lattice: SampleGrid,
        color: ExtendedColorType,
        samples: &[u8],
    ) -> Result<(), Error> {
        self.write(name, |sink| {
            encode_png(sink, lattice.samples, color, samples)
        })
    }
}
