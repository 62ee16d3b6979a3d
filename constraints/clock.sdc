# The core's clock at 100 MHz, for Quartus, Radiant, Synplify and other tools that read SDC.
create_clock -name clk -period 10.000 [get_ports {clk}]
