#include "tests/support/bare_runner.h"

#include "compiler/driver/cpu.h"
#include "compiler/host/options.h"
#include "tests/support/jar.h"

namespace fathom::bare {

void PrintTo(const Outcome& outcome, std::ostream* out) {
  if (outcome.exception) {
    *out << outcome.exception->class_name << ": " << outcome.exception->message;
    return;
  }
  const Value& value = outcome.value;
  *out << JavaKindName(value.kind) << ' ';
  switch (value.kind) {
    case JavaKind::kFloat: *out << value.As<float>(); break;
    case JavaKind::kDouble: *out << value.As<double>(); break;
    case JavaKind::kLong: *out << value.As<int64_t>(); break;
    case JavaKind::kReference: *out << value.data; break;
    default: *out << value.As<int32_t>();
  }
  *out << " (0x" << std::hex << value.bits << std::dec << ')';
}

}  // namespace fathom::bare

namespace fathom::testing {

BareRunner::BareRunner() : host_(OrDie(bare::BareHost::Create(OrDie(DetectTarget(host::Options()))))) {}

void BareRunner::Load(const std::string& jar) {
  for (auto& [name, bytes] : ReadClasses(jar)) OrDie(host_->Define(std::move(bytes)));
}

bare::Function BareRunner::Install(bare::Method& method, const host::CompiledCode& code) {
  return OrDie(bare::Function::Link(host_, method,
                                    [&](const bare::Method& wanted) -> absl::StatusOr<host::CompiledCode> {
                                      if (&wanted != &method) {
                                        return absl::NotFoundError("no code for " + wanted.PrettyName());
                                      }
                                      return code;
                                    }));
}

}  // namespace fathom::testing
