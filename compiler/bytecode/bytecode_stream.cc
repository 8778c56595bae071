#include "compiler/bytecode/bytecode_stream.h"

namespace fathom::bytecode {
namespace {

int64_t SwitchLength(Bytes code, int bci) {
  const bool is_table = Bytecode{code[bci]} == Bytecode::kTableswitch;
  const size_t words = (bci + 4) & ~3;
  const int header_words = is_table ? 3 : 2;
  if (words + 4 * header_words > code.size()) return 0;
  const int64_t second = ReadS4(&code[words + 4]);
  const int64_t case_words = is_table ? ReadS4(&code[words + 8]) - second + 1 : 2 * second;
  if (case_words < (is_table ? 1 : 0)) return 0;
  return static_cast<int64_t>(words) - bci + 4 * (header_words + case_words);
}

int WideLength(Bytes code, size_t bci) {
  if (bci + 1 == code.size() || code[bci + 1] >= kBytecodeCount) return 0;
  const Bytecode op{code[bci + 1]};
  if (!Has(op, kReadsLocal | kWritesLocal) || InfoOf(op).length == 1) return 0;
  return 2 * InfoOf(op).length;
}

}  // namespace

int CheckedLength(Bytes code, int bci) {
  if (code[bci] >= kBytecodeCount) return 0;
  const Bytecode op{code[bci]};
  int64_t length = InfoOf(op).length;
  if (length == 0) length = op == Bytecode::kWide ? WideLength(code, bci) : SwitchLength(code, bci);
  return bci + length <= static_cast<int64_t>(code.size()) ? static_cast<int>(length) : 0;
}

}  // namespace fathom::bytecode
