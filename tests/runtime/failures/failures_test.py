#!/usr/bin/env python3
"""What the VM does when things go wrong, where HotSpot's output cannot be the oracle."""

import os
import resource
import signal
import subprocess
import unittest

HERE = "tests/runtime/failures"
LIBRARY = os.path.abspath(f"{HERE}/libnatives.so")
EXPORT_ASM = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED"
EAGER = ["-Xbatch", "-XX:Tier3InvocationThreshold=5", "-XX:Tier4InvocationThreshold=30"]


def run(*arguments: str) -> subprocess.CompletedProcess:
    command = ["./fathom", "run", EXPORT_ASM, "-cp", f"{HERE}/programs.jar", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


class CrashReports(unittest.TestCase):
    def expect(self, way: str, options: list[str], cause: str, native: str, innermost: str) -> None:
        done = run(*options, "Crashes", LIBRARY, way)
        self.assertEqual(done.returncode, -signal.SIGABRT, done.stderr)
        self.assertRegex(
            done.stderr,
            rf"(?s)fathom: crashed: {cause}.*\nThread \d+ .*rsp=.*\nNative frames:\n.*{native}.*\nJava frames:\n"
            rf".*{innermost}.*\n  Crashes.crash\S* @ \d+, line \d+\n  Crashes.main\S* @ \d+, line \d+\n$",
        )

    def test_interpreted(self) -> None:
        self.expect("store", ["-Xint"], "Segmentation fault.*address 0x10000", "fathom", r"putLong\S* native")

    def test_compiled(self) -> None:
        for level in 1, 4:
            options = ["-Xbatch", f"-XX:TieredStopAtLevel={level}", "-XX:CompileCommand=dontinline,Crashes::store"]
            self.expect("store", options, "Segmentation fault", "0x", f"compiled at level {level}")

    def test_routine_that_compiled_code_calls(self) -> None:
        self.expect("fill", ["-Xbatch"], "Segmentation fault", r"\+0x", "compiled at level 4")

    def test_runtime(self) -> None:
        self.expect("free", [], "Segmentation fault", "libc.*fathom", r"freeMemory0\S* native")

    def test_jni(self) -> None:
        self.expect("write", [], "Segmentation fault", "Java_Crashes_write", r"Crashes.write\S* native")
        self.expect("abort", [], "Aborted", "abort.*libnatives", r"Crashes.giveUp\S* native")

    def test_overflow_in_jni(self) -> None:
        self.expect("recurse", [], "Segmentation fault", "Java_Crashes_recurse", r"Crashes.recurse\S* native")


class Recovery(unittest.TestCase):
    def expect(self, output: str, *arguments: str) -> None:
        done = run(*arguments)
        self.assertEqual((done.stdout, done.stderr, done.returncode), (output, "", 0))

    def test_metadata_is_collected_before_it_is_refused(self) -> None:
        self.expect("[defined, Metaspace, defined]\n", "-XX:MaxMetaspaceSize=24m", "Metadata")

    def test_monitors_are_deflated_without_a_collection(self) -> None:
        self.expect("few monitors\n", "-Xmn64m", "Metadata", "monitors")

    def test_detaching_releases_monitors(self) -> None:
        self.expect("released\n", "Detached", LIBRARY)

    def test_only_invokeinterface_demands_a_public_method(self) -> None:
        names = ["Package", "Protected", "AbstractMethodError"]
        output = "".join(f"[{name}]" * 2 + "[IllegalAccessError]" * 2 + "\n" for name in names)
        for options in ["-Xint"], EAGER:
            self.expect(output, *options, "Selection")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    unittest.main()
