import collections
import difflib
import hashlib
import json
import random
import re

random.seed(7)
words = ["".join(random.choice("abcde") for _ in range(4)) for _ in range(20000)]
print(collections.Counter(words).most_common(1)[0][1])
print(len(re.findall(r"\b(\w)\w*\1\b", " ".join(words))))
print(difflib.SequenceMatcher(None, words[:600], words[100:700]).ratio())
print(hashlib.sha256(json.dumps(sorted(set(words))).encode()).hexdigest())
print(sum(int(digit) for digit in str(7**5000)))
