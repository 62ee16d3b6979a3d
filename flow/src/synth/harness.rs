//! Three pins around a core of any width, with a register before each input and after each output.

use arbiloom_spec::{Direction, Ports};

/// The harness's module name and text. The core is mapped on its own first, so nothing in it can be
/// optimised away or merged with the harness.
pub fn around(top: &str, ports: &Ports) -> (String, String) {
    let (mut connections, mut inputs, mut outputs) = (String::new(), 0, 0);
    for port in ports.iter() {
        let (vector, low) = match port.direction {
            Direction::Input => ("harness_inputs", &mut inputs),
            Direction::Output => ("harness_results", &mut outputs),
        };
        connections += &format!(",\n        .{}({vector}[{low} +: {}])", port.name, port.width);
        *low += port.width;
    }
    // Three outputs and the chain fill one four-input LUT.
    let stages = outputs.div_ceil(3);
    let name = format!("{top}_harness");
    let text = format!(
        "module {name} (input wire clk, input wire serial_in, output wire serial_out);
    reg [{inputs}-1:0] harness_inputs;
    wire [{outputs}-1:0] harness_results;
    reg [3*{stages}-1:0] harness_outputs;
    reg [{stages}-1:0] harness_chain;
    integer stage;

    {top} core (
        .clk(clk){connections});

    always @(posedge clk) begin
        harness_inputs <= {{harness_inputs, serial_in}};
        harness_outputs <= harness_results;
        harness_chain[0] <= ^harness_outputs[2:0];
        for (stage = 1; stage < {stages}; stage = stage + 1)
            harness_chain[stage] <= harness_chain[stage-1] ^ (^harness_outputs[3*stage +: 3]);
    end

    assign serial_out = harness_chain[{stages}-1];
endmodule
"
    );
    (name, text)
}
