/* Calls Java from C, and gets an exception back as an error. Usage: from_c Kernels.class */

#include <stdio.h>
#include <stdlib.h>

#include "fathom/c_api.h"

static void Check(FathomError* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", fathom_error_message(error));
  exit(1);
}

int main(int argc, char** argv) {
  FathomJit* jit;
  FathomFunction* divide;
  Check(fathom_jit_create(NULL, 0, &jit));
  Check(fathom_jit_define_file(jit, argc == 2 ? argv[1] : "Kernels.class"));
  Check(fathom_jit_compile(jit, "Kernels::divide", &divide));

  FathomValue arguments[] = {{.i = 84}, {.i = 2}};
  FathomValue result;
  Check(fathom_function_call(divide, arguments, 2, &result));
  printf("84 / 2 = %d\n", result.i);

  arguments[1].i = 0;
  FathomError* error = fathom_function_call(divide, arguments, 2, &result);
  printf("84 / 0 throws %s\n", fathom_error_thrown_class(error));

  fathom_error_free(error);
  fathom_function_free(divide);
  fathom_jit_free(jit);
  return 0;
}
