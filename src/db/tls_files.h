/* Certificates and keys as private files, for client libraries that read them only from paths. */
#pragma once

#include "sqlbridge/db/config.h"

/* A path is NULL if its text is. */
typedef struct {
    char *ca_cert;
    char *client_cert;
    char *client_key;
    char *folder;
} sb_tls_files;

/* Call sb_tls_files_fini whatever the outcome, as soon as the handshake is over. */
[[nodiscard]] bool sb_tls_files_init(sb_tls_files *files, const sb_tls *tls, sb_error *error);
void sb_tls_files_fini(sb_tls_files *files);

/* The file of authorities that this system trusts, for SB_TLS_VERIFY_SYSTEM. */
const char *sb_tls_system_authorities(void);
