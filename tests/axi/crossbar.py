"""An annealed Hopfield core of 3 ports and 4 bits, behind both buses."""

import itertools

import cocotb
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamFrame
from common import DICE, C, Host, pack, unpack

PORTS, BITS = 3, 4
test = cocotb.test(timeout_time=100_000)


def draw():
    """Each crosspoint's weight, 0 where no frame waits."""
    return [
        [DICE.choice([0, *range(9, 17)]) for _ in range(PORTS)] for _ in range(PORTS)
    ]


def packet(weights):
    return b"".join(
        pack(
            in_request=sum((weight > 0) << k for k, weight in enumerate(row)),
            in_priority=sum(
                -weight % 2**BITS << k * BITS for k, weight in enumerate(row)
            ),
        )
        for row in weights
    )


def check(weights, answer):
    """Asserts a matching, the best if it says so, and gives `out_optimal` and `out_late`."""
    rows = unpack(answer, "out_grant")
    pairs = [(i, j) for i in range(PORTS) for j in range(PORTS) if rows[i] >> j & 1]
    assert all(weights[i][j] for i, j in pairs)
    assert len(dict(pairs)) == len({j for _, j in pairs}) == len(pairs)
    orders = itertools.permutations(range(PORTS))
    best = max(sum(weights[i][j] for i, j in enumerate(order)) for order in orders)
    proved = unpack(answer, "out_optimal")[0]
    assert not proved or sum(weights[i][j] for i, j in pairs) == best
    return proved, unpack(answer, "out_late")[0]


@test
async def registers_are_as_the_header_says(dut):
    host = await Host.start(dut)
    assert [await host.shape("PORTS"), await host.shape("PRIORITY_BITS")] == [
        PORTS,
        BITS,
    ]
    await host.check_registers()


@test
async def a_malformed_packet_is_dropped_and_counted_and_the_next_works(dut):
    host, beat = await Host.start(dut), C["PROBLEM_BEAT_BYTES"]
    lengths = [
        1,
        beat,
        2 * beat,
        3 * beat - 1,
        3 * beat + 1,
        4 * beat,
        6 * beat,
        11 * beat,
    ]
    holed = AxiStreamFrame(packet(draw()), tkeep=[0] + [1] * (3 * beat - 1))
    malformed = [DICE.randbytes(length) for length in lengths] + [holed]
    problems = [draw() for _ in malformed]
    for bad, weights in zip(malformed, problems, strict=True):
        await host.source.send(bad)
        await host.source.send(packet(weights))
    for weights in problems:
        assert check(weights, await host.sink.recv()) == (1, 0)
    await ClockCycles(dut.clk, 100)
    assert host.sink.empty()
    for counter in ["PROBLEMS", "ANSWERS", "PROVED", "DROPPED_PACKETS"]:
        assert await host.read(counter) == len(problems)


@test
async def the_deadline_cuts_solves_short_and_misses_are_counted(dut):
    host, misses = await Host.start(dut), 0
    await host.write("DEADLINE", 1)
    for weights in [draw() for _ in range(8)]:
        await host.source.send(packet(weights))
        answer = await host.sink.recv()
        assert unpack(answer, "out_iterations")[0] <= 1
        misses += check(weights, answer)[1]
    await ClockCycles(dut.clk, 3)
    assert await host.read("DEADLINE_MISSES") == misses > 0


@test
async def no_valid_waits_for_its_ready(dut):
    host = await Host.start(dut)
    for channel in (
        host.sink,
        host.lite.write_if.b_channel,
        host.lite.read_if.r_channel,
    ):
        channel.set_pause_generator(itertools.repeat(True))
    await ClockCycles(dut.clk, 3)
    await host.source.send(packet(draw()))
    cocotb.start_soon(host.write("PROVED", 0))
    cocotb.start_soon(host.read("ID"))
    await ClockCycles(dut.clk, 300)
    for channel in ["m_axis_t", "s_axil_b", "s_axil_r"]:
        assert (dut[f"{channel}valid"].value, dut[f"{channel}ready"].value) == (1, 0)
