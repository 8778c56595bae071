#!/usr/bin/env python3
"""The reducer, and the judging of results, on failures that are made up."""

import unittest

import java_programs
import marks
import outcomes
import reducer
from marks import mark


class ReducerTest(unittest.TestCase):
    def test_keeps_only_what_the_failure_needs(self) -> None:
        quotient = mark("int", f"({mark('int', 'a')} / {mark('int', 'b')})")
        culprit = mark("statement", f"x = {mark('int', f'(-{quotient})')};")
        program = mark("statement", "y++;") + mark("statement", f"if ({mark('boolean', 'c')}) {{ {culprit} }}")
        reduced = reducer.reduce(program, lambda trials: ["/ b" in marks.unmarked(trial) for trial in trials])
        self.assertEqual(marks.unmarked(reduced), "x = (1 / b);")

    def test_keeps_one_of_two_parts_that_each_suffice(self) -> None:
        program = mark("statement", "a;") + mark("statement", "b;")
        reduced = reducer.reduce(program, lambda trials: [";" in trial for trial in trials])
        self.assertIn(marks.unmarked(reduced), ["a;", "b;"])

    def test_empties_generated_programs_that_always_fail(self) -> None:
        for seed in range(10):
            reduced = reducer.reduce(java_programs.generate(seed), lambda trials: [True] * len(trials))
            self.assertEqual(marks.unmarked(reduced).count(";"), 2)


class DifferenceTest(unittest.TestCase):
    def test_only_transcendental_samples_may_differ_and_only_slightly(self) -> None:
        self.assertIsNone(outcomes.difference("7 0 5 102", oracle="7 0 6 100", peer="7 0 5 102"))
        self.assertIn("too far", outcomes.difference("7 0 5 103", oracle="7 0 6 100", peer="7 0 5 103"))
        self.assertIn("between tiers", outcomes.difference("7 0 4 100", oracle="7 0 4 100", peer="7 0 5 100"))
        self.assertIn("differ from HotSpot", outcomes.difference("8 0 0", oracle="7 0 0", peer="8 0 0"))
        self.assertIn("warning", outcomes.difference("warning\n7 0 0", oracle="7 0 0", peer="7 0 0"))


if __name__ == "__main__":
    unittest.main()
