use crate::Error;
use crate::error::check_range;
use crate::executor::rule;

/// How fine a field is in space and time, and how much memory it may take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSettings {
    /// The side of a cell, in metres: 0.005 to 0.25, by default 0.02.
    pub cell_size: f64,
    /// Mebibytes that the tracks may take, on the host and again on a GPU: 0.1 to 1,000,000, by
    /// default 256. Past it, tiles at rest are compressed and then paged. It never changes a result.
    /// Drawing takes up to a quarter of it.
    pub memory_budget_mb: f64,
    /// Ticks a second: 10 to 1,000, by default 60.
    pub tick_rate: u32,
    /// The rule that new ticks follow: 2 by default. Rule 1 gives the cells of Trodden 0.1 to the
    /// bit. It only presses: its soil does not break, and it has no [`Action`](crate::Action)s.
    pub rule: u32,
}

impl Default for FieldSettings {
    fn default() -> Self {
        Self {
            cell_size: 0.02,
            memory_budget_mb: 256.0,
            tick_rate: 60,
            rule: rule::VERSION,
        }
    }
}

impl FieldSettings {
    /// Sets [`cell_size`](Self::cell_size).
    pub fn with_cell_size(self, cell_size: f64) -> Self {
        Self { cell_size, ..self }
    }

    /// Sets [`memory_budget_mb`](Self::memory_budget_mb).
    pub fn with_memory_budget_mb(mut self, mebibytes: f64) -> Self {
        self.memory_budget_mb = mebibytes;
        self
    }

    /// Sets [`tick_rate`](Self::tick_rate).
    pub fn with_tick_rate(self, tick_rate: u32) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets [`rule`](Self::rule).
    pub fn with_rule(self, rule: u32) -> Self {
        Self { rule, ..self }
    }

    /// Cubic metres in so many cells times units of offset.
    pub(crate) fn volume(&self, units: i64) -> f64 {
        units as f64 * f64::from(crate::Cell::UNIT) * (self.cell_size * self.cell_size)
    }

    /// Checks that every setting is within its range.
    pub fn validate(&self) -> Result<(), Error> {
        check_range("cell_size", self.cell_size, 0.005..=0.25)?;
        check_range("memory_budget_mb", self.memory_budget_mb, 0.1..=1.0e6)?;
        check_range("tick_rate", self.tick_rate, 10..=1000)?;
        check_range("rule", self.rule, 1..=rule::VERSION)
    }
}
