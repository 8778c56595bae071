// A host that answers from a table of questions and answers. It fills the table by asking another host, or
// has it from a file. The compiler learns nothing except through its host, so the table repeats a compilation
// exactly.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/driver/replay/records.h"
#include "compiler/host/host.h"

namespace fathom::replay {

class Transcript final : public host::Host {
 public:
  using Class = host::Class;
  using Constant = host::Constant;
  using Field = host::Field;
  using Method = host::Method;
  using Object = host::Object;

  // Without a `source`, a question that is not in the table gets the answer "not known".
  Transcript(const host::Layout& layout, host::Capabilities capabilities, Records& records, Host* source)
      : layout_(layout), capabilities_(capabilities), records_(records), source_(source) {}

  // Both are words, as Records writes them.
  std::map<std::string, std::string>& answers() { return answers_; }
  int unanswered() const { return unanswered_; }

  const host::Layout& layout() const override { return layout_; }
  host::Capabilities capabilities() const override { return capabilities_; }

#define FATHOM_ASK(question, ...) Ask(#question, &Host::question, __VA_ARGS__)
  const Class* ResolveClass(const Method& m, int bci) override { return FATHOM_ASK(ResolveClass, m, bci); }
  const Field* ResolveField(const Method& m, int bci) override { return FATHOM_ASK(ResolveField, m, bci); }
  std::optional<host::CallLink> ResolveCall(const Method& m, int bci) override {
    return FATHOM_ASK(ResolveCall, m, bci);
  }
  std::optional<Constant> ResolveConstant(const Method& m, int bci) override {
    return FATHOM_ASK(ResolveConstant, m, bci);
  }
  const Class* ResolveCatchType(const Method& m, int index) override {
    return FATHOM_ASK(ResolveCatchType, m, index);
  }
  const Class* FindClass(absl::string_view name, const Class* c) override {
    return FATHOM_ASK(FindClass, name, c);
  }
  const Field* FindField(const Class& c, absl::string_view name) override {
    return FATHOM_ASK(FindField, c, name);
  }
  const Method* FindMethod(const Class& c, absl::string_view name, absl::string_view descriptor) override {
    return FATHOM_ASK(FindMethod, c, name, descriptor);
  }
  const Class* ArrayOf(const Class& c) override { return FATHOM_ASK(ArrayOf, c); }
  const Class* PrimitiveArrayOf(JavaKind element) override { return FATHOM_ASK(PrimitiveArrayOf, element); }
  const Method* SelectMethod(const Class& c, const Method& m) override {
    return FATHOM_ASK(SelectMethod, c, m);
  }
  bool IsInitialized(const Class& c) override { return FATHOM_ASK(IsInitialized, c); }
  const Object* MirrorOf(const Class& c) override { return FATHOM_ASK(MirrorOf, c); }
  std::optional<Constant> ReadField(const Object& o, const Field& f) override {
    return FATHOM_ASK(ReadField, o, f);
  }
  std::optional<Constant> ReadElement(const Object& o, int32_t index) override {
    return FATHOM_ASK(ReadElement, o, index);
  }
  std::optional<host::CallLink> MemberNameTarget(const Object& o) override {
    return FATHOM_ASK(MemberNameTarget, o);
  }
  const Method* UniqueTarget(const Class& c, const Method& m) override {
    return FATHOM_ASK(UniqueTarget, c, m);
  }
  const Class* UniqueConcreteSubclass(const Class& c) override {
    return FATHOM_ASK(UniqueConcreteSubclass, c);
  }
  const host::Profile* ProfileOf(const Method& m, bool create) override {
    return FATHOM_ASK(ProfileOf, m, create);
  }
  const Class* ClassAt(uint32_t address) override { return FATHOM_ASK(ClassAt, address); }
  bool HasFailed(const Method& m, int bci, host::Failure bet) override {
    return FATHOM_ASK(HasFailed, m, bci, bet);
  }
  uint32_t OptimizedCodeSize(const Method& m) override { return FATHOM_ASK(OptimizedCodeSize, m); }
  host::InlineDirective InlineDirectiveFor(const Method& m) override {
    return FATHOM_ASK(InlineDirectiveFor, m);
  }
#undef FATHOM_ASK

 private:
  // A question names a record by its number, and does not describe it.
  template <typename T>
  static auto Named(const T& argument) {
    if constexpr (Structure<T>) {
      return &argument;
    } else {
      return argument;
    }
  }

  template <typename Answer, typename... Parameters, typename... Arguments>
  Answer Ask(const char* name, Answer (Host::*question)(Parameters...), const Arguments&... arguments) {
    const std::string words = name + records_.ToWords(Named(arguments)...);
    if (source_ != nullptr && !answers_.contains(words)) {
      answers_[words] = records_.ToWords((source_->*question)(arguments...));
    }
    Answer answer{};
    if (const auto found = answers_.find(words); found != answers_.end()) {
      records_.FromWords(found->second, answer);
    } else {
      ++unanswered_;
    }
    return answer;
  }

  const host::Layout layout_;
  const host::Capabilities capabilities_;
  Records& records_;
  Host* const source_;
  std::map<std::string, std::string> answers_;
  int unanswered_ = 0;
};

}  // namespace fathom::replay
