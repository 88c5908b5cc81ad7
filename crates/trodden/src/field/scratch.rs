//! Lists that are reused from tick to tick.

/// Gives a list a length, and no particular content. It keeps its memory if that about fits.
pub(super) fn refit<T: bytemuck::Pod>(list: &mut Vec<T>, length: usize) {
    if !(length..=2 * length + 64).contains(&list.capacity()) {
        *list = bytemuck::zeroed_vec(length + length / 16);
    }
    list.resize(length, T::zeroed());
}
