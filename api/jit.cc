#include "fathom/jit.h"

#include "absl/strings/str_cat.h"
#include "compiler/bytecode/descriptor.h"
#include "compiler/bytecode/method_name.h"
#include "compiler/driver/cpu.h"
#include "compiler/driver/option_parser.h"
#include "compiler/host/options.h"
#include "compiler/ir/builder.h"
#include "compiler/support/files.h"
#include "compiler/support/status_macros.h"
#include "intrinsics/registry.h"
#include "intrinsics/switches.h"
#include "runtime/bare/bare_compiler.h"

namespace fathom {

struct Jit::State {
  host::Options options;
  intrinsics::Registry intrinsics;
  std::shared_ptr<bare::BareHost> host;
  std::unique_ptr<bare::BareCompiler> compiler;
  std::vector<ExtraPass> passes;
  ir::Observer* observer = nullptr;

  absl::StatusOr<AnyFunction> Compile(bare::Method& method, std::function<void(ir::Graph&)> build) const {
    ASSIGN_OR_RETURN(bare::Function function, compiler->Compile(method, {.method = method,
                                                                         .observer = observer,
                                                                         .build = std::move(build),
                                                                         .extra_passes = passes}));
    return AnyFunction(std::move(function));
  }
};

Jit::Jit(std::unique_ptr<State> state) : state_(std::move(state)) {}
Jit::Jit(Jit&&) noexcept = default;
Jit& Jit::operator=(Jit&&) noexcept = default;
Jit::~Jit() = default;

absl::StatusOr<Jit> Jit::Create(const std::vector<std::string>& options) {
  auto state = std::make_unique<State>();
  code::CodeReaders readers;
  OptionTable table(state->options);
  readers.AddOptionsTo(table);
  for (const std::string& option : options) RETURN_IF_ERROR(table.Apply(option));
  RETURN_IF_ERROR(intrinsics::CheckSwitches(state->options));

  ASSIGN_OR_RETURN(const host::Target target, DetectTarget(state->options));
  ASSIGN_OR_RETURN(state->host, bare::BareHost::Create(target));
  ASSIGN_OR_RETURN(std::unique_ptr<code::CodeNames> names, code::CodeNames::Create(readers));
  if (readers.gdb) state->host->code_memory().AllowBreakpoints();
  state->host->set_code_names(std::move(names));
  state->compiler =
      std::make_unique<bare::BareCompiler>(state->host, state->options, target, &state->intrinsics);
  return Jit(std::move(state));
}

absl::Status Jit::Define(std::span<const uint8_t> class_bytes) {
  return state_->host->Define({class_bytes.begin(), class_bytes.end()}).status();
}

absl::Status Jit::DefineFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  const absl::Status status = state_->host->Define({bytes.begin(), bytes.end()}).status();
  return status.ok() ? status : absl::Status(status.code(), absl::StrCat(path, ": ", status.message()));
}

absl::StatusOr<AnyFunction> Jit::CompileAs(absl::string_view name, absl::string_view descriptor) {
  const bool has_descriptor = name.find('(') != absl::string_view::npos;
  ASSIGN_OR_RETURN(bare::Method * method,
                   state_->host->Find(absl::StrCat(name, has_descriptor ? "" : descriptor)));
  if (!descriptor.empty() && method->descriptor != descriptor) {
    return absl::InvalidArgumentError(
        absl::StrCat(method->PrettyName(), " does not match the C++ signature, which is ", descriptor));
  }
  return state_->Compile(*method, nullptr);
}

absl::StatusOr<AnyFunction> Jit::BuildAs(absl::string_view descriptor, const Body& body) {
  ASSIGN_OR_RETURN(bare::Method * method, state_->host->Declare("built", descriptor));
  return state_->Compile(*method, [&](ir::Graph& graph) {
    ir::Builder builder(graph, graph.start());
    std::vector<ir::Node*> parameters;
    for (absl::string_view type : bytecode::Parameters(descriptor)) {
      // A span is never null.
      const ir::Type* bound =
          type[0] == '[' ? graph.types().Instance(graph.host().PrimitiveArrayOf(KindOfDescriptor(type[1])),
                                                  ir::Nullness::kNotNull)
                         : graph.types().Declared(KindOfDescriptor(type[0]));
      parameters.push_back(builder.Pure(ir::Op::kParm, bound, {graph.start()}, parameters.size()));
    }
    ir::Node* result = body(builder, parameters);
    if (!builder.is_dead()) builder.Append(ir::Op::kReturn, {result});
  });
}

void Jit::AddPass(const char* name, std::function<void(ir::Graph&)> pass) {
  state_->passes.push_back({name, std::move(pass)});
}

absl::Status Jit::AddIntrinsic(const intrinsics::Intrinsic& intrinsic) {
  const bytecode::MethodName name = {std::string(intrinsic.class_name), std::string(intrinsic.name),
                                     std::string(intrinsic.descriptor)};
  ASSIGN_OR_RETURN(bare::Method * method, state_->host->Find(name.ToString()));
  intrinsics::Intrinsic row = intrinsic;
  row.needs_heap = false;
  ASSIGN_OR_RETURN(method->intrinsic, state_->intrinsics.Register(row));
  // A native method has nothing to verify, and the expansion is all that it is.
  method->is_admitted |= method->code == nullptr;
  return absl::OkStatus();
}

void Jit::set_observer(ir::Observer* observer) { state_->observer = observer; }

}  // namespace fathom
