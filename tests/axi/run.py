"""Runs one cocotb module on the generated core in CORE_FOLDER, and fails unless all its tests pass."""

import os
import sys
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

runner = get_runner("icarus")
runner.build(
    sources=sorted(Path(os.environ["CORE_FOLDER"], "rtl").iterdir()), hdl_toplevel="dut"
)
results = runner.test(
    test_module=sys.argv[1],
    hdl_toplevel="dut",
    extra_env={"COCOTB_LOG_LEVEL": "WARNING"},
)
tests, failed = get_results(results)
print(f"{tests} tests, {failed} failed")
sys.exit(failed > 0)
