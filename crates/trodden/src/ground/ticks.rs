//! Runs a ground's own ticks, and those of a server.

use crate::edit::Edits;
use crate::tick::Command;
use crate::{Error, Ground, Tick};

impl Ground {
    /// Runs what is queued, and returns it for any peers to [`apply`](Self::apply).
    pub fn tick(&mut self) -> Result<Tick, Error> {
        let mut tick = self.take_tick();
        if let Some(mut delayed) = self.delayed.take() {
            delayed.stamps.append(&mut tick.stamps);
            delayed.commands.append(&mut tick.commands);
            tick = delayed;
        }
        self.run_own(&tick, true).map(|_| tick)
    }

    /// As [`tick`](Self::tick), but where that would wait for tiles from the disk or the GPU, this
    /// sends for them and returns None. What is queued meanwhile gathers for the tick after it.
    pub fn try_tick(&mut self) -> Result<Option<Tick>, Error> {
        let mut tick = self.delayed.take().unwrap_or_else(|| self.take_tick());
        // It runs on the surface as that is now.
        tick.commands.extend(self.take_edits());
        if self.run_own(&tick, false)? {
            return Ok(Some(tick));
        }
        self.delayed = Some(tick);
        Ok(None)
    }

    /// A tick that is refused leaves its edits, which have been made, to the next.
    fn run_own(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        // A client that has lost its server goes on with what it has.
        self.prediction.give_up();
        self.field.awaited.clear();
        self.run(tick, wait).inspect_err(|_| {
            let edits = tick
                .edits()
                .filter(|edits| edits.fit(&self.field.bed.surface));
            (self.queued.commands).extend(edits.cloned().map(Command::Edit));
        })
    }

    fn run(&mut self, tick: &Tick, wait: bool) -> Result<bool, Error> {
        let has_run = self.field.apply(tick, wait)?;
        if has_run {
            self.delayed = None;
            self.prediction.confirm(tick);
        }
        Ok(has_run)
    }

    /// Queues the edits so far, so that any later ones count from the surface as it is now.
    pub(crate) fn queue_edits(&mut self) {
        let edits = self.take_edits();
        (self.delayed.as_mut().unwrap_or(&mut self.queued).commands).extend(edits);
    }

    fn take_edits(&mut self) -> Option<Command> {
        let before = self.unedited.take().filter(|_| self.settings().rule > 1)?;
        Some(Command::Edit(Edits::between(&before, self.surface())))
    }

    /// Takes what is queued without running it, numbered as the next tick.
    pub fn take_tick(&mut self) -> Tick {
        let edits = self.take_edits();
        self.queued.commands.extend(edits);
        self.crossed = 0;
        let stamps = Vec::with_capacity(self.queued.stamps.len());
        let taken = std::mem::replace(
            &mut self.queued,
            Tick {
                stamps,
                ..Tick::default()
            },
        );
        Tick {
            rule: self.field.settings.rule,
            number: self.field.ticks,
            ..taken
        }
    }

    /// Runs a tick, which must be the next by its number. After an error nothing has changed.
    pub fn apply(&mut self, tick: &Tick) -> Result<(), Error> {
        self.run(tick, true).map(drop)
    }

    /// As [`apply`](Self::apply), but where that would wait for tiles from the disk or the GPU,
    /// this sends for them and returns false. Try the same tick again in the next frame.
    pub fn try_apply(&mut self, tick: &Tick) -> Result<bool, Error> {
        self.run(tick, false)
    }

    /// Has a client's own contacts drawn at once. Pass it all that [`take_tick`](Self::take_tick) gives,
    /// once in each tick of the client's time.
    ///
    /// They are only drawn: queries, saves and the hash know nothing of them. They are dropped when a
    /// tick of the server's brings them, or after a second if none does.
    pub fn predict(&mut self, input: &Tick) {
        let new = self.prediction.add(input, self.settings().tick_rate);
        self.field.events.foresee(&new.stamps, self.field.ticks);
    }

    /// Takes the clock and the weather of a ground that has gone on ticking while this one was not.
    /// Its tracks have then had all of the weather between, at no cost.
    ///
    /// Both must have had the same weather up to this one's last tick. What this one has had more of,
    /// in ticks or in weather, it keeps.
    pub fn catch_up(&mut self, clock: &Ground) -> Result<(), Error> {
        self.field
            .catch_up(&clock.field)
            .map(|()| self.delayed = None)
    }
}
