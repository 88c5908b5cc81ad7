/// A layer or an overlay, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// Among the painted layers.
    Layer(usize),
    /// Among the overlays.
    Overlay(usize),
}
