//! All of a field's state but its tiles and records: the start of a save.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::Field;
use super::scheduler::LiveTile;
use super::tally::Tally;
use crate::bytes::{Reader, Writer};
use crate::error::check_range;
use crate::executor::Ledger;
use crate::shape::Atlas;
use crate::weather::{NewerSums, WeatherSums};
use crate::{Error, FieldSettings, Surface};

const MOST_LIVE: usize = 1 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub rule: u32,
    pub tick_rate: u32,
    pub cell_size: f64,
    pub fingerprint: u64,
    ticks: u64,
    stamps: u64,
    volumes: [u64; 3],
    weather_sums: [u64; 3],
}

/// What version 2 adds to the header.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct HeaderV2 {
    added: u64,
    taken: u64,
    /// 1 unless cells or the bed have been edited since the last tick.
    is_unedited: u32,
    has_heaps: u32,
    weather_sums: NewerSums,
}

fn read_live_tiles(input: &mut Reader, version: u16) -> Result<Vec<LiveTile>, Error> {
    let awake = |[x, z, ticks_left]: [i32; 3]| LiveTile {
        tile: IVec2::new(x, z),
        ticks_left: ticks_left as u32,
        ..LiveTile::default()
    };
    match version {
        1 => Ok(input.list()?.into_iter().map(awake).collect()),
        _ => input.list(),
    }
}

#[derive(Clone)]
pub(super) struct Head {
    pub header: Header,
    header_v2: HeaderV2,
    pub weather: WeatherSums,
    pub atlas: Atlas,
    pub live: Vec<LiveTile>,
}

impl Head {
    /// Without the fingerprint, which takes long. No slot may be stale.
    pub fn of(field: &Field) -> Self {
        let (settings, ledger) = (field.settings, field.tally.ledger);
        Self {
            header: Header {
                rule: settings.rule,
                tick_rate: settings.tick_rate,
                cell_size: settings.cell_size,
                fingerprint: 0,
                ticks: field.ticks,
                stamps: field.tally.stamps,
                volumes: [ledger.dug, ledger.raised, ledger.brushed],
                weather_sums: field.weather.sums,
            },
            header_v2: HeaderV2 {
                added: ledger.added,
                taken: ledger.taken,
                is_unedited: field.scheduler.is_unedited().into(),
                has_heaps: field.tally.has_heaps.into(),
                weather_sums: field.weather.newer,
            },
            weather: field.weather,
            atlas: field.atlas.clone(),
            live: field.scheduler.live_tiles(&field.store, field.ticks),
        }
    }

    /// With the fingerprint of a surface.
    pub fn on(&self, surface: &Surface) -> Self {
        let mut head = self.clone();
        head.header.fingerprint = surface.fingerprint();
        head
    }

    /// With only what it takes to read tiles and records.
    pub fn bare(&self) -> Self {
        Self {
            atlas: Atlas::new(),
            live: Vec::new(),
            ..*self
        }
    }

    pub fn write(&self, out: &mut Writer, version: u16) {
        out.put(self.header);
        out.put(self.header_v2);
        out.weather(self.weather.current, version);
        let soles = self.atlas.custom_soles();
        out.put(soles.len() as u32);
        soles.iter().for_each(|sole| out.sole(sole));
        out.list(&self.live);
    }

    pub fn read(input: &mut Reader, version: u16) -> Result<Self, Error> {
        let header: Header = input.get()?;
        let header_v2 = if version > 1 {
            input.get()?
        } else {
            HeaderV2::default()
        };
        FieldSettings::default()
            .with_cell_size(header.cell_size)
            .with_tick_rate(header.tick_rate)
            .validate()?;
        check_range(
            "the save's count of ticks",
            header.ticks.max(header.stamps),
            0..=1 << 62,
        )?;
        let weather = WeatherSums {
            current: input.weather(version)?,
            sums: header.weather_sums,
            newer: header_v2.weather_sums,
        };
        if !weather.newer.are_valid() {
            return Err(input.refuse("is corrupt: its weather is out of range"));
        }
        let mut atlas = Atlas::new();
        for _ in 0..input.get::<u32>()? {
            atlas.insert(&input.sole()?)?;
        }
        let live = read_live_tiles(input, version)?;
        check_range(
            "the number of the save's tiles in use",
            live.len(),
            0..=MOST_LIVE,
        )?;
        for tile in &live {
            check_range("a tile's surplus", tile.surplus, -1 << 60..=1 << 60)?;
        }
        Ok(Self {
            header,
            header_v2,
            weather,
            atlas,
            live,
        })
    }

    pub fn cell_size(&self) -> f64 {
        self.header.cell_size
    }

    pub fn ticks(&self) -> u64 {
        self.header.ticks
    }

    pub fn is_unedited(&self) -> bool {
        self.header_v2.is_unedited != 0
    }

    /// Sets the totals that a save holds. Scoops are not among them.
    pub fn restore_totals(&self, tally: &mut Tally) {
        let ([dug, raised, brushed], HeaderV2 { added, taken, .. }) =
            (self.header.volumes, self.header_v2);
        tally.ledger = Ledger {
            dug,
            raised,
            brushed,
            added,
            taken,
        };
        (tally.stamps, tally.has_heaps) = (self.header.stamps, self.header_v2.has_heaps != 0);
    }
}
