//! What the switch says of itself.

use super::{FIRST_BEAT_CLOCKS, PAGE_BEATS, PacketSwitch, STORED_FRAME_CLOCKS, WhenFull};
use crate::bus::{FramePorts, Side};
use crate::switch::Fabric;
use crate::{Described, Direction, Facts, Port, Ports, ProofPlan, index_bits};

impl Described for PacketSwitch {
    fn title(&self) -> &'static str {
        "Packet switch"
    }

    fn summary(&self) -> String {
        let Self { inputs, outputs, data_bits, .. } = self;
        format!(
            "An AXI4-Stream switch of {inputs} by {outputs} ports, {data_bits} bits wide, with virtual output queues"
        )
    }

    fn ports(&self) -> Ports {
        self.streams().vectors()
    }

    fn frame_ports(&self) -> Option<FramePorts> {
        Some(self.streams())
    }

    fn facts(&self) -> Facts {
        let behaviour = "Frames leave whole, never interleaved, and in order for each input, output and class. \
            A frame for an output that does not exist is dropped. No output depends on an input within a clock.";
        let buffer = format!(
            "{} bytes at each input, in {} pages of {PAGE_BEATS} beats that its queues share. A frame starts on a \
             new page.",
            self.buffer_bytes(),
            self.pages
        );
        let (when_full, latency) = match self.when_full {
            WhenFull::Wait => (
                "s_axis_tready falls. Nothing is lost, whatever a frame's length.",
                format!(
                    "Frames cut through: a first beat leaves an empty switch after {FIRST_BEAT_CLOCKS} clocks."
                ),
            ),
            WhenFull::Drop => (
                "A frame is dropped if it does not fit, or if its queue already has as many pages as are free.",
                format!(
                    "Frames are stored whole, and leave an empty switch {STORED_FRAME_CLOCKS} clocks after their last beat came."
                ),
            ),
        };
        let guide = self.guide.as_ref().map_or("None: free ports pair round robin.".into(), |(guide, period)| {
            let (title, bits) = (guide.0.scheduler.title(), guide.0.shape.priority_bits);
            format!("{title}, every {period} clocks, on {bits}-bit levels. Its pairs go first where both ports are free.")
        });
        let order = if self.classes > 1 {
            "The most urgent class goes first, but no output idles for it until it has been passed over many times. "
        } else {
            ""
        };
        let fairness = format!(
            "{order}Each output watches one input after another, and keeps itself for one that it has passed over \
             for {} clocks.",
            self.patience
        );
        vec![
            ("Behaviour", behaviour.into()),
            ("Buffer", buffer),
            ("When full", when_full.into()),
            ("Latency", latency),
            (
                "Rate",
                format!(
                    "A beat a clock on every port, with no idle clock between frames of {PAGE_BEATS} beats or more."
                ),
            ),
            ("Guide", guide),
            ("Fairness", fairness),
        ]
    }

    fn has_circuit(&self) -> bool {
        self.workload.as_ref().is_none_or(|workload| workload.fabric == Fabric::Core)
    }

    fn width_keys(&self) -> &'static [&'static str] {
        &["priority_bits"]
    }

    fn size_keys(&self) -> Vec<(&'static str, usize)> {
        vec![
            ("buffer_bytes", self.buffer_bytes()),
            ("data_bits", self.data_bits),
            ("ports", self.inputs.max(self.outputs)),
        ]
    }

    fn proofs(&self) -> ProofPlan {
        let sizes = [("ports", 2), ("inputs", 2), ("outputs", 2), ("data_bits", 8), ("user_bits", 1)];
        let small = sizes.into_iter().chain([("buffer_bytes", 16), ("priority_bits", 1), ("patience", 4)]);
        // A reset, a clock to get ready, and a frame of two beats.
        let latency = if self.when_full == WhenFull::Wait { FIRST_BEAT_CLOCKS } else { STORED_FRAME_CLOCKS };
        let least_clocks = 2 + latency + 2;
        ProofPlan { is_too_large: true, small_sizes: vec![small.collect()], least_clocks }
    }
}

impl PacketSwitch {
    fn streams(&self) -> FramePorts {
        let may_drop = self.when_full == WhenFull::Drop;
        let bad = if may_drop { "; bit 0 of a last beat's marks a bad frame" } else { "" };
        let class = if self.classes > 1 { ", and above it the class (0 is the most urgent)" } else { "" };
        let side = |letter, count, [along, against]: [Direction; 2], user: &str, tag: (&str, usize, &str)| {
            let signals = [
                ("tvalid", 1, "a beat is offered, and holds still until taken"),
                ("tready", 1, "it is taken on a clock where both are high"),
                ("tdata", self.data_bits, "its bytes"),
                ("tkeep", self.keep_bits(), "which of them count"),
                ("tuser", self.user_bits, user),
                ("tlast", 1, "it ends its frame"),
                tag,
            ];
            let signals = signals.map(|(name, width, doc)| {
                let direction = if name == "tready" { against } else { along };
                Port { name: name.into(), direction, width, doc: doc.into() }
            });
            Side { letter, count, signals: signals.into() }
        };
        let (user, dest) =
            (format!("carried with every beat{bad}"), format!("on a first beat, the output{class}"));
        let id = ("tid", index_bits(self.inputs), "the input that it came from");
        let sides = [
            side(
                's',
                self.inputs,
                [Direction::Input, Direction::Output],
                &user,
                ("tdest", self.dest_bits(), &dest),
            ),
            side('m', self.outputs, [Direction::Output, Direction::Input], "as it came in", id),
        ];
        FramePorts { sides, classes: self.classes, may_drop }
    }
}
