//! Where the SARSA core's ports lie in a frame.

use arbiloom_spec::sarsa::{Cells, Sarsa};

use super::Slot;
use crate::{Frame, Pin};

#[derive(Clone, Copy)]
pub struct Pins {
    classes: usize,
    pub rst: Pin,
    pub in_valid: Pin,
    pub in_ready: Pin,
    pub in_link: Pin,
    /// Occupancy, arrivals and drops.
    pub counts: [Pin; 3],
    pub out_valid: Pin,
    pub out_ready: Pin,
    pub out_link: Pin,
    pub out_class: Pin,
    pub freeze: Option<Pin>,
    pub epsilon: Option<Pin>,
    pub table: Option<TablePins>,
}

#[derive(Clone, Copy)]
pub struct TablePins {
    pub valid: Pin,
    pub ready: Pin,
    pub write: Pin,
    pub link: Pin,
    pub entry: Pin,
    pub wdata: Pin,
    pub rvalid: Pin,
    pub rdata: Pin,
}

impl Pins {
    pub fn new(sarsa: &Sarsa) -> Self {
        let ports = sarsa.ports();
        let pin = |name| Pin::new(&ports, name);
        Self {
            classes: sarsa.classes.len(),
            rst: pin("rst"),
            in_valid: pin("in_valid"),
            in_ready: pin("in_ready"),
            in_link: pin("in_link"),
            counts: ["in_occupancy", "in_arrivals", "in_drops"].map(pin),
            out_valid: pin("out_valid"),
            out_ready: pin("out_ready"),
            out_link: pin("out_link"),
            out_class: pin("out_class"),
            freeze: sarsa.freeze_port.then(|| pin("freeze")),
            epsilon: sarsa.epsilon_port.then(|| pin("epsilon")),
            table: sarsa.table_port.then(|| TablePins {
                valid: pin("table_valid"),
                ready: pin("table_ready"),
                write: pin("table_write"),
                link: pin("table_link"),
                entry: pin("table_entry"),
                wdata: pin("table_wdata"),
                rvalid: pin("table_rvalid"),
                rdata: pin("table_rdata"),
            }),
        }
    }

    pub fn takes(&self, frame: &Frame) -> bool {
        frame.is_high(self.in_valid) && frame.is_high(self.in_ready)
    }

    pub fn gives(&self, frame: &Frame) -> bool {
        frame.is_high(self.out_valid) && frame.is_high(self.out_ready)
    }

    pub fn write_slot(&self, frame: &mut Frame, slot: &Slot) {
        for (pin, cells) in self.counts.into_iter().zip([slot.occupancy, slot.arrivals, slot.drops]) {
            let width = pin.width / self.classes;
            frame.set(pin, cells.iter().rev().fold(0, |above, &count| above << width | u64::from(count)));
        }
    }

    pub fn read_slot(&self, frame: &Frame) -> Slot {
        let [occupancy, arrivals, drops] = self.counts.map(|pin| -> Cells {
            let (all, width) = (frame.get(pin), pin.width / self.classes);
            std::array::from_fn(|class| (all >> (class * width)) as u32 & ((1 << width) - 1))
        });
        Slot { occupancy, arrivals, drops }
    }
}
