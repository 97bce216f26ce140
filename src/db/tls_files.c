/* Certificates and keys as private files. */
#include "tls_files.h"

#include "sqlbridge/base/os.h"

#include <errno.h>
#include <openssl/x509.h>
#include <stdlib.h>
#include <unistd.h>

static bool write_pem(const char *folder, const char *name, const char *pem, char **path,
                      sb_error *error) {
    if (!pem)
        return true;
    *path = sb_format("%s/%s", folder, name);
    return sb_file_replace(*path, sb_str_from(pem), 0600, error);
}

bool sb_tls_files_init(sb_tls_files *files, const sb_tls *tls, sb_error *error) {
    *files = (sb_tls_files){};
    if (!tls->ca_cert && !tls->client_cert && !tls->client_key)
        return true;
    const char *temporary = sb_env("TMPDIR") ? sb_env("TMPDIR") : "/tmp";
    char *folder = sb_format("%s/sqlbridge-tls-XXXXXX", temporary);
    if (!mkdtemp(folder)) {
        sb_error_set(error, SB_ERR_IO, "Cannot make a folder for the TLS files in %s: %s.",
                     temporary, strerror(errno));
        free(folder);
        return false;
    }
    files->folder = folder;
    return write_pem(folder, "ca.pem", tls->ca_cert, &files->ca_cert, error) &&
           write_pem(folder, "cert.pem", tls->client_cert, &files->client_cert, error) &&
           write_pem(folder, "key.pem", tls->client_key, &files->client_key, error);
}

void sb_tls_files_fini(sb_tls_files *files) {
    char *paths[] = {files->ca_cert, files->client_cert, files->client_key, files->folder};
    for (size_t i = 0; i < SB_COUNT(paths); i++) {
        if (paths[i])
            (void)remove(paths[i]);
        free(paths[i]);
    }
    *files = (sb_tls_files){};
}

static const char *system_authorities;

/* MariaDB's client parses OpenSSL's default authorities at each connect that verifies nothing:
 * 55 ms under a global lock, which also holds up cancels. Every connect that does verify names its
 * file, so the defaults are emptied, before there are threads to read the environment. */
[[gnu::constructor]] static void take_over_system_authorities(void) {
    const char *variable = X509_get_default_cert_file_env();
    system_authorities =
        sb_env(variable) ? sb_strdup(sb_env(variable)) : X509_get_default_cert_file();
    setenv(variable, "/dev/null", true);
    setenv(X509_get_default_cert_dir_env(), "/dev/null", true);
}

const char *sb_tls_system_authorities(void) {
    return system_authorities;
}
