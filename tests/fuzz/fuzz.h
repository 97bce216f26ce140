/* What every fuzz target wants. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it holds in every build type. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())
