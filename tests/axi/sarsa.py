"""A SARSA core of two classes and three links, with a zeroed table of 20 bits, behind both buses."""

import re

import cocotb
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiResp
from common import DICE, HEADER, C, Host, pack, unpack

LINKS, ENTRIES = C["TABLE_LINKS"], C["TABLE_ENTRIES"]
test = cocotb.test(timeout_time=200_000)


def address(link, entry):
    base, stride = re.search(
        r"\((\w+)u \+ (\w+)u \* \(link\) \+ 4u \* \(entry\)\)", HEADER
    ).groups()
    return int(base, 0) + int(stride, 0) * link + 4 * entry


def slot(link, drops=0):
    """Both buffers hold one cell, and a cell arrived for each class."""
    both = 1 | 1 << C["IN_OCCUPANCY_BITS"] // 2
    return pack(in_link=link, in_occupancy=both, in_arrivals=0b11, in_drops=drops)


async def served(host, link, count, drops=0):
    for _ in range(count):
        await host.source.send(slot(link, drops))
    answers = [await host.sink.recv() for _ in range(count)]
    assert all(unpack(answer, "out_link") == [link] for answer in answers)
    return {unpack(answer, "out_class")[0] for answer in answers}


async def table(host, link):
    return await host.lite.read_dwords(address(link, 0), ENTRIES)


@test
async def registers_are_as_the_header_says(dut):
    host = await Host.start(dut)
    assert [await host.shape(field) for field in ["CLASSES", "Q_BITS", "LINKS"]] == [
        2,
        20,
        3,
    ]
    await host.check_registers()


@test
async def entries_take_byte_writes_while_another_link_learns(dut):
    host = await Host.start(dut)
    learning = cocotb.start_soon(served(host, 0, 100, drops=0b01))
    for link, entry in [(1, 0), (1, ENTRIES - 1), (2, DICE.randrange(ENTRIES))]:
        await host.check_word(address(link, entry), C["TABLE_MASK"], 0)
    await learning
    assert any(await table(host, 0))
    for outside in [address(LINKS, 0), address(0, ENTRIES)]:
        assert (await host.lite.read(outside, 4)).resp == AxiResp.SLVERR
        assert (await host.lite.write(outside, b"\1")).resp == AxiResp.SLVERR


@test
async def a_frozen_core_obeys_a_written_table_and_a_thawed_one_explores(dut):
    host = await Host.start(dut)
    await host.write("EPSILON", C["EPSILON_MASK"])
    await host.write("FREEZE", 1)
    for best in [1, 0]:
        costs = [100 * (entry % 2 != best) for entry in range(ENTRIES)]
        await host.lite.write_dwords(address(2, 0), costs)
        assert await served(host, 2, 20, drops=0b11) == {best}
        assert await table(host, 2) == costs
    await host.write("FREEZE", 0)
    assert await served(host, 2, 30) == {0, 1}
    assert [await host.read("PROBLEMS"), await host.read("DROPPED_CELLS")] == [70, 80]


@test
async def a_malformed_packet_is_dropped_and_counted_and_the_next_works(dut):
    host = await Host.start(dut)
    for bad in [slot(0)[:-1], slot(0) * 2, slot(0) * 5]:
        await host.source.send(bad)
        await served(host, 1, 1)
    await ClockCycles(dut.clk, 20)
    assert host.sink.empty()
    assert [await host.read("DROPPED_PACKETS"), await host.read("ANSWERS")] == [3, 3]
