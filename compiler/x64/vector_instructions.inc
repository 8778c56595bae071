// The vector and mask instructions. See instructions.inc.
// clang-format off
// clang-format on
