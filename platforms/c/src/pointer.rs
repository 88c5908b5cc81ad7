//! All that follows a caller's pointers. Each function checks what can be checked, and names the
//! argument in its error. For the rest, see the crate's note on safety.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use bytemuck::Pod;

use crate::status::{Result, TroddenStatus, guard, invalid};

fn check<T>(name: &str, pointer: *const T, count: usize) -> Result {
    if pointer.is_null() {
        Err(invalid(name, "NULL", "a pointer"))
    } else if !pointer.is_aligned() {
        let expected = format_args!("a multiple of {}", align_of::<T>());
        Err(invalid(name, format_args!("{pointer:p}"), expected))
    } else if std::alloc::Layout::array::<T>(count).is_err() {
        let name = format_args!("the length of {name}");
        Err(invalid(name, count, "what fits in memory"))
    } else {
        Ok(())
    }
}

/// A value or a handle. Handles change only through their locks, so none is ever borrowed mutably.
pub unsafe fn get<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    check(name, pointer, 1).map(|()| &*pointer)
}

/// As [`get`], where null is allowed.
pub unsafe fn optional<'a, T>(name: &str, pointer: *const T) -> Result<Option<&'a T>> {
    (!pointer.is_null()).then(|| get(name, pointer)).transpose()
}

pub unsafe fn slice<'a, T>(name: &str, first: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ => check(name, first, count).map(|()| std::slice::from_raw_parts(first, count)),
    }
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    check(name, pointer, 1)?;
    let text = CStr::from_ptr(pointer);
    (text.to_str()).map_err(|_| invalid(name, text.to_string_lossy(), "UTF-8"))
}

/// Room for results, which the caller need not have initialised.
pub unsafe fn room<'a, T>(
    name: &str,
    first: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>]> {
    match count {
        0 => Ok(&mut []),
        _ => {
            check(name, first, count).map(|()| std::slice::from_raw_parts_mut(first.cast(), count))
        }
    }
}

/// Room for one result.
pub unsafe fn out<'a, T>(name: &str, pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    Ok(&mut room(name, pointer, 1)?[0])
}

/// Gives the caller a handle of what `make` returns, or null if that fails.
pub unsafe fn create<T>(
    name: &str,
    handle: *mut *mut T,
    make: impl FnOnce() -> Result<T>,
) -> TroddenStatus {
    guard(|| {
        let handle = out(name, handle)?.write(std::ptr::null_mut());
        *handle = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// Takes back a handle, or null.
pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        guard(|| {
            drop(Box::from_raw(handle));
            Ok(())
        });
    }
}

/// A struct that starts with its size as a `u32`, and to whose end later releases may add. Being
/// `Pod` it has no padding, so each addition changes its size. None may raise its alignment.
pub trait Growing: Pod + Default {
    /// Its size in the release that brought it. This never changes.
    const FIRST_SIZE: usize;
}

/// Refuses a size that no release so far has given the struct.
fn check_size<T: Growing>(name: &str, size: usize) -> Result<usize> {
    let most = size_of::<T>();
    if (T::FIRST_SIZE..=most).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(size);
    }
    let expected = format_args!("its sizeof, which is {most} in this release");
    Err(invalid(format!("struct_size of {name}"), size, expected))
}

unsafe fn size_of_callers<T: Growing>(name: &str, pointer: *const T) -> Result<usize> {
    check(name, pointer, 1)?;
    check_size::<T>(name, pointer.cast::<u32>().read() as usize)
}

/// What an older caller's struct lacks has its default.
fn complete<T: Growing>(bytes: &[u8]) -> T {
    let mut value = T::default();
    bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(bytes);
    value
}

pub unsafe fn read<T: Growing>(name: &str, pointer: *const T) -> Result<T> {
    slice(name, pointer.cast(), size_of_callers(name, pointer)?).map(complete)
}

/// An array, whose stride is the size that its structs give.
pub unsafe fn read_all<T: Growing>(name: &str, first: *const T, count: usize) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    check(name, first, count)?;
    let size = size_of_callers(name, first)?;
    let each = |(index, bytes): (usize, &[u8])| {
        let own = bytemuck::pod_read_unaligned::<u32>(&bytes[..4]);
        let wrong = || invalid(format!("struct_size of {name}[{index}]"), own, size);
        (own as usize == size)
            .then(|| complete(bytes))
            .ok_or_else(wrong)
    };
    let structs = slice(name, first.cast(), size * count)?.chunks(size);
    structs.enumerate().map(each).collect()
}

/// A caller's struct to fill, past its size. It is checked before anything changes.
pub struct Answer<'a, T>(&'a mut [MaybeUninit<u8>], PhantomData<T>);

pub unsafe fn answer<'a, T: Growing>(name: &str, pointer: *mut T) -> Result<Answer<'a, T>> {
    let bytes = room(name, pointer.cast(), size_of_callers(name, pointer)?)?;
    Ok(Answer(&mut bytes[4..], PhantomData))
}

impl<T: Growing> Answer<'_, T> {
    pub fn give(self, value: T) -> Result {
        (self.0).write_copy_of_slice(&bytemuck::bytes_of(&value)[4..][..self.0.len()]);
        Ok(())
    }
}

/// Gives a caller's struct of that size its defaults.
pub unsafe fn init<T: Growing>(name: &str, pointer: *mut T, size: usize) -> TroddenStatus {
    guard(|| {
        let size = check_size::<T>(name, size)?;
        out(name, pointer.cast::<u32>())?.write(size as u32);
        answer(name, pointer)?.give(T::default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct of two words that a later release has given a third.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, bytemuck::Zeroable)]
    struct Grown([u32; 3]);

    impl Default for Grown {
        fn default() -> Self {
            Self([0, 10, 20])
        }
    }

    impl Growing for Grown {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn an_older_callers_structs_are_completed_and_never_overrun() {
        let mut words = [8, 1, 8, 2];
        let first = words.as_mut_ptr().cast::<Grown>();
        unsafe {
            let both = read_all("both", first, 2).unwrap();
            assert_eq!(both, [Grown([8, 1, 20]), Grown([8, 2, 20])]);
            assert_eq!(init("first", first, 8), TroddenStatus::Ok);
            assert_eq!(read("first", first).unwrap(), Grown([8, 10, 20]));
            answer("first", first).unwrap().give(Grown([5; 3])).unwrap();
        }
        assert_eq!(words, [8, 5, 8, 2]);
    }
}
