//! Bakes a terrain and its tracks into files for other tools.

mod appearance;
mod glb;
mod heights;
mod lattice;
mod layout;
mod maps;
mod names;
mod options;
mod settings;
mod surface;
mod terrain3d;
mod textures;
mod tracks;

use std::io::Write;
use std::path::{Path, PathBuf};

use image::ExtendedColorType;
use trodden::Ground;
use trodden::internal::reader::{in_season, season};

use self::lattice::SampleGrid;
use self::layout::Layout;
pub use self::options::{ExportOptions, Preset, Product};
use self::settings::ImportSettings;
use self::surface::Surface;
use self::tracks::Tracks;
use crate::error::{Cause, InFile};
use crate::heightmap::Sidecar;
use crate::output::{Batch, Sink, Written, encode_png};
use crate::paths::resolve;
use crate::progress::Progress;
use crate::reading::Reading;
use crate::{Error, Note, Scene};

/// Writes a scene's terrain into `folder`, with the `tracks` of that terrain if there are any.
///
/// Files appear only once all are complete, never beside older ones that they replace, and none of
/// the scene's inputs is overwritten. `import_settings.json` comes last, with the numbers to enter
/// where the files are imported, and the order of the layers. For true colours, the scene must
/// have been loaded with its textures. After ticks on a GPU, [`Ground::synchronize`] comes first.
pub fn export(
    scene: &Scene,
    tracks: Option<&Ground>,
    folder: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Written, Error> {
    let (batch, notes) = stage(scene, tracks, folder.as_ref(), options)?;
    options.cancel.check()?;
    let files = batch.commit()?;
    Ok(Written { files, notes })
}

fn stage(
    scene: &Scene,
    tracks: Option<&Ground>,
    folder: &Path,
    options: &ExportOptions,
) -> Result<(Batch, Vec<Note>), Error> {
    let terrain = scene.terrain.as_ref();
    let terrain =
        terrain.ok_or_else(|| Error::file(folder, "the scene has no [terrain] to export"))?;
    if tracks.is_some_and(|ground| ground.surface().as_terrain().is_none()) {
        return Err(Error::file(
            folder,
            "the tracks are those of a mesh, expected the terrain's",
        ));
    }
    let weathered = tracks.map(|ground| in_season(terrain.clone(), season(ground)));
    let terrain = weathered.as_ref().unwrap_or(terrain);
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
        settings: ImportSettings::new(options.preset, terrain.material()),
        batch: Batch::default(),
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
    if let Some(lattice) = layout.holes {
        exporter.write_holes(lattice)?;
    }
    if let Some(texels) = layout.texels {
        exporter.write_baked_maps(texels, layout.mesh)?;
    }
    if let Some(vertices) = layout.vertices {
        exporter.write_vertex_maps(vertices)?;
    }
    if options.textures {
        exporter.write_layer_textures()?;
    }
    exporter.write_settings()?;
    for warning in layout.warnings {
        exporter.reading.warn(folder, warning);
    }
    if !scene.meshes.is_empty() {
        exporter.reading.warn(
            folder,
            "only the terrain is exported, not the scene's meshes",
        );
    }
    progress.finish();
    Ok((exporter.batch, exporter.reading.notes))
}

struct Exporter<'a> {
    scene: &'a Scene,
    folder: &'a Path,
    options: &'a ExportOptions,
    surface: Surface<'a>,
    reading: Reading<'a>,
    settings: ImportSettings,
    batch: Batch,
}

impl Exporter<'_> {
    /// The path of a file of the export, unless writing it would change the scene.
    fn claim(&mut self, name: &str) -> Result<PathBuf, Error> {
        self.options.cancel.check()?;
        let path = self.folder.join(name);
        self.scene.check_output(&path)?;
        // A new sidecar beside the scene's own heightmap would change how that is read.
        let target = resolve(&path).in_file(&path)?;
        let describes =
            |input: &PathBuf| resolve(&Sidecar::path(input)).is_ok_and(|sidecar| sidecar == target);
        if self.scene.inputs.iter().any(describes) {
            return Err(Error::file(
                &path,
                "it would describe one of the scene's own files: export to another folder",
            ));
        }
        self.settings.files.push(name.into());
        Ok(path)
    }

    fn write(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Sink) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        let path = self.claim(name)?;
        self.batch.add(&path, write)
    }

    fn write_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.write(name, |sink| Ok(sink.write_all(bytes)?))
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;

    use super::*;
    use crate::LoadOptions;

    fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
        let entries = folder.read_dir().unwrap().flatten();
        let read = |entry: fs::DirEntry| {
            (
                entry.file_name().into_string().unwrap(),
                fs::read(entry.path()).unwrap(),
            )
        };
        entries.map(read).collect()
    }

    #[test]
    fn a_kill_after_any_step_leaves_files_of_one_export_and_the_next_cleans_up() {
        let root = tempfile::tempdir().unwrap();
        let [old, new] = [("old", 4, 5), ("new", 8, 9)].map(|(name, size, resolution)| {
            let heights = (0..4u16).flat_map(|i| (i * size).to_le_bytes());
            fs::write(root.path().join("in.r16"), heights.collect::<Vec<_>>()).unwrap();
            let text = format!("terrain = {{ heightmap = 'in.r16', size = {size} }}");
            let scene = Scene::parse(&text, root.path(), &LoadOptions::default()).unwrap();
            let options = ExportOptions {
                products: vec![Product::Png, Product::R16, Product::Exr],
                resolution: Some(resolution),
                ..Default::default()
            };
            export(&scene, None, root.path().join(name), &options).unwrap();
            (scene, options, contents(&root.path().join(name)))
        });
        assert!(old.2.iter().all(|(name, bytes)| new.2[name] != *bytes));

        let out = root.path().join("out");
        for steps in 0.. {
            export(&old.0, None, &out, &old.1).unwrap();
            assert!(contents(&out) == old.2, "before {steps} steps");
            let (batch, _) = stage(&new.0, None, &out, &new.1).unwrap();
            let is_complete = batch.kill_after(steps);

            let mut left = contents(&out);
            assert!(left.keys().any(|name| name.starts_with('.')));
            left.retain(|name, _| !name.starts_with('.'));
            let are_of =
                |all: &BTreeMap<_, _>| left.iter().all(|(name, bytes)| all[name] == *bytes);
            assert!(are_of(&old.2) || are_of(&new.2), "after {steps} steps");
            for name in left.keys() {
                let sidecar = Sidecar::path(Path::new(name));
                assert!(
                    left.contains_key(sidecar.to_str().unwrap()),
                    "{name} after {steps} steps"
                );
            }
            assert_eq!(
                left.contains_key("import_settings.json"),
                left.len() == new.2.len()
            );
            if is_complete {
                return assert!(left == new.2);
            }
        }
    }
}
