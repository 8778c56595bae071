function queens(n, row, columns, left, right) {
  if (row === n) return 1;
  var count = 0;
  for (var free = ~(columns | left | right) & ((1 << n) - 1); free; free &= free - 1) {
    var bit = free & -free;
    count += queens(n, row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return count;
}
print(queens(10, 0, 0, 0, 0));

var counts = {};
for (var i = 0; i < 40000; i++) {
  var word = (i * 2654435761 % 9973).toString(36).replace(/[aeiou]/g, function (v) { return v.toUpperCase(); });
  counts[word] = (counts[word] || 0) + Math.sqrt(i);
}
var best = Object.keys(counts).sort(function (a, b) { return counts[b] - counts[a]; }).slice(0, 5);
print(JSON.stringify(JSON.parse(JSON.stringify(best.map(function (w) { return {word: w, score: counts[w]}; })))));
try { null.x; } catch (e) { print(e.name, new java.util.TreeSet(best)); }
