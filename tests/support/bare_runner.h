// Installs and calls machine code on the bare host, in tests. An error ends the test program with its
// message.
//
//   BareRunner runner;
//   bare::Method& method = runner.Declare("([II)I");
//   ... build a graph of `method` over runner.host(), and generate `code` ...
//   std::vector<int32_t> values = {1, 2, 3};
//   EXPECT_EQ(Call(runner.Install(method, code), values, 1), Returns(2));
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "compiler/support/check.h"
#include "runtime/bare/bare_host.h"
#include "runtime/bare/function.h"

namespace fathom::bare {
void PrintTo(const Outcome& outcome, std::ostream* out);
}  // namespace fathom::bare

namespace fathom::testing {

template <typename T>
T OrDie(absl::StatusOr<T> result) {
  if (!result.ok()) FailInvariant(__FILE__, __LINE__, std::string(result.status().message()).c_str());
  return *std::move(result);
}

class BareRunner {
 public:
  BareRunner();

  bare::BareHost& host() const { return *host_; }
  const std::shared_ptr<bare::BareHost>& shared_host() const { return host_; }

  // Defines every class of a jar that java_jar made.
  void Load(const std::string& jar);
  bare::Method& Find(absl::string_view name) { return *OrDie(host_->Find(name)); }
  bare::Method& Declare(absl::string_view descriptor) { return *OrDie(host_->Declare("test", descriptor)); }

  // The code may call itself. For other callees, use Function::Link.
  bare::Function Install(bare::Method& method, const host::CompiledCode& code);

 private:
  std::shared_ptr<bare::BareHost> host_;
};

// Each argument is a primitive, a std::vector or std::span of them, or nullptr.
template <typename... Arguments>
bare::Outcome Call(const bare::Function& function, Arguments&&... arguments) {
  const std::vector<bare::Value> values = {bare::Value(arguments)...};
  return OrDie(function.Call(values));
}

// Outcomes to compare with. Floating-point values compare by their bits.
inline bare::Outcome Returns(bare::Value value = {}) { return {value}; }
// `name` is a class of java.lang, without the package.
inline bare::Outcome Throws(const std::string& name, const std::string& message = "") {
  return {{}, bare::Exception{"java.lang." + name, message}};
}

}  // namespace fathom::testing
