//! The marginal rule: each class bids what its last cell costs, and the highest bid is served.

use arbiloom_spec::sarsa::{
    CONGESTION_SHIFT, CONGESTION_STEPS, Cells, DITHER_BITS, DITHER_STEP, MARGINAL_REPLAYS, MAX_CLASSES,
    REPLAY_SHIFT, Sarsa, Update, room_level,
};

use super::table::{Table, gather, scatter};
use crate::sarsa::guard::Guard;
use crate::sarsa::lanes;
use crate::sarsa::queues::{Counts, Queues};

#[derive(Clone)]
pub struct Marginal<const L: usize> {
    update: Update,
    bidders: Vec<Bidder>,
    congested_bids: [u32; CONGESTION_STEPS],
    /// The row that each class read in the previous slot.
    last_rows: Counts<L>,
    /// The room that each class replays next.
    cursors: Cells,
    dither: u16,
    /// Of the last slot that was learned from, up to [`CONGESTION_STEPS`].
    pub congestion: [u32; L],
}

/// One class's constants.
#[derive(Clone, Copy)]
struct Bidder {
    buffer: u32,
    /// Where its rows start: for slots after none of its cells came, and after some did.
    rows: [u32; 2],
    /// What a drop and a slot's wait add to a target, and what the next bid is multiplied by there.
    drop: i64,
    wait: i64,
    blend: u32,
}

/// What one class learns from in a slot.
struct Lesson<'a, const L: usize> {
    class: usize,
    bidder: Bidder,
    arrivals: &'a [u32; L],
    row: &'a [u32; L],
    /// The highest of the other classes' bids.
    rival_bid: [u32; L],
}

impl<const L: usize> Marginal<L> {
    pub fn new(sarsa: &Sarsa) -> Self {
        let update = sarsa.update();
        let bidder = |class: usize| {
            let [drop, wait] =
                sarsa.marginal_charges(class).map(|charge| charge as i64 * i64::from(update.gain));
            let rows = [false, true].map(|is_sending| sarsa.row_start(class, is_sending) as u32);
            Bidder {
                buffer: sarsa.classes[class].buffer,
                rows,
                drop,
                wait,
                blend: sarsa.marginal_blend(class),
            }
        };
        Self {
            update,
            bidders: (0..sarsa.classes.len()).map(bidder).collect(),
            congested_bids: sarsa.congested_bids(),
            last_rows: [[0; L]; MAX_CLASSES],
            cursors: Cells::default(),
            dither: 0,
            congestion: [0; L],
        }
    }

    /// Gives the highest bidder, and then updates every class's table.
    #[inline(always)]
    pub fn step(
        &mut self,
        sarsa: &Sarsa,
        table: &mut Table<L>,
        queues: &Queues<L>,
        guard: &Guard<L>,
        learns: bool,
    ) -> [u32; L] {
        let [mut rooms, mut rows, mut bids] = [[[0; L]; MAX_CLASSES]; 3];
        let [mut winner, mut highest, mut second, mut highest_learned] = [[0; L]; 4];
        for class in 0..sarsa.classes.len() {
            let (cells, Bidder { buffer, rows: [quiet, sending], .. }) =
                (&queues.occupancy[class], self.bidders[class]);
            rooms[class] = lanes(|lane| buffer.saturating_sub(cells[lane]));
            rows[class] = lanes(|lane| if queues.arrivals[class][lane] > 0 { sending } else { quiet });
            let mut bid = read(table, &rows[class], &rooms[class], buffer);
            if !sarsa.guarantees.strict[class] {
                highest_learned = lanes(|lane| highest_learned[lane].max(bid[lane]));
            }
            // The others learn that such a slot cannot be won.
            if !sarsa.guarantees.is_empty() {
                let claims = guard.claims(&sarsa.guarantees, class, cells);
                bid = lanes(|lane| if claims[lane] { sarsa.largest_value() } else { bid[lane] });
            }
            winner = lanes(|lane| if bid[lane] > highest[lane] { class as u32 } else { winner[lane] });
            second = lanes(|lane| second[lane].max(highest[lane].min(bid[lane])));
            highest = lanes(|lane| highest[lane].max(bid[lane]));
            bids[class] = bid;
        }
        if learns {
            self.congestion = [0; L];
            for least in self.congested_bids {
                self.congestion =
                    lanes(|lane| self.congestion[lane] + u32::from(highest_learned[lane] >= least));
            }
            self.dither = self.dither.wrapping_add(DITHER_STEP);
            for class in 0..sarsa.classes.len() {
                let (bidder, arrivals, bid) = (self.bidders[class], &queues.arrivals[class], &bids[class]);
                let rival_bid =
                    lanes(|lane| if bid[lane] == highest[lane] { second[lane] } else { highest[lane] });
                let lesson = Lesson { class, bidder, arrivals, row: &rows[class], rival_bid };
                self.learn(sarsa, table, &lesson, &rooms[class], &queues.drops[class]);
            }
        }
        self.last_rows = rows;
        winner
    }

    /// Updates the room that the arrivals really met, and then those of replay. All read the table as the
    /// slot found it; of two for one entry, the later counts.
    #[inline(always)]
    fn learn(
        &mut self,
        sarsa: &Sarsa,
        table: &mut Table<L>,
        lesson: &Lesson<L>,
        room: &[u32; L],
        drops: &[u32; L],
    ) {
        let (class, most) = (lesson.class, lesson.bidder.buffer - 1);
        let met = lanes(|lane| (room[lane] + lesson.arrivals[lane]).saturating_sub(drops[lane]).min(most));
        let mut writes = [([0; L], [0; L]); 1 + MARGINAL_REPLAYS];
        for (number, (entry, value)) in writes[..=sarsa.replay].iter_mut().enumerate() {
            let (room, slower) =
                if number == 0 { (met, 0) } else { ([self.replayed(class); L], REPLAY_SHIFT) };
            *entry = lanes(|lane| self.last_rows[class][lane] + room_level(room[lane]));
            *value = self.updated(sarsa, table, lesson, &room, &gather(table, entry), slower);
        }
        for (entry, value) in &writes[..=sarsa.replay] {
            scatter(table, entry, value);
        }
    }

    /// Each room in turn.
    #[inline(always)]
    fn replayed(&mut self, class: usize) -> u32 {
        let room = self.cursors[class];
        self.cursors[class] = if room + 1 == self.bidders[class].buffer { 0 } else { room + 1 };
        room
    }

    /// The new cost of a cell that left `room` before the arrivals, at an α that is 2^`slower` times less.
    #[inline(always)]
    fn updated(
        &self,
        sarsa: &Sarsa,
        table: &Table<L>,
        lesson: &Lesson<L>,
        room: &[u32; L],
        old: &[u32; L],
        slower: usize,
    ) -> [u32; L] {
        let Lesson { bidder: Bidder { buffer, drop, wait, blend, .. }, arrivals, row, ref rival_bid, .. } =
            *lesson;
        let left = lanes(|lane| room[lane].saturating_sub(arrivals[lane]));
        // The class loses the slot and keeps the cell, or wins it and holds what it would have a drain
        // earlier, or wins only for that cell's sake and costs the rival its slot.
        let unserved = read(table, row, &left, buffer);
        let served = read(table, row, &lanes(|lane| left[lane] + sarsa.drain), buffer);
        let next: [u32; L] = lanes(|lane| unserved[lane].min(served[lane].max(rival_bid[lane])));

        let Update { gain, gamma_shift, shift, .. } = self.update;
        let calmest = shift + slower + CONGESTION_STEPS * CONGESTION_SHIFT;
        let (dither, largest) =
            ((i64::from(self.dither) << calmest) >> DITHER_BITS, sarsa.largest_value().into());
        let times = |a: u32, b: u32| (u64::from(a) * u64::from(b)) as i64;
        lanes(|lane| {
            let target = if arrivals[lane] > room[lane] { drop } else { wait + times(next[lane], blend) };
            let error = target - times(old[lane], gain << gamma_shift);
            let step = error << (self.congestion[lane] * CONGESTION_SHIFT as u32);
            (i64::from(old[lane]) + ((step + dither) >> calmest)).min(largest) as u32
        })
    }
}

/// The cost of the cell that leaves `room`. There is none if the buffer is empty.
#[inline(always)]
fn read<const L: usize>(table: &Table<L>, row: &[u32; L], room: &[u32; L], buffer: u32) -> [u32; L] {
    let value = gather(table, &lanes(|lane| row[lane] + room_level(room[lane].min(buffer - 1))));
    lanes(|lane| if room[lane] < buffer { value[lane] } else { 0 })
}
