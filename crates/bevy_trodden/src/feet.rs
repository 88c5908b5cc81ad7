use bevy::prelude::*;

use crate::Deformer;

/// Puts a [`Deformer`] on each named bone of the character that this entity spawns, once it has.
///
/// The character is taken to be as glTF has it at rest: facing +z, with its soles at y = 0. From that
/// pose each bone gets its height above the sole, and its right axis.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct Feet(Vec<(String, Deformer)>);

impl Feet {
    /// Each foot is the name of a bone, and what it presses with.
    pub fn new(feet: impl IntoIterator<Item = (impl Into<String>, Deformer)>) -> Self {
        Self(
            feet.into_iter()
                .map(|(name, deformer)| (name.into(), deformer))
                .collect(),
        )
    }
}

pub(crate) fn find_bones(
    mut commands: Commands,
    characters: Query<(Entity, &Feet)>,
    children: Query<&Children>,
    names: Query<&Name>,
    transforms: TransformHelper,
) -> Result {
    for (character, Feet(feet)) in &characters {
        let named = children
            .iter_descendants(character)
            .filter_map(|bone| Some((bone, names.get(bone).ok()?.as_str())));
        let bones: Vec<_> = named.collect();
        if bones.is_empty() {
            continue;
        }
        commands.entity(character).remove::<Feet>();
        let body = transforms.compute_global_transform(character)?;
        for (name, deformer) in feet {
            let Some(&(bone, _)) = bones.iter().find(|(_, other)| other == name) else {
                let all: Vec<_> = bones.iter().map(|(_, name)| *name).collect();
                warn!(
                    "{character} has no bone named {name}; it has {}",
                    all.join(", ")
                );
                continue;
            };
            let pose = transforms.compute_global_transform(bone)?;
            let height = (pose.translation() - body.translation()).dot(*body.up());
            let right = Dir3::new(pose.affine().inverse().transform_vector3(*body.left()))
                .unwrap_or(Dir3::X);
            let offset = deformer.offset.with_y(-height);
            commands
                .entity(bone)
                .insert(deformer.clone().with_offset(offset).with_right(right));
        }
    }
    Ok(())
}
