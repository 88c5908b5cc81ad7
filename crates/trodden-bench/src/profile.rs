//! Where the host's time goes, by the `tracing` span that each step of a tick has.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use trodden::Ground;

use crate::workload::{Workload, step};
use crate::{Fallible, Measurement};

struct Step {
    name: &'static str,
    entered: Instant,
    seconds: f64,
}

/// A span's id is the place of its name here, counted from 1.
#[derive(Default)]
struct Steps(Mutex<Vec<Step>>);

impl Steps {
    fn all(&self) -> MutexGuard<'_, Vec<Step>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subscriber for Steps {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_span() && metadata.target().starts_with("trodden")
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let (name, mut steps) = (span.metadata().name(), self.all());
        let known = steps.iter().position(|step| step.name == name);
        let index = known.unwrap_or_else(|| {
            steps.push(Step {
                name,
                entered: Instant::now(),
                seconds: 0.0,
            });
            steps.len() - 1
        });
        Id::from_u64(index as u64 + 1)
    }

    fn enter(&self, span: &Id) {
        self.all()[span.into_u64() as usize - 1].entered = Instant::now();
    }

    fn exit(&self, span: &Id) {
        let step = &mut self.all()[span.into_u64() as usize - 1];
        step.seconds += step.entered.elapsed().as_secs_f64();
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
}

/// Runs some more ticks, each followed by `after`, and gives the mean time of each step in a tick.
pub fn profile(
    name: &str,
    workload: &Workload,
    ground: &mut Ground,
    ticks: u64,
    mut after: impl FnMut(&Ground) -> Fallible<()> + Send,
) -> Fallible<Vec<Measurement>> {
    let steps = Arc::new(Steps::default());
    let run = || -> Fallible<()> {
        for _ in 0..ticks {
            step(ground, &workload.contacts(ground.ticks()))?;
            after(ground)?;
        }
        Ok(())
    };
    // A tick that starts in the pool stays on its thread, where the subscriber is.
    rayon::scope(|_| tracing::subscriber::with_default(steps.clone(), run))?;
    let mean = |step: &Step| {
        let milliseconds = 1000.0 * step.seconds / ticks as f64;
        Measurement::new(format!("{name}_step_{}", step.name), milliseconds, "ms")
    };
    Ok(steps.all().iter().map(mean).collect())
}
