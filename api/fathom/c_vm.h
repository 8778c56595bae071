/* The embedded VM, for C and for any language that can call C. This header is stable. fathom/vm.h has the
 * rules.
 *
 * A function that can fail returns an error, or NULL if it succeeded. The caller frees whatever it is given.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fathom/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FathomVm FathomVm;
typedef struct FathomMethod FathomMethod;
/* A handle. NULL is Java's null. */
typedef struct FathomObject FathomObject;

/* An argument or result. The method's descriptor says which member counts. */
typedef union FathomVmValue {
  int32_t i; /* Also boolean, byte, char and short. */
  int64_t j;
  float f;
  double d;
  FathomObject* object;
} FathomVmValue;

/* Each option is in one piece, such as "-Xmx1g". `jdk` may be NULL. */
FathomError* fathom_vm_create(const char* jdk, const char* const* options, size_t option_count,
                              FathomVm** vm);
FathomError* fathom_vm_add_to_class_path(FathomVm* vm, const char* path);
/* `method` is "pkg.Class::name", with its descriptor after it if it is overloaded. */
FathomError* fathom_vm_find(FathomVm* vm, const char* method, FathomMethod** found);
void fathom_vm_free(FathomVm* vm);

/* `result` may be NULL. */
FathomError* fathom_method_call(const FathomMethod* method, const FathomVmValue* arguments,
                                size_t argument_count, FathomVmValue* result);
void fathom_method_free(FathomMethod* method);

/* The VM frees the arguments' handles, and the handle or error that the function gives back. That handle may
 * be an argument's. */
typedef FathomError* (*FathomNative)(void* context, const FathomVmValue* arguments, FathomVmValue* result);
FathomError* fathom_vm_bind(FathomVm* vm, const FathomMethod* method, FathomNative function, void* context);
/* For a native to return. The class is named as in "java.io.IOException". */
FathomError* fathom_error_new_thrown(const char* class_name, const char* message);

/* Text is UTF-8. That of fathom_object_to_string ends in a zero, and is for free(); `size` may be NULL. */
FathomError* fathom_string_new(const char* text, size_t size, FathomObject** string);
FathomError* fathom_object_to_string(const FathomObject* object, char** text, size_t* size);
void fathom_object_free(FathomObject* object);

/* `element` is a primitive's descriptor, such as 'I'. NULL elements mean zeros. */
FathomError* fathom_array_new(char element, size_t length, const void* elements, FathomObject** array);
FathomError* fathom_array_length(const FathomObject* array, size_t* length);
FathomError* fathom_array_read(const FathomObject* array, char element, size_t start, size_t count, void* to);
FathomError* fathom_array_write(const FathomObject* array, char element, size_t start, size_t count,
                                const void* from);

#ifdef __cplusplus
}
#endif
