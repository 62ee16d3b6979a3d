"""A packet switch with numbered ports and counters. A frame's first byte is its number at its input."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass

import cocotb
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiResp, AxiStreamFrame
from common import DICE, HEADER, C, Host, stalls

MAY_DROP = "when_full=drop" in os.environ["DESIGN"]
FRAMES = 24
test = cocotb.test(timeout_time=200_000)


def shape(field):
    return (C["SHAPE_RESET"] & C[f"SHAPE_{field}_MASK"]) >> C[f"SHAPE_{field}_SHIFT"]


INPUTS, OUTPUTS, CLASSES, BEAT = map(
    shape, ["INPUTS", "OUTPUTS", "CLASSES", "BEAT_BYTES"]
)
OUTPUT_BITS = max(1, (OUTPUTS - 1).bit_length())


@dataclass
class Sent:
    data: bytes
    users: list
    output: int
    kind: int

    def must_be_dropped(self):
        return self.output >= OUTPUTS or MAY_DROP and self.users[-1] & 1


def draw(number, user_bits):
    # The longest are longer than the buffer.
    beats = DICE.choice([1, 2, 8, 9, 17, 17, 17, 70])
    data = bytes([number]) + DICE.randbytes(DICE.randrange(beats * BEAT))
    users = [DICE.getrandbits(user_bits) for _ in range(0, len(data), BEAT)]
    users[-1] &= ~(DICE.random() < 0.85)
    users = [users[at // BEAT] for at in range(len(data))]
    return Sent(data, users, DICE.getrandbits(OUTPUT_BITS), DICE.randrange(CLASSES))


async def start(dut):
    sides = [("s", INPUTS), ("m", OUTPUTS)]
    return await Host.start(
        dut, *([f"{side}{k:02}_axis" for k in range(count)] for side, count in sides)
    )


def offset(name, port):
    base, stride = HEADER.split(f"DUT_{name}_OFFSET(port) (")[1].split("u + ")[:2]
    return int(base, 0) + int(stride.split("u")[0], 0) * port


async def counters(host, side, port):
    names = ["FRAMES", "DROPS", "BYTES", "BYTES_HIGH"]
    return [await host.lite.read_dword(offset(f"{side}_{it}", port)) for it in names]


@test
async def every_byte_arrives_in_order_and_is_counted(dut):
    host = await start(dut)
    user_bits = len(dut.s00_axis_tuser)
    sent = [[draw(k, user_bits) for k in range(FRAMES)] for _ in range(INPUTS)]
    for source, frames in zip(host.sources, sent):
        source.set_pause_generator(stalls(DICE.choice([0.05, 0.5])))
        for frame in frames:
            dest = frame.output | frame.kind << OUTPUT_BITS
            source.send_nowait(
                AxiStreamFrame(frame.data, tdest=dest, tuser=frame.users)
            )
    for source in host.sources:
        await source.wait()
    waiting = None
    while waiting != (waiting := [sink.count() for sink in host.sinks]):
        await ClockCycles(dut.clk, 250)

    latest, delivered = defaultdict(lambda: -1), Counter()
    for output, sink in enumerate(host.sinks):
        frames = [sink.recv_nowait() for _ in range(sink.count())]
        for frame in frames:
            source, number = frame.tid, frame.tdata[0]
            assert isinstance(source, int), "frames are interleaved"
            frame.normalize()
            original = sent[source][number]
            assert (frame.tdata, frame.tuser) == (original.data, original.users)
            assert original.output == output and not original.must_be_dropped()
            assert number > latest[source, output, original.kind]
            latest[source, output, original.kind] = number
            delivered[source] += 1
        size = sum(len(frame.tdata) for frame in frames)
        assert await counters(host, "OUTPUT", output) == [len(frames), 0, size, 0]

    for source, frames in enumerate(sent):
        due = sum(not frame.must_be_dropped() for frame in frames)
        assert (
            due / 4 < delivered[source] <= due if MAY_DROP else delivered[source] == due
        )
        size = sum(len(frame.data) for frame in frames)
        expected = [FRAMES, FRAMES - delivered[source], size, 0]
        assert await counters(host, "INPUT", source) == expected


@test
async def bytes_carry_into_their_high_half_and_a_write_clears_them(dut):
    host = await start(dut)
    await host.check_registers()
    dut.registers.each_s_words[0].meter.bytes.value = 2**32 - 1
    await host.sources[0].send(AxiStreamFrame(bytes(3), tdest=0))
    await host.sinks[0].recv()
    assert await counters(host, "INPUT", 0) == [1, 0, 2, 1]
    await host.lite.write_dword(offset("INPUT_BYTES", 0), 5)
    assert await counters(host, "INPUT", 0) == [1, 0, 0, 0]
    beyond = await host.lite.read(offset("INPUT_FRAMES", INPUTS), 4)
    assert beyond.resp == AxiResp.SLVERR
