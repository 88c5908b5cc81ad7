//! Lists that are reused from tick to tick.

/// Gives a list a length, and no particular content. It keeps its memory if that about fits.
pub(super) fn refit<T: bytemuck::Pod>(list: &mut Vec<T>, length: usize) {
    if !(length..=2 * length + 64).contains(&list.capacity()) {
        *list = bytemuck::zeroed_vec(length + length / 16);
    }
    list.resize(length, T::zeroed());
}

/// Empties a list, and gives up the room that it has not needed.
pub(super) fn clear<T>(list: &mut Vec<T>) {
    let room = 2 * list.len() + 32;
    list.clear();
    if list.capacity() > 2 * room {
        list.shrink_to(room);
    }
}
