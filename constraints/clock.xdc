# The core's clock at 100 MHz, for xc7 in Vivado.
create_clock -name clk -period 10.000 [get_ports {clk}]
