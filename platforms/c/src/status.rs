//! Errors, and the guard that keeps a panic from leaving the library.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;

/// How a call went. Later releases may add errors.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TroddenStatus {
    /// It went well.
    Ok = 0,
    /// A pointer is NULL, a length is wrong, or a value is out of its range.
    Invalid = 1,
    /// A scene, a file that it names or the file that tracks are paged to is wrong, or cannot be used.
    File = 2,
    /// Bytes do not hold a save or a tick: they are damaged, or from a newer release.
    Unreadable = 3,
    /// A save belongs to other ground, or a tick is not the next.
    Mismatch = 4,
    /// A bug in Trodden. Handles that the call was changing can only be freed from now on.
    Bug = 5,
}

#[derive(Debug)]
pub struct Failure(TroddenStatus, String);

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub fn invalid(name: impl Display, found: impl Display, expected: impl Display) -> Failure {
    trodden::internal::reader::invalid(name, found, expected).into()
}

impl From<trodden::Error> for Failure {
    fn from(error: trodden::Error) -> Self {
        let status = match error {
            trodden::Error::Unreadable(_) => TroddenStatus::Unreadable,
            trodden::Error::Mismatch(_) => TroddenStatus::Mismatch,
            trodden::Error::Paging(_) => TroddenStatus::File,
            _ => TroddenStatus::Invalid,
        };
        Self(status, error.to_string())
    }
}

impl From<trodden_io::Error> for Failure {
    fn from(error: trodden_io::Error) -> Self {
        match error {
            trodden_io::Error::Invalid(error) => error.into(),
            _ => Self(TroddenStatus::File, error.to_string()),
        }
    }
}

impl<T> From<PoisonError<T>> for Failure {
    fn from(_: PoisonError<T>) -> Self {
        let message = "an earlier call met a bug while it was changing this handle";
        Self(TroddenStatus::Bug, message.into())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a call. What a panic leaves half changed is behind a lock, which it poisons.
pub fn guard(body: impl FnOnce() -> Result) -> TroddenStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return TroddenStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
            Failure(TroddenStatus::Bug, format!("a bug in Trodden: {text}"))
        }
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Why this thread's last failed call failed. It is never NULL, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn trodden_last_error() -> *const c_char {
    let message = LAST_ERROR.try_with(|last| last.borrow().as_ptr());
    message.unwrap_or(c"".as_ptr())
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn trodden_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;

    use super::*;

    #[test]
    fn a_panic_is_an_error_and_spoils_what_it_was_changing() {
        let handle = RwLock::new(Vec::<u8>::new());
        let last_error = || LAST_ERROR.with_borrow(|last| last.to_str().unwrap().to_owned());
        let status = guard(|| {
            handle.write()?[3] = 1;
            Ok(())
        });
        assert_eq!(status, TroddenStatus::Bug);
        assert!(last_error().contains("index out of bounds"));
        assert_eq!(guard(|| Ok(handle.read().map(drop)?)), TroddenStatus::Bug);
        assert!(last_error().contains("an earlier call"));
    }
}
