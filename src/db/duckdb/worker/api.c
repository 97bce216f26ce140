/* Finds DuckDB's library and the functions that we call in it. */
#include "api.h"

#include "sqlbridge/base/os.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifdef __APPLE__
#define LIBRARY "libduckdb.dylib"
#else
#define LIBRARY "libduckdb.so"
#endif
#define VARIABLE "SQLBRIDGE_DUCKDB_LIBRARY"
#define HOW_TO_GET_IT                                                                              \
    "Install " LIBRARY " 1.5 or later (`conda install -c conda-forge libduckdb`, `brew install "   \
    "duckdb`, or the C library from duckdb.org), and if it is not on the library path, name the "  \
    "file in " VARIABLE "."

struct duck_api duck;

static void *open_library(void) {
    if (sb_env(VARIABLE))
        return dlopen(sb_env(VARIABLE), RTLD_LAZY);
    char *beside = sb_path_beside_self(LIBRARY);
    char *conda =
        sb_env("CONDA_PREFIX") ? sb_format("%s/lib/" LIBRARY, sb_env("CONDA_PREFIX")) : nullptr;
    /* The bare name comes last, so that a failure's message is about it. */
    const char *places[] = {beside, conda, "/usr/local/lib/" LIBRARY, "/opt/homebrew/lib/" LIBRARY,
                            LIBRARY};
    void *library = nullptr;
    for (size_t i = 0; !library && i < SB_COUNT(places); i++)
        library = places[i] ? dlopen(places[i], RTLD_LAZY) : nullptr;
    free(beside);
    free(conda);
    return library;
}

bool sb_duck_load(sb_error *error) {
#define DUCK_SYMBOL(result, name, ...) {"duckdb_" #name, &duck.name},
    static const struct {
        const char *name;
        void *member;
    } symbols[] = {DUCK_FUNCTIONS(DUCK_SYMBOL)};

    void *library = open_library();
    if (!library)
        return SB_FAIL(error, SB_ERR_UNSUPPORTED, "DuckDB's library was not loaded (%s). %s",
                       dlerror(), HOW_TO_GET_IT);
    for (size_t i = 0; i < SB_COUNT(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return SB_FAIL(error, SB_ERR_UNSUPPORTED,
                           "DuckDB's library is too old: it lacks %s. %s", symbols[i].name,
                           HOW_TO_GET_IT);
        memcpy(symbols[i].member, &function, sizeof function);
    }
    return true;
}
