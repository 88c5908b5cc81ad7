//! Slow work, on threads of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use bevy::prelude::*;
use trodden_io::LoadOptions;

use super::actions::Performer;

/// What a job has the studio do once it is over.
pub type Finish = Box<dyn FnOnce(&mut Performer) -> Result<()> + Send>;

pub fn then(finish: impl FnOnce(&mut Performer) -> Result<()> + Send + 'static) -> Result<Finish> {
    Ok(Box::new(finish))
}

/// What a job and the window tell each other.
#[derive(Clone, Default)]
pub struct Monitor {
    /// In thousandths.
    done: Arc<AtomicU32>,
    pub cancel: Arc<AtomicBool>,
}

impl Monitor {
    pub fn reporter(&self) -> impl Fn(u64, u64) + Send + Sync + use<> {
        let share = self.done.clone();
        move |done, all| share.store((1000.0 * done as f64 / all.max(1) as f64) as u32, Relaxed)
    }

    pub fn load_options(&self) -> LoadOptions {
        LoadOptions::default().with_progress(self.reporter())
    }

    /// From 0 to 1.
    pub fn done(&self) -> f32 {
        self.done.load(Relaxed) as f32 / 1000.0
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It changes the scene when it finishes, so nothing else may meanwhile. To cancel it is to drop
    /// its result.
    Edits,
    /// It writes files from a copy. It stops by itself when it is cancelled, unless that is too late.
    Writes,
}

pub struct Job {
    pub label: String,
    pub monitor: Monitor,
    effect: Effect,
    thread: JoinHandle<Result<Finish>>,
}

#[derive(Resource, Default)]
pub struct Jobs(pub Vec<Job>);

impl Jobs {
    pub fn start(
        &mut self,
        label: impl Into<String>,
        effect: Effect,
        work: impl FnOnce(&Monitor) -> Result<Finish> + Send + 'static,
    ) {
        let monitor = Monitor::default();
        let shared = monitor.clone();
        self.0.push(Job {
            label: label.into(),
            monitor,
            effect,
            thread: std::thread::spawn(move || work(&shared)),
        });
    }

    /// Whether the scene must be left alone.
    pub fn is_editing(&self) -> bool {
        self.0.iter().any(|job| job.effect == Effect::Edits)
    }

    /// The result of one that is over.
    pub fn take_finished(&mut self) -> Option<Result<Finish>> {
        let is_dropped = |job: &Job| job.effect == Effect::Edits && job.monitor.is_cancelled();
        let is_over = |job: &Job| job.thread.is_finished() || is_dropped(job);
        let job = self.0.remove(self.0.iter().position(is_over)?);
        let (label, is_cancelled) = (job.label.clone(), job.monitor.is_cancelled());
        let outcome = (!is_dropped(&job)).then(|| job.thread.join());
        Some(match outcome {
            Some(Ok(Ok(finish))) => Ok(finish),
            Some(Ok(Err(error))) if !is_cancelled => Err(error),
            Some(Err(_)) => Err(anyhow!("{label} has failed: the terminal says why")),
            _ => then(move |performer| {
                performer.notices().tell(format!("{label} was cancelled"));
                Ok(())
            }),
        })
    }
}
