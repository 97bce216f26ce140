/* Copying and comparing database settings. */
#include "sqlbridge/db/config.h"

static const size_t text_fields[] = {
    offsetof(sb_db_config, engine),
    offsetof(sb_db_config, host),
    offsetof(sb_db_config, database),
    offsetof(sb_db_config, login.user),
    offsetof(sb_db_config, login.password),
    offsetof(sb_db_config, login.password_file),
    offsetof(sb_db_config, write_login.user),
    offsetof(sb_db_config, write_login.password),
    offsetof(sb_db_config, write_login.password_file),
    offsetof(sb_db_config, tls.ca_cert),
    offsetof(sb_db_config, tls.client_cert),
    offsetof(sb_db_config, tls.client_key),
};

static const char **text_field(const sb_db_config *config, size_t index) {
    return (const char **)((char *)config + text_fields[index]);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool sb_db_config_equal(const sb_db_config *a, const sb_db_config *b) {
    bool same = a->port == b->port && a->writable == b->writable && a->tls.mode == b->tls.mode &&
                a->many_users == b->many_users && a->option_count == b->option_count;
    for (size_t i = 0; same && i < SB_COUNT(text_fields); i++)
        same = same_text(*text_field(a, i), *text_field(b, i));
    for (size_t i = 0; same && i < a->option_count; i++)
        same = same_text(a->options[i].name, b->options[i].name) &&
               same_text(a->options[i].value, b->options[i].value);
    return same;
}

static const char *copy_text(const char *text, sb_arena *arena) {
    return text ? sb_arena_dup(arena, sb_str_from(text)) : nullptr;
}

sb_db_config sb_db_config_copy(const sb_db_config *config, sb_arena *arena) {
    sb_db_config copy = *config;
    for (size_t i = 0; i < SB_COUNT(text_fields); i++)
        *text_field(&copy, i) = copy_text(*text_field(config, i), arena);
    copy.options = SB_ARENA_NEW(arena, sb_db_option, config->option_count);
    for (size_t i = 0; i < config->option_count; i++)
        copy.options[i] = (sb_db_option){copy_text(config->options[i].name, arena),
                                         copy_text(config->options[i].value, arena)};
    return copy;
}

bool sb_tls_mode_parse(sb_str text, sb_tls_mode *mode) {
    static const struct {
        const char *name;
        sb_tls_mode mode;
    } modes[] = {
        {"disable", SB_TLS_DISABLE},
        {"disabled", SB_TLS_DISABLE},
        {"false", SB_TLS_DISABLE},
        {"allow", SB_TLS_DEFAULT},
        {"prefer", SB_TLS_DEFAULT},
        {"preferred", SB_TLS_DEFAULT},
        {"require", SB_TLS_REQUIRE},
        {"required", SB_TLS_REQUIRE},
        {"true", SB_TLS_REQUIRE},
        {"verify-ca", SB_TLS_VERIFY_CA},
        {"verify_ca", SB_TLS_VERIFY_CA},
        {"verify-full", SB_TLS_VERIFY_FULL},
        {"verify_identity", SB_TLS_VERIFY_FULL},
        {"verify-system", SB_TLS_VERIFY_SYSTEM},
    };
    for (size_t i = 0; i < SB_COUNT(modes); i++) {
        if (sb_str_is_nocase(text, modes[i].name)) {
            *mode = modes[i].mode;
            return true;
        }
    }
    return false;
}
