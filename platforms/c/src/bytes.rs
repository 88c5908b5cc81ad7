//! Bytes that the library hands out.

use crate::pointer::{free, optional};

/// Bytes that the library has made, such as a save or a tick.
pub struct TroddenBytes(pub Vec<u8>);

unsafe fn contents<'a>(bytes: *const TroddenBytes) -> Option<&'a [u8]> {
    Some(&optional("bytes", bytes).ok()??.0)
}

/// The first of them, which lasts until they are freed. NULL for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_bytes_data(bytes: *const TroddenBytes) -> *const u8 {
    contents(bytes).map_or(std::ptr::null(), <[u8]>::as_ptr)
}

/// How many there are. 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_bytes_length(bytes: *const TroddenBytes) -> usize {
    contents(bytes).map_or(0, <[u8]>::len)
}

/// Frees them. NULL is allowed, as in every _free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trodden_bytes_free(bytes: *mut TroddenBytes) {
    free(bytes)
}
