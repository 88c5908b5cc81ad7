//! Lays a job out as `job.wgsl` reads it.

use bytemuck::{Pod, Zeroable, bytes_of, cast, cast_slice};
use rayon::prelude::*;
use trodden::internal::executor::{Cell, Form, Job, Piece, Slot, SoilRule, Weathering};

const NONE: u32 = u32::MAX;

/// A count of entries, and where in the words they start.
type Part = [u32; 2];

/// Which of two sides of the rims' sums a job uses, and how many it must clear on the other.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rims {
    pub side: u32,
    pub stale: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    soils: [SoilRule; 8],
    weathering: Weathering,
    settling: Part,
    toppling: Part,
    scoops: Part,
    first_receipt: u32,
    exchanges: [u8; 4],
    turn: u32,
    rims: Rims,
    tiles: Part,
    lists: u32,
    /// Counted in pieces and in forms from the start of the buffer.
    pieces: u32,
    forms: u32,
}

/// All that the shaders read but the atlas. It is one buffer, since each upload costs a barrier.
#[derive(Default)]
pub(crate) struct Input {
    header: Header,
    words: Vec<u32>,
}

impl Input {
    /// Only a list of slots to read back.
    pub fn of_slots(slots: Vec<u32>) -> Self {
        let header = Header {
            tiles: [slots.len() as u32, 0],
            ..Header::default()
        };
        Self {
            header,
            words: slots,
        }
    }

    /// Uploads the slots that are edited, unless the GPU `holds` newer cells. The job's scoops get the
    /// receipts from `first_receipt` on.
    pub fn set_job(
        &mut self,
        job: &Job,
        slots: &[Slot],
        first_receipt: u32,
        holds: impl Fn(u32) -> bool,
    ) {
        // The first words say where each tile's upload is.
        self.words.clear();
        self.words.resize(job.tiles.len(), NONE);
        let not_held = job
            .tiles
            .iter()
            .enumerate()
            .filter(|(_, tile)| !holds(tile.slot));
        let edited = not_held.map(|(index, tile)| (index, &slots[tile.slot as usize]));
        let edited = Vec::from_iter(edited.filter(|(_, slot)| slot.edited));
        let scoops = [
            job.scoops.len() as u32,
            self.append(job.scoops.as_flattened()),
        ];
        let has_tracks = |(_, slot): &(usize, &Slot)| {
            (slot.cells.iter()).fold(false, |any, &cell| any | (cell != Cell::UNDISTURBED))
        };
        let have_tracks: Vec<_> = edited.par_iter().with_min_len(64).map(has_tracks).collect();
        for ((upload, slot), has_tracks) in edited.into_iter().zip(have_tracks) {
            let cells = has_tracks.then(|| self.append(cast_slice(&slot.cells)));
            self.words[upload] = self.append(&[cells.unwrap_or(NONE)]);
            self.append(&*slot.lattice);
            self.append(&cast::<_, [u32; 2]>(slot.surplus));
            self.append(cast_slice(&[slot.weathering]));
        }
        let mut words = self.words.len();
        let [tiles, settling, toppling, lists] = word_lists(job).map(|list| {
            words += list.len();
            (words - list.len()) as u32
        });
        let end = size_of::<Header>() + 4 * words;
        let pieces = end.div_ceil(size_of::<Piece>());
        let forms = ((pieces + job.pieces.len()) * size_of::<Piece>()).div_ceil(size_of::<Form>());
        self.header = Header {
            soils: job.soils,
            weathering: job.weathering,
            settling: [job.settling.len() as u32, settling],
            toppling: [job.toppling.len() as u32, toppling],
            scoops,
            first_receipt,
            exchanges: if job.rounds > 0 {
                job.exchanges
            } else {
                [0; 4]
            },
            turn: job.turn,
            rims: Rims::default(),
            tiles: [job.tiles.len() as u32, tiles],
            lists,
            pieces: pieces as u32,
            forms: forms as u32,
        };
    }

    pub fn set_rims(&mut self, rims: Rims) {
        self.header.rims = rims;
    }

    /// The buffer's parts, each after its place in bytes. Those of a job are not copied here.
    pub fn parts<'a>(&'a self, job: Option<&'a Job>) -> Vec<(usize, &'a [u8])> {
        let Header { pieces, forms, .. } = self.header;
        let mut parts = vec![
            (0, bytes_of(&self.header)),
            (size_of::<Header>(), cast_slice(&self.words)),
        ];
        if let Some(job) = job {
            for list in word_lists(job) {
                parts.push((length(&parts), cast_slice(list)));
            }
            parts.extend([
                (
                    pieces as usize * size_of::<Piece>(),
                    cast_slice(&job.pieces),
                ),
                (forms as usize * size_of::<Form>(), cast_slice(&job.forms)),
            ]);
        }
        parts
    }

    /// Returns where they start.
    fn append(&mut self, words: &[u32]) -> u32 {
        let start = self.words.len();
        self.words.extend(words);
        start as u32
    }
}

/// The parts of a job that follow the words.
fn word_lists(job: &Job) -> [&[u32]; 4] {
    [
        cast_slice(&job.tiles),
        cast_slice(&job.settling),
        cast_slice(&job.toppling),
        &job.lists,
    ]
}

/// The length of a buffer that holds some parts.
pub(crate) fn length(parts: &[(usize, &[u8])]) -> usize {
    parts.last().map_or(0, |(start, bytes)| start + bytes.len())
}
