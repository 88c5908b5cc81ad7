use bevy::prelude::*;
use trodden::{Error, FieldSettings, Surface};
use trodden_io::PageFile;

/// A terrain or a mesh that takes tracks and keeps them.
///
/// It derefs to [`trodden::Ground`], which has what a system may ask of it: `press`, `set_weather`,
/// `reset`, `save`, `load`, `set_material` and more. The plugin ticks it, and keeps its pose at that
/// of its entity, which may move.
#[derive(Component, Debug, Deref, DerefMut)]
#[require(Transform, Visibility, Subdivision)]
pub struct Ground {
    #[deref]
    inner: trodden::Ground,
    /// Its own space within its entity's. It undoes the scale and the turn that are in its mesh already.
    pub(crate) placement: Transform,
    pub(crate) has_executor: bool,
}

impl Ground {
    /// Undisturbed ground, with 2 cm cells and 256 MiB of memory. Past that, tracks are paged to a
    /// [`PageFile`].
    pub fn new(surface: impl Into<Surface>) -> Self {
        Self::with_settings(surface, default()).expect("the default settings are valid")
    }

    /// As [`new`](Self::new), with other settings.
    pub fn with_settings(
        surface: impl Into<Surface>,
        settings: FieldSettings,
    ) -> Result<Self, Error> {
        trodden::Ground::new(surface, settings).map(Self::from)
    }

    /// A ground of the core, with the transform of its pose.
    pub fn placed(ground: trodden::Ground) -> (Self, Transform) {
        let (scale, rotation, translation) = ground.pose().to_scale_rotation_translation();
        let transform = Transform {
            translation: translation.as_vec3(),
            rotation: rotation.as_quat(),
            scale: scale.as_vec3(),
        };
        (ground.into(), transform)
    }
}

impl From<trodden::Ground> for Ground {
    fn from(ground: trodden::Ground) -> Self {
        Self {
            inner: ground.with_page_file(PageFile::default()),
            placement: Transform::IDENTITY,
            has_executor: false,
        }
    }
}

pub(crate) fn follow_transforms(
    mut grounds: Query<(Entity, &mut Ground)>,
    transforms: TransformHelper,
) {
    for (entity, mut ground) in &mut grounds {
        let Ok(transform) = transforms.compute_global_transform(entity) else {
            continue;
        };
        let pose =
            transform.affine().as_daffine3() * ground.placement.compute_affine().as_daffine3();
        if pose != ground.pose()
            && let Err(error) = ground.set_pose(pose)
        {
            warn_once!("ground {entity} stays where it was, since {error}");
        }
    }
}

/// How finely a [`Ground`] is cut into triangles, by its distance from the nearest camera. Rough
/// terrain and tracks are cut finer than smooth ground.
///
/// Up to four cameras count. Detail changes continuously, without cracks or pops.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Subdivision {
    /// Metres within which it is densest: two vertices to a cell of the field. By default 1.
    pub near: f32,
    /// Metres beyond which tracks are cut hardly finer than plain ground. By default 25.
    pub far: f32,
    /// The most segments that an edge of the mesh or of the heightmap is cut into. A heightmap's
    /// edge counts as a metre at the most. By default there is no limit.
    pub max: Option<u32>,
}

impl Default for Subdivision {
    fn default() -> Self {
        Self::new(1.0, 25.0)
    }
}

impl Subdivision {
    /// Sets [`near`](Self::near) and [`far`](Self::far).
    pub fn new(near: f32, far: f32) -> Self {
        Self {
            near,
            far,
            max: None,
        }
    }

    /// Sets [`max`](Self::max).
    pub fn with_max(self, max: impl Into<Option<u32>>) -> Self {
        Self {
            max: max.into(),
            ..self
        }
    }
}
