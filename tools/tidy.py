"""Runs clang-tidy on C++ files, from the root of the checkout: python3 tools/tidy.py FILE...

Nine tenths of what clang-tidy spends on a file goes to the system's headers. So files are checked in batches,
as one translation unit each. A batch that fails is split, down to single files, which alone give a verdict.
A file that passed is not checked again until it, a header that it includes, or clang-tidy changes.
"""

import concurrent.futures
import functools
import hashlib
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

TIDY = "clang-tidy-19"
BATCH_SIZE = 24
CACHE = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache") / "fathom" / "tidy"
JDK = pathlib.Path(shutil.which("javac") or "javac").resolve().parents[1]
INCLUDE_FOLDERS = [".", "api"]
FLAGS = ["-std=c++20", "-march=x86-64-v3", "-DXBYAK_NO_EXCEPTION", "-Wno-deprecated-declarations",
         f"-isystem{JDK}/include", f"-isystem{JDK}/include/linux", *("-I" + folder for folder in INCLUDE_FOLDERS)]


@functools.cache
def text_of(path: str) -> str:
    return pathlib.Path(path).read_text(encoding="utf-8")


@functools.cache
def includes_of(path: str) -> list[str]:
    names = re.findall(r'^#include ["<](.+)[">]', text_of(path), re.MULTILINE)
    candidates = (os.path.join(folder, name) for name in names for folder in INCLUDE_FOLDERS)
    return [os.path.normpath(candidate) for candidate in candidates if os.path.isfile(candidate)]


@functools.cache
def configuration() -> str:
    version = subprocess.run([TIDY, "--version"], check=True, capture_output=True, text=True).stdout
    return version + text_of(".clang-tidy") + " ".join(FLAGS)


def stamp_of(path: str) -> pathlib.Path:
    """The file in the cache whose existence says that `path` passed as it is now."""
    reached = [path]
    for file in reached:
        reached += [header for header in includes_of(file) if header not in reached]
    contents = [configuration()] + [file + "\0" + text_of(file) for file in reached]
    return CACHE / hashlib.sha256("\0".join(contents).encode()).hexdigest()


def private_names(path: str) -> set[str]:
    """Roughly, the names that the file declares for itself alone. A miss costs only time."""
    blocks = re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text_of(path), re.MULTILINE | re.DOTALL)
    declaration = r"^(?:\w[^=({\n]*?[ *&])?(\w+)(?:\(|\[.*\] =| =| \{| final| :|;)"
    names = re.findall(declaration, "".join(blocks), re.MULTILINE)
    names += re.findall(r"^#define (\w+)|^(?:int) (main)\(", text_of(path), re.MULTILINE)
    flat = {"".join(name) for name in names}
    return {name for name in flat if not re.fullmatch(r"TEST\w*|BENCHMARK|INSTANTIATE\w*|static_assert", name)}


def batches_of(paths: list[str]) -> list[list[str]]:
    """Groups neighbouring files so that no two in a group declare the same name."""
    batches = []
    for path in sorted(paths):
        names = private_names(path)
        for members, taken in batches:
            is_neighbour = os.path.dirname(members[0]) == os.path.dirname(path) or (
                members[0].startswith("tests/") and path.startswith("tests/"))
            if is_neighbour and len(members) < BATCH_SIZE and not names & taken:
                members.append(path)
                taken |= names
                break
        else:
            batches.append(([path], names))
    return sorted((members for members, _ in batches), key=len, reverse=True)


def check(paths: list[str]) -> str:
    """Returns what clang-tidy has to say of the files."""
    # In a folder of its own, since the compiler looks for included files there first.
    with tempfile.TemporaryDirectory() as folder, open(os.path.join(folder, "batch.cc"), "w", encoding="utf-8") as unit:
        unit.write("".join(f'#include "{path}"\n' for path in paths))
        unit.flush()
        main_file = paths[0] if len(paths) == 1 else unit.name
        command = [TIDY, "--quiet", "--config-file=.clang-tidy", main_file, "--", *FLAGS]
        result = subprocess.run(command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode == 0:
        for path in paths:
            stamp_of(path).touch()
        return ""
    if len(paths) == 1:
        return result.stdout or f"{paths[0]}: {TIDY} failed\n"
    # The files that an error names are the likely cause, and the others may well pass together.
    blamed = [path for path in paths if re.search(re.escape(path) + r":\d+:\d+: error", result.stdout)]
    if not 0 < len(blamed) < len(paths):
        blamed = paths[: len(paths) // 2]
    return check(blamed) + check([path for path in paths if path not in blamed])


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    paths = [path for path in sys.argv[1:] if not stamp_of(path).exists()]
    print(f"clang-tidy: checking {len(paths)} of {len(sys.argv) - 1} files", file=sys.stderr)
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(check, batches_of(paths)))
    sys.stderr.write(findings)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
