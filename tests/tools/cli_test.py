#!/usr/bin/env python3
"""The `fathom` program, as its users meet it."""

import html
import json
import os
import pathlib
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree
import zipfile

HERE = pathlib.Path("tests/tools").absolute()
FATHOM = os.path.abspath("fathom")
JAR = str(HERE / "demo.jar")
DEMO = ["-cp", JAR]
SOURCES = ["--source-path", str(HERE)]


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR")))
        self.addCleanup(shutil.rmtree, self.folder)

    def run_fathom(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([FATHOM, *arguments], cwd=self.folder, capture_output=True, timeout=120, check=False)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done

    def output(self, *arguments: str) -> str:
        return self.run_fathom(*arguments).stdout.decode()

    def browse(self, page: str, script: str = "") -> str:
        """The page's DOM once it has loaded in Chromium, which must log nothing to its console."""
        path = self.folder / "page.html"
        path.write_text(f"{page}<script>{script}</script>", encoding="utf-8")
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                 f"--user-data-dir={self.folder}/profile", "--enable-logging=stderr", "--window-size=1600,900"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        done = subprocess.run(["chromium", *flags, "--dump-dom", path.as_uri()], capture_output=True, timeout=120, check=True,
                              env={"HOME": str(self.folder), "PATH": os.environ["PATH"]})
        self.assertEqual(re.findall(r".*:CONSOLE.*", done.stderr.decode()), [])
        return done.stdout.decode()


class Call(CommandTest):
    def test_prints_the_result_as_java_would(self) -> None:
        self.assertEqual(self.output("call", "java.lang.Math::sqrt", "2"), "1.4142135623730951\n")
        self.assertEqual(self.output("call", *DEMO, "Demo::sum", "[1, -2,3]"), "4\n")
        self.assertEqual(self.output("call", JAR, "Demo::describe", "-a", "b", "true", "[[],[1e10]]"), "[-abtrue, 1.0E10]\n")

    def test_an_uncaught_exception_exits_with_1(self) -> None:
        done = self.run_fathom("call", *DEMO, "Demo::divide(II)", "-1", "0", status=1)
        self.assertIn(b"java.lang.ArithmeticException: / by zero\n\tat Demo.divide(Demo.java:", done.stderr)

    def test_takes_a_class_file_that_is_too_new_to_run(self) -> None:
        data = zipfile.ZipFile(JAR).read("Demo.class")
        (self.folder / "Demo.class").write_bytes(data[:7] + bytes([69]) + data[8:])
        self.assertEqual(self.output("call", "Demo::twice", "4"), "8\n")
        self.assertIn(b"UnsupportedClassVersionError", self.run_fathom("run", "Demo", status=1).stderr)

    def test_compiles_a_source_file(self) -> None:
        (self.folder / "One.java").write_text("class One { static int next(int n) { return n + 1; } }")
        self.assertEqual(self.output("call", "One.java", "One::next", "41"), "42\n")


class Errors(CommandTest):
    def test_each_gets_one_clear_message(self) -> None:
        (self.folder / "Bad.class").write_bytes(zipfile.ZipFile(JAR).read("Demo.class")[:200])
        (self.folder / "bad.jar").write_text("no archive")
        for arguments, message in [
            (["grahp"], "did you mean graph?"),
            (["graph", "--phse", "all", "A::b"], "did you mean --phase?"),
            (["graph", "java.lang.Math.sqrt"], "is not a method"),
            (["graph", "Math::sqrt"], "did you mean java.lang.Math?"),
            (["graph", *DEMO, "Dem::sum"], "did you mean Demo"),
            (["graph", *DEMO, "Demo::summ"], "did you mean sum?"),
            (["graph", *DEMO, "Demo::divide"], "'Demo::divide(JJ)J'"),
            (["graph", *DEMO, "Demo::sum", "--phase", "After Parsng"], "'After Parsing'"),
            (["graph", *DEMO, "Demo::sum", "-o", "sum.gif"], "unknown format 'gif'"),
            (["graph", *DEMO, "Demo::sum", "-o", "missing/sum.txt"], "cannot write missing/sum.txt"),
            (["graph", *DEMO, "Demo::sum", "--osr", "1"], "its loops start at"),
            (["graph", "Bad.class", "Demo::sum"], "Bad.class: Truncated class file"),
            (["graph", "Absent.java", "Absent::f"], "cannot read Absent.java"),
            (["asm", "java.lang.Object::hashCode"], "is native"),
            (["asm", "--jdk", "nowhere", "java.lang.Math::sqrt"], "nowhere"),
            (["asm", "-XX:+UseSuperWrd", "java.lang.Math::sqrt"], "UseSuperWord"),
            (["call", *DEMO, "Demo::sum", "[1,x]"], "'x' is not a valid int"),
            (["call", *DEMO, "Demo::sum"], "takes 1 argument, not 0"),
            (["compile", "bad.jar"], "cannot read bad.jar"),
            (["compile", "--module", "java.bse"], "did you mean java.base"),
        ]:
            with self.subTest(arguments):
                done = self.run_fathom(*arguments, status=2)
                self.assertIn(message, done.stderr.decode())
                self.assertEqual(done.stdout, b"")


class Dumps(CommandTest):
    def test_intrinsics_reach_the_graph_and_the_code(self) -> None:
        self.assertRegex(self.output("graph", *DEMO, "Demo::claim"), r"(?s)SqrtD.*CompareAndSwapI")
        self.assertRegex(self.output("asm", *DEMO, *SOURCES, "Demo::claim"), r"(?s)Math\.sqrt\(weight\).*vsqrtsd.*lock cmpxchg")

    def test_none_of_the_users_code_runs(self) -> None:
        for command in [["graph", "Noisy::next"], ["compile", JAR]]:
            done = self.run_fathom(*command, *DEMO)
            self.assertNotIn(b"initialized\n", done.stdout + done.stderr)

    def test_two_runs_give_the_same_bytes(self) -> None:
        for extension in ["html", "xml", "ir", "png"]:
            with self.subTest(extension):
                first, second = (self.run_fathom("graph", "java.util.HashMap::getNode", "--format", extension).stdout for _ in "12")
                self.assertTrue(first and first == second)

    def test_explain_gives_lines_and_causes(self) -> None:
        remarks = json.loads(self.output("explain", *DEMO, "Placeholder::placeholder", "--json", "-XX:MaxInlineSize=1", "-XX:FreqInlineSize=1"))["remarks"]
        call = next(remark for remark in remarks if remark.get("callee") == "Placeholder::callee(I)I")
        self.assertEqual((call["applied"], call["value"], call["limit"], call["frames"][0]["line"]), (False, 23, 1, 54))
        self.assertIn("InlineSize", call["option"])

    def test_compares_two_compilations(self) -> None:
        self.assertRegex(self.output("explain", *DEMO, "Demo::sum", "--against=-XX:-Inline"), r"\n +0 +1  CallJava\n")
        self.assertIn("Nodes: the same", self.output("explain", *DEMO, "Demo::sum", "--against", JAR))

    def test_a_warm_up_keeps_its_output_apart(self) -> None:
        for program in ["Demo", "Demo exit"]:
            done = self.run_fathom("graph", *DEMO, "Demo::sum", "--warm-up", program, f"--stats={program}.json")
            self.assertTrue((self.folder / f"{program}.json").exists())
            self.assertEqual((done.stdout[:9], done.stderr), (b"Demo::sum", b"warm\n"))

    def test_dumps_a_live_program(self) -> None:
        self.run_fathom("run", "-Xbatch", *DEMO, "--dump-graphs", "Demo::s*", "--dump-dir", "graphs", "Demo")
        self.assertEqual({re.sub(r"\d+-|-osr\d+", "", path.name) for path in (self.folder / "graphs").iterdir()}, {"Demo__sum.html"})

    def test_compile_writes_statistics(self) -> None:
        self.assertIn("compiled 15 of 15 methods in 3 classes", self.output("compile", JAR, "--stats=stats.json"))
        statistics = json.loads((self.folder / "stats.json").read_text())["optimizing"]
        self.assertEqual((statistics["methods"], statistics["bailouts"]), (15, 0))

    def test_the_node_reference_is_current(self) -> None:
        self.assertEqual(self.output("nodes"), pathlib.Path("docs/nodes.md").read_text(), "run docs/tour/regenerate")


class TextIr(CommandTest):
    def test_a_dump_loads_however_its_lines_end(self) -> None:
        text = self.output("graph", *DEMO, "Demo::claim", "--format", "ir", "--phase", "AFTER_PARSING")
        results = set()
        for variant in [text, "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t")]:
            (self.folder / "claim.ir").write_bytes(variant.encode())
            results.add(self.output("opt", "claim.ir"))
        self.assertEqual(len(results), 1)
        self.assertIn("CompareAndSwapI", results.pop())

    def test_traces_rules_and_locates_errors(self) -> None:
        (self.folder / "a.ir").write_text("graph f(n: i32) -> i32 {\n  same = AddI n, 0\n  Return same\n}\n")
        self.assertIn(b"AddI", self.run_fathom("opt", "a.ir", "--passes", "gvn", "--trace-rules").stderr)
        (self.folder / "b.ir").write_text("graph f(n: i32) -> i32 {\n  Return m\n}\n")
        self.assertIn(b"b.ir:2:10", self.run_fathom("opt", "b.ir", status=2).stderr)


class Viewer(CommandTest):
    def test_selects_steps_diffs_and_searches(self) -> None:
        page = self.output("graph", *DEMO, *SOURCES, "Demo::sum", "--format", "html")
        dom = self.browse(page, (HERE / "viewer_check.js").read_text())
        self.assertEqual(re.search(r"(?s)<body>(.*?)\s*</body>", dom)[1], "ALL PASSED")

    def test_hostile_names_stay_text_in_every_format(self) -> None:
        holder, method = "<script>\"'&amp\\Ж中", "f\"'&\\n]é"
        data = zipfile.ZipFile(JAR).read("Placeholder.class")
        for old, new in [(b"Placeholder", holder.encode()), (b"placeholder", method.encode())]:
            data = data.replace(struct.pack(">H", len(old)) + old, struct.pack(">H", len(new)) + new)
        (self.folder / "hostile.class").write_bytes(data)
        title = f"{holder}::{method}(I)I"

        def dump(extension: str) -> str:
            return self.output("graph", "hostile.class", title, *SOURCES, "--format", extension)

        self.assertTrue(dump("txt").startswith(title))
        self.assertEqual(json.loads(dump("json"))["method"], title)
        self.assertEqual(xml.etree.ElementTree.fromstring(dump("xml")).find(".//p[@name='name']").text, title)
        self.assertIn(title, "".join(xml.etree.ElementTree.fromstring(dump("svg")).itertext()))
        (self.folder / "hostile.ir").write_text(dump("ir"), encoding="utf-8")
        self.assertIn("CallJava", self.output("opt", "hostile.ir"))
        dom = self.browse(dump("html"))
        self.assertEqual(html.unescape(re.search("<title>(.*)</title>", dom)[1]), title)
        self.assertIn("&lt;/script&gt;&lt;script&gt;document.title", dom)


class StoredFiles(CommandTest):
    """What a release wrote must open whole. Each file's name starts with that release; none is ever rewritten."""

    def stored(self, pattern: str) -> list[pathlib.Path]:
        paths = sorted((HERE / "stored").glob(pattern))
        self.assertTrue(paths)
        return paths

    def test_text_ir_loads_with_nothing_lost(self) -> None:
        for path in self.stored("*.ir"):
            with self.subTest(path.name):
                self.assertEqual(self.output("opt", str(path), "--phase", "As written", "--format", "ir"), path.read_text())

    def test_profiles_load_with_nothing_lost(self) -> None:
        def own_methods(path: pathlib.Path) -> list[object]:
            return [method for method in json.loads(path.read_text())["methods"] if method["class"].startswith("Stored")]

        for path in self.stored("*.profile"):
            with self.subTest(path.name):
                self.run_fathom("run", "-Xint", "--profile", str(path), "--save-profile", "again.profile",
                                "-cp", str(HERE / "stored_program.jar"), "--dry-run", "Stored")
                self.assertEqual(own_methods(self.folder / "again.profile"), own_methods(path))


if __name__ == "__main__":
    unittest.main()
