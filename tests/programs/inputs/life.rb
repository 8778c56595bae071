def neighbours(x, y)
  [-1, 0, 1].product([-1, 0, 1]).map { |dx, dy| [x + dx, y + dy] } - [[x, y]]
end

cells = [[1, 0], [2, 0], [0, 1], [1, 1], [1, 2]].to_h { |cell| [cell, true] }
200.times do
  counts = cells.keys.flat_map { |cell| neighbours(*cell) }.group_by(&:itself)
  cells = counts.select { |cell, all| all.size == 3 || (all.size == 2 && cells[cell]) }.transform_values { true }
end
puts cells.size, cells.keys.min.inspect
puts (1..300).inject(:*).to_s.scan(/(\d)\1+/).size
puts Enumerator.new { |out| a, b = 0, 1; loop { out << a; a, b = b, a + b } }.lazy.select(&:even?).first(20).last
