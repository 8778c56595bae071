// Early returns for functions whose errors are absl::Status values.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(expression)                                            \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#define FATHOM_CONCAT_(a, b) a##b
#define FATHOM_CONCAT(a, b) FATHOM_CONCAT_(a, b)

#define ASSIGN_OR_RETURN(target, expression)                                                    \
  auto FATHOM_CONCAT(result_, __LINE__) = (expression);                                         \
  if (!FATHOM_CONCAT(result_, __LINE__).ok()) return FATHOM_CONCAT(result_, __LINE__).status(); \
  target = *std::move(FATHOM_CONCAT(result_, __LINE__))
