/* The compiler alone, for C and for any language that can call C. This header is stable.
 *
 * A function that can fail returns an error, or NULL if it succeeded. The caller frees the error. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FathomError FathomError;
typedef struct FathomJit FathomJit;
typedef struct FathomFunction FathomFunction;

/* An argument or result. The method's descriptor says which member counts. */
typedef union FathomValue {
  int32_t i; /* Also boolean, byte, char and short. */
  int64_t j;
  float f;
  double d;
  /* It is not copied. Null data with a length of SIZE_MAX is Java's null. */
  struct {
    void* data;
    size_t length;
  } array;
} FathomValue;

/* Both last as long as the error. The class is NULL unless the error is a Java exception. */
const char* fathom_error_message(const FathomError* error);
const char* fathom_error_thrown_class(const FathomError* error);
void fathom_error_free(FathomError* error);

/* Options are spelt as on the command line. One thread at a time may use a FathomJit. */
FathomError* fathom_jit_create(const char* const* options, size_t option_count, FathomJit** jit);
FathomError* fathom_jit_define(FathomJit* jit, const void* class_bytes, size_t size);
FathomError* fathom_jit_define_file(FathomJit* jit, const char* path);
/* `method` is "pkg.Class::name", with its descriptor after it if it is overloaded. */
FathomError* fathom_jit_compile(FathomJit* jit, const char* method, FathomFunction** function);
void fathom_jit_free(FathomJit* jit);

/* A function may outlive its FathomJit, and any thread may call it. `result` may be NULL. */
const char* fathom_function_descriptor(const FathomFunction* function);
FathomError* fathom_function_call(const FathomFunction* function, const FathomValue* arguments,
                                  size_t argument_count, FathomValue* result);
void fathom_function_free(FathomFunction* function);

#ifdef __cplusplus
}
#endif
