//! Problems and answers as AXI4-Stream packets.

use crate::{Port, Ports};

#[derive(Debug, Clone)]
pub struct Stream {
    pub problem: Layout,
    pub answer: Layout,
    /// The beats in a packet.
    pub beats: usize,
}

/// A beat: the core's data ports in their order, each starting on a byte. Spare bits are sent as zero.
#[derive(Debug, Clone)]
pub struct Layout {
    /// Each port, after its first byte.
    pub fields: Vec<(usize, Port)>,
    pub bytes: usize,
}

impl Stream {
    pub(super) fn new(core: &Ports, beats: usize) -> Self {
        Self { problem: Layout::new(core, "in_"), answer: Layout::new(core, "out_"), beats }
    }

    /// The beats that wait for the core. A whole packet must fit, since its last beat can condemn it.
    pub fn depth(&self) -> usize {
        self.beats.next_power_of_two().max(2)
    }

    pub(super) fn with_ports(&self, ports: Ports) -> Ports {
        let (problem, answer, beats) = (self.problem.bytes, self.answer.bytes, self.beats);
        ports
            .input("s_axis_tvalid", 1, "a beat of a problem is offered")
            .output("s_axis_tready", 1, "it is taken on a clock where both are high")
            .input("s_axis_tdata", 8 * problem, self.problem.summary())
            .input("s_axis_tkeep", problem, "all high, or the packet is dropped")
            .input("s_axis_tlast", 1, format!("high on beat {beats} and no other, or the packet is dropped"))
            .output("m_axis_tvalid", 1, "a beat of an answer is offered, and holds still until taken")
            .input("m_axis_tready", 1, "it is taken on a clock where both are high")
            .output("m_axis_tdata", 8 * answer, self.answer.summary())
            .output("m_axis_tkeep", answer, "always all high")
            .output("m_axis_tlast", 1, format!("high on beat {beats}"))
    }
}

impl Layout {
    fn new(core: &Ports, prefix: &str) -> Self {
        let is_data = |name: &str| name.strip_prefix(prefix).is_some_and(|it| it != "valid" && it != "ready");
        let mut layout = Self { fields: Vec::new(), bytes: 0 };
        for port in core.iter().filter(|port| is_data(&port.name)) {
            layout.fields.push((layout.bytes, port.clone()));
            layout.bytes += port.width.div_ceil(8);
        }
        layout
    }

    fn summary(&self) -> String {
        let place = |(byte, port): &(usize, Port)| format!("{} at bit {}", port.name, 8 * byte);
        itertools::join(self.fields.iter().map(place), ", ")
    }
}
