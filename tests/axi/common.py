"""What the cocotb tests share. All that they know of a core comes from its C header."""

import itertools
import os
import random
import re
from pathlib import Path

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)

HEADER = Path(os.environ["CORE_FOLDER"], "include/dut.h").read_text()
C = {
    name: int(value, 0)
    for name, value in re.findall(r"#define DUT_(\w+) (\w+)u\n", HEADER)
}
LOW_IN_RESET = ["s_axis_tready", "m_axis_tvalid"] + [
    f"s_axil_{name}" for name in ("awready", "wready", "bvalid", "arready", "rvalid")
]
DICE = random.Random(1)


def stalls(chance):
    return (DICE.random() < chance for _ in itertools.count())


def pack(**fields):
    beat = sum(value << 8 * C[f"{name.upper()}_BYTE"] for name, value in fields.items())
    return beat.to_bytes(C["PROBLEM_BEAT_BYTES"], "little")


def unpack(packet, name):
    """The field's value in each beat."""
    size, low, bits = (
        C["ANSWER_BEAT_BYTES"],
        8 * C[f"{name.upper()}_BYTE"],
        C[f"{name.upper()}_BITS"],
    )
    assert len(packet.tdata) == size * C["PACKET_BEATS"]
    beats = (packet.tdata[at : at + size] for at in range(0, len(packet.tdata), size))
    return [int.from_bytes(beat, "little") >> low & (1 << bits) - 1 for beat in beats]


class Host:
    """The bus models around a core that has just been reset, each stalling at random."""

    @classmethod
    async def start(cls, dut, sources=("s_axis",), sinks=("m_axis",)):
        host = cls()
        dut.rst.value = 1
        Clock(dut.clk, 2).start(start_high=False)
        for _ in range(2):
            await RisingEdge(dut.clk)
            assert all(
                dut[name].value == 0 for name in LOW_IN_RESET if hasattr(dut, name)
            )
        host.sources, host.sinks = (
            [model(AxiStreamBus.from_prefix(dut, it), dut.clk, dut.rst) for it in names]
            for model, names in [(AxiStreamSource, sources), (AxiStreamSink, sinks)]
        )
        host.source, host.sink = host.sources[0], host.sinks[0]
        host.lite = AxiLiteMaster(
            AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst
        )
        writes, reads = host.lite.write_if, host.lite.read_if
        for channel in (
            *host.sources,
            *host.sinks,
            writes.b_channel,
            reads.ar_channel,
            reads.r_channel,
        ):
            channel.set_pause_generator(stalls(0.4))
        host.skew(0.4, 0.4)
        await ClockCycles(dut.clk, 2)
        dut.rst.value = 0
        return host

    def skew(self, address, data):
        self.lite.write_if.aw_channel.set_pause_generator(stalls(address))
        self.lite.write_if.w_channel.set_pause_generator(stalls(data))

    async def read(self, name):
        return await self.lite.read_dword(C[f"{name}_OFFSET"])

    async def write(self, name, value):
        await self.lite.write_dword(C[f"{name}_OFFSET"], value)

    async def check_word(self, address, mask, value):
        """Writes random runs of bytes, with the address and the data first in turn."""
        for skew in [(0.9, 0), (0, 0.9), (0, 0)] * 2:
            self.skew(*skew)
            first = DICE.randrange(4)
            data = DICE.randbytes(DICE.randint(1, 4 - first))
            assert (await self.lite.write(address + first, data)).resp == AxiResp.OKAY
            word = bytearray(value.to_bytes(4, "little"))
            word[first : first + len(data)] = data
            value = int.from_bytes(word, "little") & mask
            assert await self.lite.read_dword(address) == value

    async def check_registers(self):
        """Every register's offset, value at reset, access and masks are as the header says."""
        offsets = {
            name[: -len("_OFFSET")]: at
            for name, at in C.items()
            if name.endswith("_OFFSET")
        }
        for name, address in offsets.items():
            fields = [
                bits
                for key, bits in C.items()
                if re.fullmatch(f"{name}_\\w+_MASK", key)
            ]
            mask = C.get(f"{name}_MASK", sum(fields))
            assert (
                await self.read(name) == C[f"{name}_RESET"] == C[f"{name}_RESET"] & mask
            )
            response = (await self.lite.write(address, b"\xff" * 4)).resp
            if f"// {name.lower()} (read only)" in HEADER:
                assert (response, await self.read(name)) == (
                    AxiResp.SLVERR,
                    C[f"{name}_RESET"],
                )
            else:
                assert (response, await self.read(name)) == (AxiResp.OKAY, mask)
                await self.check_word(address, mask, mask)
        for address in set(range(0, 64, 4)) - set(offsets.values()):
            assert (await self.lite.read(address, 4)).resp == AxiResp.SLVERR
            assert (await self.lite.write(address, b"\0")).resp == AxiResp.SLVERR

    async def shape(self, field):
        return (await self.read("SHAPE") & C[f"SHAPE_{field}_MASK"]) >> C[
            f"SHAPE_{field}_SHIFT"
        ]
