/// Layers that are left out of the picture. Indices count the painted layers, and then the overlays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LayerFilter {
    /// A bit for each. A painted layer takes the look of the first that is not hidden.
    pub hidden: u64,
    /// If there is one, other overlays are hidden and other painted layers are dark.
    pub solo: Option<usize>,
}
