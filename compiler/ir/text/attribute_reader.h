// Reads what Speller writes: constants, types and attributes.
#pragma once

#include <map>

#include "compiler/ir/graph.h"
#include "compiler/ir/text/declarations.h"

namespace fathom::ir {

// Types are read before there is a graph to intern them, so they come as values.
class TypeReader {
 public:
  TypeReader(Tokens& tokens, Declarations& declarations, Arena& arena)
      : tokens_(tokens), declarations_(declarations), types_(arena) {}

  std::optional<Type> AcceptConstant();
  Type ReadType();

 private:
  void ReadFact(Type& type);

  Tokens& tokens_;
  Declarations& declarations_;
  Types types_;
};

class AttributeReader {
 public:
  AttributeReader(Tokens& tokens, Declarations& declarations, TypeReader& types, Graph& graph)
      : tokens_(tokens), declarations_(declarations), types_(types), graph_(graph) {}

  // Reads `[...]`, which may be left out where a default makes sense. `accessed` is what the node's name says
  // of its access, and `slots` the number of its operands after the first.
  Attribute Read(Op op, JavaKind accessed, size_t slots);

 private:
  Attribute ReadContents(AttributeKind kind, JavaKind accessed, size_t slots);
  Slice ReadSlice();
  Access ReadAccess(JavaKind accessed);
  const FrameInfo* ReadFrame(size_t slots);
  const JumpTable* ReadJumpTable();
  const Routine* ReadRoutine();
  const VirtualInfo* ReadVirtual();
  host::Symbol ReadSymbol();
  uint32_t ReadCount() { return static_cast<uint32_t>(tokens_.Integer(0, INT32_MAX)); }

  Tokens& tokens_;
  Declarations& declarations_;
  TypeReader& types_;
  Graph& graph_;
  std::map<uint32_t, const VirtualInfo*> identities_;
};

}  // namespace fathom::ir
