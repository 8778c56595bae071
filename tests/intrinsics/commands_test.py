#!/usr/bin/env python3
"""`fathom intrinsics` and `fathom bench`, as their users meet them. No assertion is about a time."""

import json
import os
import pathlib
import subprocess
import unittest
import xml.etree.ElementTree

JAR = "tests/intrinsics/every_case.jar"
FOLDER = pathlib.Path(os.environ.get("TEST_TMPDIR", "."))
EXPORTS = [f"--add-exports=java.base/jdk.internal.{name}=ALL-UNNAMED" for name in ("misc", "reflect")]


class CommandsTest(unittest.TestCase):
    def fathom(self, *arguments: str, status: int = 0) -> str:
        done = subprocess.run(["./fathom", *arguments], capture_output=True, text=True, timeout=120, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr

    def catalogue(self, *pattern: str) -> list[dict]:
        return json.loads(self.fathom("intrinsics", *pattern, "--json"))

    def test_catalogue_selects_by_id_name_and_family(self) -> None:
        self.assertEqual({row["class"] for row in self.catalogue("_dsqrt")}, {"java/lang/Math", "java/lang/StrictMath"})
        self.assertEqual([row["id"] for row in self.catalogue("java.lang.Math::abs(J)J")], ["_labs"])
        self.assertEqual({row["family"] for row in self.catalogue("base64")}, {"base64"})
        self.assertIn("when off: _aescrypt_encryptBlock", self.fathom("intrinsics", "_counterMode*"))
        self.assertIn("did you mean _arraycopy", self.fathom("intrinsics", "_arraycpy", status=2))
        self.assertLessEqual(sum(row["how"] == "bytecode" for row in self.catalogue()), 40)

    def test_every_expansion_has_a_method_and_agrees_with_it(self) -> None:
        rows = [
            " ".join([row["id"], row["class"].replace("/", "."), row["name"], row["descriptor"]])
            for row in self.catalogue()
            if row["how"] == "expanded"
        ]
        program = [*EXPORTS, "-cp", JAR, "fathom.bench.EveryCase", *rows]
        eager = ["-Xbatch", "-XX:+VerifyGraph", "-XX:Tier3InvocationThreshold=3", "-XX:Tier4InvocationThreshold=8"]
        expected = self.fathom("run", "-XX:-InlineNatives", *program).splitlines()
        self.assertEqual(len(expected), len(rows))
        self.assertEqual(self.fathom("run", *eager, *program).splitlines(), expected)

    def test_only_an_array_that_is_filled_at_once_is_not_zeroed(self) -> None:
        def graph(method: str) -> str:
            return self.fathom("graph", method)

        self.assertIn("[long, unzeroed]", graph("java.util.Arrays::copyOf([JI)[J"))
        self.assertIn("[char, unzeroed]", graph("java.lang.StringLatin1::toChars"))
        self.assertIn("AllocateArray [long]", graph("java.util.BitSet::initWords"))

    def test_bench_reports_in_every_form(self) -> None:
        results, plot = FOLDER / "results.json", FOLDER / "plot.svg"
        table = self.fathom("bench", "_updateBytesCRC32C", "--sizes=200,11", "--asm", f"--json={results}", f"--plot={plot}")
        self.assertIn("the results agree; the code differs", table)
        self.assertIn("Crc32c", table)
        records = json.loads(results.read_text(encoding="utf-8"))
        self.assertEqual(
            [(record["params"]["size"], record["params"]["side"]) for record in records],
            [("11", "on"), ("11", "off"), ("200", "on"), ("200", "off")],
        )
        self.assertEqual(len(records[0]["primaryMetric"]["rawData"][0]), records[0]["measurementIterations"])
        self.assertEqual(len(xml.etree.ElementTree.parse(plot).findall(".//{*}polyline")), 2)

    def test_bench_takes_a_users_method(self) -> None:
        table = self.fathom("bench", "-cp", "tests/intrinsics/calls.jar", "Calls::rotateRight")
        self.assertRegex(table, r"(?s)throughput.*latency.*the results agree")

    def test_bench_says_what_is_wrong(self) -> None:
        self.assertIn("did you mean _dsqrt", self.fathom("bench", "_dsqr", status=2))
        self.assertIn("no expansion to turn off", self.fathom("bench", "_park", status=2))
        self.assertIn("ClassNotFoundException: Absent", self.fathom("bench", "Absent::run", status=2))


if __name__ == "__main__":
    unittest.main()
