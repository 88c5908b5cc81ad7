//! Lays a job out as `job.wgsl` reads it.

use bytemuck::{Pod, Zeroable, cast, cast_slice};
use trodden::internal::{Cell, Job, Lattice, Slot, SoilRule, Weathering};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    soils: [SoilRule; 8],
    weathering: Weathering,
    lists: u32,
    settling: u32,
    uploads: u32,
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

/// The words of the buffer that the shaders call `job`.
#[derive(Default)]
pub(crate) struct Words {
    pub words: Vec<u32>,
    pub uploads: usize,
}

impl Words {
    /// `weatherings` are those of each slot on the GPU. Edited slots are uploaded.
    pub fn set_job(&mut self, job: &Job, slots: &[Slot], weatherings: &[Weathering]) {
        self.set_slots(&[]);
        let mut edited = Vec::new();
        for tile in &job.tiles {
            let slot = &slots[tile.slot as usize];
            let then = if slot.edited {
                slot.weathering
            } else {
                weatherings[tile.slot as usize]
            };
            self.words.extend([
                tile.slot,
                tile.corner[0] as u32,
                tile.corner[1] as u32,
                tile.first,
                tile.count,
            ]);
            self.words.extend(cast::<_, [u32; 4]>(then));
            if slot.edited {
                edited.push((tile.slot, NONE, &slot.lattice));
            }
        }
        let lists = self.append(&job.lists);
        let settling = self.append(cast_slice(&job.settling));
        for (slot, source, _) in &mut edited {
            let cells = &slots[*slot as usize].cells;
            if cells
                .iter()
                .fold(false, |any, &cell| any | (cell != Cell::UNDISTURBED))
            {
                *source = self.append(cast_slice(cells));
            }
        }
        let uploads = self.append(&[]);
        for &(slot, source, lattice) in &edited {
            self.words.extend([slot, source]);
            self.words.extend::<&Lattice>(lattice);
        }
        self.uploads = edited.len();
        let header = Header {
            soils: job.soils,
            weathering: job.weathering,
            lists,
            settling,
            uploads,
        };
        self.words[..HEADER_WORDS].copy_from_slice(cast_slice(&[header]));
    }

    /// Only a list of slots to read back.
    pub fn set_slots(&mut self, slots: &[u32]) {
        self.words.clear();
        self.words.resize(HEADER_WORDS, 0);
        self.words.extend(slots);
    }

    /// Returns where they start.
    fn append(&mut self, words: &[u32]) -> u32 {
        let start = self.words.len() - HEADER_WORDS;
        self.words.extend(words);
        start as u32
    }
}
