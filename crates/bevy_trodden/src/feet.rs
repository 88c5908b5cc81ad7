use bevy::prelude::*;

use crate::Deformer;

/// Seconds after which bones that are all missing are warned of.
const PATIENCE: f32 = 5.0;

/// Puts a [`Deformer`] on each named bone of the character that this entity spawns, once it has.
///
/// The character is taken to be as glTF has it at rest: facing +z, with its soles at y = 0. From that
/// pose each bone gets its height above the sole, and its right axis.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct Feet {
    feet: Vec<(String, Deformer)>,
    /// Seconds for which it has had names below it, and none of them a foot's.
    waited: f32,
}

impl Feet {
    /// Each foot is the name of a bone, and what it presses with.
    pub fn new(feet: impl IntoIterator<Item = (impl Into<String>, Deformer)>) -> Self {
        let feet = feet
            .into_iter()
            .map(|(name, deformer)| (name.into(), deformer));
        Self {
            feet: feet.collect(),
            waited: 0.0,
        }
    }
}

pub(crate) fn find_bones(
    mut commands: Commands,
    mut characters: Query<(Entity, &mut Feet)>,
    children: Query<&Children>,
    names: Query<&Name>,
    transforms: TransformHelper,
    time: Res<Time>,
) {
    let pose = |entity| {
        let pose = transforms.compute_global_transform(entity).ok();
        pose.filter(|pose| pose.affine().inverse().is_finite())
    };
    for (character, mut wanted) in &mut characters {
        let bones: Vec<_> = children
            .iter_descendants(character)
            .filter_map(|bone| Some((bone, names.get(bone).ok()?.as_str())))
            .collect();
        let Some(body) = pose(character).filter(|_| !bones.is_empty()) else {
            continue;
        };
        let find = |name: &str| bones.iter().find(|bone| bone.1 == name).map(|bone| bone.0);
        let warn_of = |name: &str| {
            let all: Vec<_> = bones.iter().map(|(_, name)| *name).collect();
            warn!(
                "{character} has no bone named {name}; it has {}",
                all.join(", ")
            );
        };
        // A camera or a sword may hang on it while its model is still loading.
        if wanted.feet.iter().all(|(name, _)| find(name).is_none()) {
            let was_patient = wanted.waited <= PATIENCE;
            wanted.waited += time.delta_secs();
            if was_patient && wanted.waited > PATIENCE {
                wanted.feet.iter().for_each(|(name, _)| warn_of(name));
            }
            continue;
        }
        commands.entity(character).try_remove::<Feet>();
        for (name, deformer) in &wanted.feet {
            let Some((bone, pose)) = find(name).and_then(|bone| Some((bone, pose(bone)?))) else {
                warn_of(name);
                continue;
            };
            let height = (pose.translation() - body.translation()).dot(*body.up());
            let right = Dir3::new(pose.affine().inverse().transform_vector3(*body.left()));
            let deformer = deformer
                .clone()
                .with_offset(deformer.offset.with_y(-height));
            commands
                .entity(bone)
                .try_insert(deformer.with_right(right.unwrap_or(Dir3::X)));
        }
    }
}
