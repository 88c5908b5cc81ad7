//! Long work that must not hold a tick up.
//!
//! A tick waits for rayon's pool, so such work gets a thread of its own, which also runs its
//! parallel steps. Where there are no threads it runs at once.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

fn thread() -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(1);
    builder.thread_name(|_| "trodden".into()).build().ok()
}

/// Runs work on one thread outside rayon's pool, and waits for it.
pub fn alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match thread() {
        Some(thread) => thread.install(work),
        None => work(),
    }
}

/// Queues short work on rayon's pool. WebAssembly has no thread that would ever take it from there.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    match cfg!(target_family = "wasm") {
        true => work(),
        false => rayon::spawn(work),
    }
}

/// Does two things, on two threads of rayon's pool if they are `long` enough to pay for that.
pub(crate) fn both<A: Send, B: Send>(
    long: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match long {
        true => rayon::join(first, second),
        false => (first(), second()),
    }
}

/// Work that goes on meanwhile. Dropping this does not stop it.
#[derive(Debug)]
pub struct Background<T>(Mutex<Receiver<T>>);

impl<T: Send + 'static> Background<T> {
    /// Starts it.
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let work = move || _ = sender.send(work());
        match thread() {
            Some(thread) => thread.spawn(work),
            None => work(),
        }
        Self(Mutex::new(receiver))
    }

    /// Takes the result of the work in `slot` if it is done, or with `wait` once it is.
    pub fn finish(slot: &mut Option<Self>, wait: bool) -> Option<T> {
        let receiver = slot.as_mut()?.0.get_mut();
        let receiver = receiver.unwrap_or_else(PoisonError::into_inner);
        let result = match wait {
            true => receiver.recv().ok(),
            false => receiver.try_recv().ok(),
        };
        result.inspect(|_| *slot = None)
    }
}
