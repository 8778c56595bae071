"""What the benchmarks need from the machine: Fathom, its peers, the jars, and compiled classes.

Run as a program, it prints the Debian packages that hold the jars.
"""

import glob
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
FATHOM = BENCH.parent / "bazel-bin" / "fathom"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fathom", "bench")
# The serial collector has HotSpot's cheapest barriers, which makes it the harder peer.
PEER_FLAGS = ["-XX:+UseSerialGC"]

# Each Debian package that the workloads need, with its jars as patterns under /usr/share/java.
PACKAGES = {
    # work.Libraries
    "libcommons-codec-java": ["commons-codec"],
    "libcommons-math3-java": ["commons-math3"],
    "libjzlib-java": ["jzlib"],
    "libxz-java": ["xz"],
    "libgoogle-gson-java": ["gson"],
    "libguava-java": ["guava"],
    "liberror-prone-java": ["error-prone-annotations"],
    # work.MoreLibraries
    "antlr4": ["antlr4", "antlr4-runtime", "antlr3-runtime"],
    "libasm-java": ["asm"],
    "libbcprov-java": ["bcprov"],
    "libh2-java": ["h2"],
    "libjackson2-databind-java": ["jackson-databind", "jackson-core", "jackson-annotations"],
    "libjsoup-java": ["jsoup"],
    "liblucene8-java": ["lucene-core-8*"],
    "libprotobuf-java": ["protobuf"],
    "librhino-java": ["js"],
    "libstringtemplate4-java": ["stringtemplate4"],
}


def jars() -> list[str]:
    """The workloads' jars. Exits, naming the packages to install, if any is missing."""
    found, missing = [], {}
    for package, patterns in PACKAGES.items():
        for pattern in patterns:
            if matches := glob.glob(f"/usr/share/java/{pattern}.jar"):
                found.append(max(matches))
            else:
                missing[package] = None
    if missing:
        sys.exit(f"jars are missing from /usr/share/java; on Debian: apt-get install {' '.join(missing)}")
    return found


def peers() -> list[list[str]]:
    """The command of every HotSpot 17 or later under /usr/lib/jvm or at $PEER_JDK, oldest first."""
    homes = [*glob.glob("/usr/lib/jvm/*"), *filter(None, [os.environ.get("PEER_JDK")])]
    found = []
    for home in {os.path.realpath(home) for home in homes}:
        release = Path(home, "release")
        version = release.exists() and re.search(r'JAVA_VERSION="(\d+)', release.read_text())
        if version and int(version[1]) >= 17:
            found.append((int(version[1]), home))
    return [[f"{home}/bin/java", *PEER_FLAGS] for _, home in sorted(found)]


def java_sources(*folders: Path | str) -> list[Path]:
    return sorted(path for folder in folders for path in Path(folder).rglob("*.java"))


def compiled(sources: Iterable[Path], class_path: Sequence[str] = ()) -> str:
    """A folder with the sources' classes. It is kept, and found again while they and the jars stay the same."""
    sources = list(sources)
    inputs = [*(source.read_bytes() for source in sources), *((jar, os.path.getmtime(jar)) for jar in class_path)]
    classes = CACHE / hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    if not classes.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            javac = ["javac", "--release", "17", "-encoding", "UTF-8", "-nowarn", "-proc:none"]
            subprocess.run([*javac, "-d", f"{scratch}/classes", "-cp", os.pathsep.join(class_path), *sources], check=True)
            # Only a whole folder gets the name; if another run gave it first, its classes are the same.
            if not classes.exists():
                shutil.move(f"{scratch}/classes", classes)
    return str(classes)


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    output: str


def run(command: Sequence[str], timeout_s: float = 600) -> Run:
    """Runs a process to its end. Raises RuntimeError, with what it complained of, unless it succeeds in time."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=errors) as process:
            watchdog = threading.Timer(timeout_s, process.kill)
            watchdog.start()
            try:
                _, status, usage = os.wait4(process.pid, 0)
            finally:
                watchdog.cancel()
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            cause = f"no end after {timeout_s} s" if seconds >= timeout_s else f"exit {process.returncode}"
            raise RuntimeError(f"{cause}: {errors.read().strip()[:200]}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read())


if __name__ == "__main__":
    print(*PACKAGES, sep="\n")
