//! Lets Bevy's pointers hit the displaced surface.

use bevy::picking::PickingSystems;
use bevy::picking::backend::ray::RayMap;
use bevy::picking::backend::{HitData, PointerHits};
use bevy::prelude::*;

use crate::Grounds;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        PreUpdate,
        pick.run_if(resource_exists::<RayMap>)
            .in_set(PickingSystems::Backend),
    );
}

fn pick(
    rays: Res<RayMap>,
    cameras: Query<&Camera>,
    shown: Query<&InheritedVisibility>,
    grounds: Grounds,
    mut messages: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        let hits = grounds
            .hits(ray, f32::MAX)
            .filter(|hit| shown.get(hit.ground).is_ok_and(|shown| shown.get()));
        let picks: Vec<_> = hits
            .map(|hit| {
                (
                    hit.ground,
                    HitData::new(
                        id.camera,
                        hit.position.distance(ray.origin),
                        Some(hit.position),
                        Some(hit.normal),
                    ),
                )
            })
            .collect();
        if let (Ok(camera), false) = (cameras.get(id.camera), picks.is_empty()) {
            messages.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
