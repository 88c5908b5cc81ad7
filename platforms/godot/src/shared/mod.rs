pub mod collider;
pub mod deformer;
