//! Compresses a list of items of one size, of which each is much like the one before.
//!
//! Plane `i` has byte `i` of each item, less that of the item before. The planes are a raw Deflate stream.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

/// Items of `stride` bytes each, at a `level` of Deflate.
pub(crate) fn compress(items: &[u8], stride: usize, level: u8) -> Vec<u8> {
    let mut planes = Vec::with_capacity(items.len());
    for plane in 0..stride {
        let (bytes, mut before) = (items.iter().skip(plane).step_by(stride), 0);
        planes.extend(bytes.map(|&byte| byte.wrapping_sub(std::mem::replace(&mut before, byte))));
    }
    compress_to_vec(&planes, level)
}

/// None unless the stream holds just `count` items.
pub(crate) fn decompress(stream: &[u8], stride: usize, count: usize) -> Option<Vec<u8>> {
    let length = count.checked_mul(stride)?;
    let planes = decompress_to_vec_with_limit(stream, length.max(1)).ok();
    let planes = planes.filter(|planes| planes.len() == length)?;
    let mut items = vec![0; length];
    for (plane, steps) in planes.chunks(count.max(1)).enumerate() {
        let mut byte = 0u8;
        for (own, &step) in items[plane..].iter_mut().step_by(stride).zip(steps) {
            byte = byte.wrapping_add(step);
            *own = byte;
        }
    }
    Some(items)
}
