"""Runs programs on a VM, and judges what Runner.java prints of them."""

import re
import resource
import subprocess
from dataclasses import dataclass, field

RESULT = re.compile(r"-?\d+( -?\d+)+")
# Only some programs have the methods that a CompileCommand names.
UNUSED_COMMAND = re.compile(r"fathom: warning: the CompileCommand pattern \S+ matched no method.*\n")
# The limit is on processor time, so that a busy machine fails nothing. The other one is for deadlocks.
LEAST_CPU_S, CPU_S_PER_PROGRAM, WALL_S = 8, 0.06, 1800
# Each VM is within one unit in the last place of the exact value.
MOST_ULPS = 2


@dataclass
class Run:
    # For each program, its result, after whatever else the VM said while it ran.
    lines: dict[str, str] = field(default_factory=dict)
    # The standard output, which has the log of compilations.
    log: str = ""
    # Then the end of the log may be lost.
    has_died: bool = False


def is_result(line: str) -> bool:
    return RESULT.fullmatch(line) is not None


def run(command: list[str], class_path: str, names: list[str], fail_fast: bool = False) -> Run:
    """After a VM dies, the rest of the programs run in a new one, unless `fail_fast`."""
    whole = Run()
    while remaining := [name for name in names if name not in whole.lines]:
        with subprocess.Popen([*command, "-cp", class_path, "Runner", *remaining], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True, errors="replace") as process:
            seconds = int(LEAST_CPU_S + CPU_S_PER_PROGRAM * len(remaining))
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, seconds))
            try:
                log, output = process.communicate(timeout=WALL_S)
            except subprocess.TimeoutExpired:
                process.kill()
                log, output = process.communicate()
        whole.log += log
        *parts, rest = re.split(r"@(T\w+) (.*)\n", UNUSED_COMMAND.sub("", output))
        whole.lines |= {name: before + result for before, name, result in zip(parts[::3], parts[1::3], parts[2::3])}
        if rest or process.returncode != 0 or not parts:
            culprit = next((name for name in remaining if name not in whole.lines), remaining[-1])
            whole.lines[culprit] = f"the VM ended with status {process.returncode}: {rest}"
            whole.has_died = True
            if fail_fast:
                break
    return whole


def difference(line: str, oracle: str, peer: str) -> str | None:
    """What is wrong with a program's line. `oracle` is HotSpot's, and `peer` is that of another of Fathom's modes."""
    if not is_result(line):
        return line.strip()[:1000]
    (exact, thrown, inexact, *samples), (wanted, wanted_thrown, _, *wanted_samples) = (
        [int(word) for word in text.split()] for text in (line, oracle))
    if (exact, thrown) != (wanted, wanted_thrown):
        return f"its results differ from HotSpot's, with {thrown} exceptions against {wanted_thrown}"
    if any(abs(a - b) > MOST_ULPS for a, b in zip(samples, wanted_samples, strict=True)):
        return "a transcendental function is too far from HotSpot's"
    if is_result(peer) and inexact != int(peer.split()[2]):
        return "a transcendental function differs between tiers"
    return None
