// The host of a text IR file: the classes, fields, methods and objects that it declares, and nothing else.
// java/lang/Object and the arrays of primitives are always there.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "compiler/host/host.h"
#include "compiler/ir/text/tokens.h"

namespace fathom::ir {

class Declarations final : public host::Host {
 public:
  // The records keep views of the tokens' text.
  explicit Declarations(Tokens& tokens);

  // Reads one line, if it is a declaration.
  bool ReadDeclaration();

  // Each reads a name. After an error it yields some record of its kind.
  const host::Class& ReadClass();
  const host::Field& ReadField();
  const host::Method& ReadMethod();
  const host::Object& ReadObject();
  JavaKind ReadJavaKind();
  // A number, null or an object. Yields nothing, and takes nothing, at anything else.
  std::optional<host::Constant> AcceptConstant();

  // A static method of Object, for a graph that has just a name.
  const host::Method& MakeMethod(absl::string_view name, std::span<const JavaKind> parameters,
                                 JavaKind result);

  const host::Layout& layout() const override { return layout_; }
  host::Capabilities capabilities() const override { return capabilities_; }
  const host::Class* ResolveClass(const host::Method&, int) override { return nullptr; }
  const host::Field* ResolveField(const host::Method&, int) override { return nullptr; }
  std::optional<host::CallLink> ResolveCall(const host::Method&, int) override { return std::nullopt; }
  std::optional<host::Constant> ResolveConstant(const host::Method&, int) override { return std::nullopt; }
  const host::Class* ResolveCatchType(const host::Method&, int) override { return nullptr; }
  const host::Class* FindClass(absl::string_view name, const host::Class*) override;
  const host::Field* FindField(const host::Class& klass, absl::string_view name) override;
  const host::Method* FindMethod(const host::Class& klass, absl::string_view name,
                                 absl::string_view descriptor) override;
  const host::Class* ArrayOf(const host::Class& component) override;
  const host::Class* PrimitiveArrayOf(JavaKind element) override;
  const host::Method* SelectMethod(const host::Class& receiver, const host::Method& resolved) override {
    return FindMethod(receiver, resolved.name, resolved.descriptor);
  }
  bool IsInitialized(const host::Class& klass) override { return !uninitialized_.contains(&klass); }
  const host::Object* MirrorOf(const host::Class& klass) override;
  std::optional<host::Constant> ReadField(const host::Object& object, const host::Field& field) override {
    return ValueAt(object, field.offset);
  }
  std::optional<host::Constant> ReadElement(const host::Object& object, int32_t index) override {
    return ValueAt(object, index);
  }

 private:
  struct ClassRecord {
    host::Class klass;
    std::vector<const host::Class*> interfaces;
    std::vector<const host::Field*> fields;
    bool has_subclasses = false;
    bool is_implicit = false;
  };

  ClassRecord& ReadClassRecord();
  host::Method& AddMethod(const host::Class& holder, absl::string_view name, absl::string_view descriptor);
  void DeriveSignature(host::Method& method);
  void DeclareHost();
  void DeclareClass();
  void ReadClassProperty(ClassRecord& record);
  void DeclareField();
  void DeclareMethod();
  void DeclareObject();
  void DeclareValue();
  std::optional<host::Constant> ValueAt(const host::Object& object, int32_t place) const;

  Tokens& tokens_;
  host::Layout layout_;
  host::Capabilities capabilities_ = {.deoptimization = true, .safepoints = true};
  std::map<absl::string_view, ClassRecord> classes_;
  ClassRecord* object_class_;
  std::set<const host::Class*> uninitialized_;
  std::map<std::pair<const host::Class*, absl::string_view>, host::Field> fields_;
  std::map<std::tuple<const host::Class*, absl::string_view, absl::string_view>, host::Method> methods_;
  std::map<absl::string_view, host::Object> objects_;
  // By a field's offset or an element's index.
  std::map<std::pair<const host::Object*, int32_t>, host::Constant> values_;
  std::deque<std::string> descriptors_;
  std::deque<std::vector<JavaKind>> signatures_;
};

}  // namespace fathom::ir
