"""Turns programs into a jar, with what HotSpot's interpreter makes of them, and keeps both in a cache on disk."""

import functools
import hashlib
import json
import os
import re
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import assembler
import bytecode_programs
import java_programs
import marks
import outcomes

HERE = Path(__file__).resolve().parent
GENERATOR = ["assembler.py", "bytecode_programs.py", "java_grammar.py", "java_loops.py", "java_programs.py", "marks.py"]
ORACLE = ["java", "-Xint", "-XX:+UseSerialGC", "-Xmn16m"]
# One seed in this many is raw bytecode.
RAW_EVERY = 10


@dataclass
class Batch:
    class_path: str
    # HotSpot's result for each program, but for any that javac refused or that HotSpot could not finish.
    expected: dict[str, str]


def generate(seed: int) -> str:
    return (java_programs if seed % RAW_EVERY else bytecode_programs).generate(seed)


def source(program: str, name: str) -> str:
    return re.sub(r"\bNAME\b", name, marks.unmarked(program))


def is_bytecode(text: str) -> bool:
    return text.startswith(".method")


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:20]


@functools.cache
def javac_server() -> subprocess.Popen[str]:
    """One for each process. It ends with its input."""
    command = ["java", "-XX:+UseSerialGC", "-Xms400m", "-Xss16m", "-XX:TieredStopAtLevel=1"]
    return subprocess.Popen([*command, HERE / "Javac.java"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def javac(files: list[Path], folder: Path, class_path: Path) -> str:
    """The errors, if any."""
    server = javac_server()
    options = ["-g:none", "-nowarn", "-proc:none", "-Xlint:none", "-XDignore.symbol.file", "-Xmaxerrs", "9999", "-cp", class_path]
    print(*options, "-d", folder, *files, sep="\t", file=server.stdin, flush=True)
    messages = []
    while (line := server.stdout.readline()) != "done\n":
        if not line:
            raise RuntimeError("javac has died")
        messages.append(line)
    return "".join(messages) if any("error" in line for line in messages) else ""


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def pack(folder: Path, jar: Path) -> None:
    with zipfile.ZipFile(folder / "jar", "w") as archive:
        for file in sorted(folder.glob("*.class")):
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())
    write_atomically(jar, (folder / "jar").read_bytes())


class Corpus:
    """A batch is filed under a digest of its programs and the support classes. To spare generating it again, an index
    finds that digest from the generator's files and the seeds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        sources = sorted(HERE.glob("support/*.java"))
        self.support = folder / f"support-{digest(*(file.read_bytes() for file in sources))}.jar"
        if not self.support.exists():
            with tempfile.TemporaryDirectory() as scratch:
                if errors := javac(sources, Path(scratch), Path(scratch)):
                    raise RuntimeError(errors)
                pack(Path(scratch), self.support)
        self.generator = digest(self.support.read_bytes(), *((HERE / name).read_bytes() for name in GENERATOR))

    def of_seeds(self, seeds: range) -> Batch:
        index = self.folder / f"{self.generator}-{seeds.start}-{seeds.stop}.index"
        if not index.exists():
            key = self.build({f"T{seed}": source(generate(seed), f"T{seed}") for seed in seeds})
            write_atomically(index, key.encode())
        return self.load(index.read_text())

    def of_sources(self, sources: dict[str, str]) -> Batch:
        return self.load(self.build(sources))

    def class_path(self, key: str) -> str:
        return f"{self.folder / key}.jar:{self.support}"

    def load(self, key: str) -> Batch:
        return Batch(self.class_path(key), json.loads((self.folder / f"{key}.json").read_text()))

    def build(self, sources: dict[str, str]) -> str:
        key = digest(self.support.read_bytes(), json.dumps(sources).encode())
        if not (self.folder / f"{key}.json").exists():
            names = self.compile(sources, self.folder / f"{key}.jar")
            expected = outcomes.run(ORACLE, self.class_path(key), names).lines
            valid = {name: line for name, line in expected.items() if outcomes.is_result(line)}
            write_atomically(self.folder / f"{key}.json", json.dumps(valid).encode())
        return key

    def compile(self, sources: dict[str, str], jar: Path) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for name, text in sources.items():
                if is_bytecode(text):
                    (folder / f"{name}.class").write_bytes(assembler.assemble(text, name))
                else:
                    (folder / f"{name}.java").write_text(text)
            invalid: set[str] = set()
            while files := [file for file in sorted(folder.glob("*.java")) if file.stem not in invalid]:
                if not (errors := javac(files, folder, self.support)):
                    break
                blamed = set(re.findall(r"(\w+)\.java:\d+: error", errors))
                if not blamed:
                    raise RuntimeError(errors)
                invalid |= blamed
            pack(folder, jar)
        return [name for name in sources if name not in invalid]
