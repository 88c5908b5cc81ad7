// What the tests share. Each failed check ends the program.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trodden.h"

#define CHECK(condition)                                                                                     \
  do {                                                                                                       \
    if (!(condition)) {                                                                                      \
      fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #condition, trodden_last_error());  \
      exit(1);                                                                                               \
    }                                                                                                        \
  } while (0)
#define OK(call) CHECK((call) == TRODDEN_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == TRODDEN_STATUS_##status && strstr(trodden_last_error(), words))
#define NEAR(found, expected, within) CHECK(fabs((double)(found) - (double)(expected)) <= (within))

// As two arguments.
#define BYTES(bytes) trodden_bytes_data(bytes), trodden_bytes_length(bytes)
#define AT(x, y, z) (&(TroddenVec3){x, y, z})
