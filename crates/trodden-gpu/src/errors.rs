//! The errors of work on a device. Other platforms report them at once, and a browser some time later.

use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use wgpu::{Error, ErrorScopeGuard};

type Report = Pin<Box<dyn Future<Output = Option<Error>> + Send>>;

/// The error scopes that have been popped, and have yet to report.
#[derive(Default)]
pub(crate) struct Errors(Mutex<Vec<Report>>);

impl Errors {
    pub fn pop(&mut self, scope: ErrorScopeGuard) {
        self.pending().push(Box::pin(scope.pop()));
    }

    pub fn append(&mut self, mut others: Self) {
        self.pending().append(others.pending());
    }

    /// Returns whether all have reported, or the first error among those that just have.
    pub fn poll(&mut self) -> Result<bool, Error> {
        let (mut context, mut first) = (Context::from_waker(Waker::noop()), None);
        self.pending()
            .retain_mut(|report| match report.as_mut().poll(&mut context) {
                Poll::Ready(error) => {
                    first = first.take().or(error);
                    false
                }
                Poll::Pending => true,
            });
        first.map_or(Ok(self.pending().is_empty()), Err)
    }

    fn pending(&mut self) -> &mut Vec<Report> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
