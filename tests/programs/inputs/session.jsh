record Point(int x, int y) { int norm() { return x * x + y * y; } }
var points = IntStream.range(0, 1000).mapToObj(i -> new Point(i % 37, i % 11)).distinct().toList();
int twice(int n) { return n * 2; }
System.out.println(points.stream().mapToInt(Point::norm).map(n -> twice(n)).summaryStatistics());
/exit
