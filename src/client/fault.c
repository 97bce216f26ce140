/* Turns libcurl's codes into causes and cures. */
#include "fault.h"

#include "sqlbridge/base/os.h"

#include <stdlib.h>

constexpr int MAX_RETRY_AFTER_S = 3600;
#define PROXY_ADVICE "Check the proxy in %s, or name the backend's host in NO_PROXY."

const char *sb_fault_backend(const sb_transport *transport) {
    return transport->options->url ? transport->endpoint.base : "the local sqlbridge-server";
}

static bool is_broken_connection(CURLcode result) {
    return result == CURLE_SEND_ERROR || result == CURLE_RECV_ERROR ||
           result == CURLE_GOT_NOTHING || result == CURLE_PARTIAL_FILE || result == CURLE_HTTP2 ||
           result == CURLE_HTTP2_STREAM || result == CURLE_ABORTED_BY_CALLBACK /* max_sends */;
}

static int tunnel_status(const sb_transfer *transfer) {
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_HTTP_CONNECTCODE, &status);
    return (int)status;
}

int64_t sb_fault_retry_after_ms(const sb_transfer *transfer) {
    if (transfer->result != CURLE_OK) {
        bool passing =
            transfer->result == CURLE_COULDNT_CONNECT || is_broken_connection(transfer->result);
        return passing && tunnel_status(transfer) < 300 ? 0 : -1;
    }
    int status = sb_transfer_status(transfer);
    if (status != 429 && (status < 502 || status > 504))
        return -1;
    curl_off_t seconds = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &seconds);
    if (seconds > 0)
        return SB_MIN(seconds, MAX_RETRY_AFTER_S) * 1000;
    /* JSON is the backend's considered answer; anything else is from a gateway before it. */
    return sb_str_starts(sb_str_trim(sb_buf_str(&transfer->body)), "{") ? -1 : 0;
}

/* The variable that libcurl would take a proxy from, or NULL. */
static const char *proxy_variable(const sb_endpoint *endpoint) {
    const char *names[] = {endpoint->secure ? "https_proxy" : "http_proxy",
                           endpoint->secure ? "HTTPS_PROXY" : "http_proxy", "all_proxy",
                           "ALL_PROXY"};
    for (size_t i = 0; i < SB_COUNT(names) && (endpoint->secure || !endpoint->loopback); i++) {
        if (sb_env(names[i]))
            return names[i];
    }
    return nullptr;
}

/* Before 8.7 only its message tells whom libcurl tried to reach. */
static bool tried_directly(const sb_endpoint *endpoint, const sb_transfer *transfer) {
    sb_str detail = sb_str_from(transfer->detail), host = sb_str_from(endpoint->host);
    if (sb_str_starts(host, "["))
        host = (sb_str){host.ptr + 1, host.len - 2};
    char *address = sb_format("%.*s port %s ", SB_STR_ARG(host), endpoint->port);
    bool direct = sb_str_find_nocase(detail, sb_str_from(address)) &&
                  !sb_str_find(detail, SB_STR(" via ")) && !sb_str_find(detail, SB_STR(" proxy "));
    free(address);
    return direct;
}

static bool blame_proxy(const sb_endpoint *endpoint, const sb_transfer *transfer, sb_error *error) {
    const char *variable = proxy_variable(endpoint);
    CURLcode result = transfer->result;
    if (!variable)
        return false;
    int status = result == CURLE_OK ? sb_transfer_status(transfer) : tunnel_status(transfer);
    /* libcurl's own words may quote the proxy's URL, and so its password. */
    if (result == CURLE_OK ? status == 407 : status >= 300)
        sb_error_set(error, SB_ERR_UNAVAILABLE,
                     "the proxy refused the way to %s (HTTP %d%s). " PROXY_ADVICE, endpoint->base,
                     status, status == 407 ? ": it wants a login" : "", variable);
    else if (result == CURLE_COULDNT_RESOLVE_PROXY || result == CURLE_PROXY ||
             (result == CURLE_COULDNT_CONNECT && !tried_directly(endpoint, transfer)) ||
             (result != CURLE_OK && !transfer->sends &&
              sb_str_find_nocase(sb_str_from(transfer->detail), SB_STR("proxy "))))
        sb_error_set(error, SB_ERR_UNAVAILABLE, "cannot use the proxy to reach %s. " PROXY_ADVICE,
                     endpoint->base, variable);
    else
        return false;
    return true;
}

typedef struct {
    CURLcode result;
    sb_code code;
    const char *cause; /* the backend's name follows */
    const char *advice;
} explanation;

static const explanation explanations[] = {
    {CURLE_COULDNT_RESOLVE_HOST, SB_ERR_NO_HOST, "cannot find the host of",
     "Check the backend's URL and the network."},
    {CURLE_COULDNT_CONNECT, SB_ERR_UNAVAILABLE, "cannot connect to",
     "Check that the backend is running and that its URL is right."},
    {CURLE_OPERATION_TIMEDOUT, SB_ERR_UNAVAILABLE, "timed out connecting to",
     "Check the backend's URL, the network and any proxy."},
    {CURLE_PEER_FAILED_VERIFICATION, SB_ERR_TLS, "the certificate is not trusted for",
     "The URL's host must be one that it names. If a private authority signed it, "
     "give that authority's file with --ca-file (SQLBRIDGE_CA_FILE)."},
    {CURLE_SSL_CACERT_BADFILE, SB_ERR_TLS, "cannot load the authorities to trust for",
     "--ca-file must name a readable PEM file."},
    {CURLE_SSL_CERTPROBLEM, SB_ERR_TLS, "cannot load the client certificate for",
     "--client-cert and --client-key must name readable PEM files that match, with no pass "
     "phrase."},
    {CURLE_SSL_CONNECT_ERROR, SB_ERR_TLS, "the TLS handshake failed with",
     "Check that it serves HTTPS on that port, and whether it wants --client-cert."},
    {CURLE_BAD_CONTENT_ENCODING, SB_ERR_UNAVAILABLE, "cannot decompress the reply from",
     "Check any proxy before it."},
    {CURLE_PARTIAL_FILE, SB_ERR_UNAVAILABLE, "the reply was cut short by", "Try again."},
};

static explanation explain(const sb_transfer *transfer) {
    for (size_t i = 0; i < SB_COUNT(explanations); i++) {
        if (explanations[i].result == transfer->result)
            return explanations[i];
    }
    /* In TLS 1.3 this refusal comes after the handshake. */
    if (sb_str_find(sb_str_from(transfer->detail), SB_STR("certificate")))
        return (explanation){.code = SB_ERR_TLS,
                             "a client certificate is missing or refused at",
                             "Give one with --client-cert and --client-key."};
    if (is_broken_connection(transfer->result))
        return (explanation){.code = SB_ERR_UNAVAILABLE, "lost the connection to", "Try again."};
    return (explanation){.code = SB_ERR_UNAVAILABLE,
                         "no usable reply came from",
                         "Check that the URL is that of the backend."};
}

static const char *detail_of(const sb_transfer *transfer) {
    if (transfer->result == CURLE_ABORTED_BY_CALLBACK)
        return "it closed without a reply";
    return *transfer->detail ? transfer->detail : curl_easy_strerror(transfer->result);
}

static void describe_redirect(const char *backend, const sb_transfer *transfer, sb_error *error) {
    char *location = nullptr;
    curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &location);
    /* Its query or login may be a secret. */
    sb_str shown = {location, location ? strcspn(location, "?#") : 0};
    if (!shown.len || memchr(shown.ptr, '@', shown.len))
        shown = SB_STR("another address");
    sb_error_set(error, SB_ERR_UNAVAILABLE,
                 "%s redirected the request to %.*s (HTTP %d). Redirects are not followed, so that "
                 "the token stays with its server: set the backend's URL to the final address.",
                 backend, SB_STR_ARG(shown), sb_transfer_status(transfer));
}

/* nginx refuses a client certificate with a page of its own. */
static bool wants_certificate(const sb_transfer *transfer) {
    sb_str body = sb_buf_str(&transfer->body);
    return sb_transfer_status(transfer) == 400 && sb_str_starts(body, "<") &&
           sb_str_find(body, SB_STR("SSL certificate"));
}

bool sb_fault_describe(const sb_transport *transport, const sb_transfer *transfer,
                       sb_error *error) {
    const char *backend = sb_fault_backend(transport);
    int status = sb_transfer_status(transfer);
    if (transfer->result == CURLE_OK && status < 300)
        return false;
    if (blame_proxy(&transport->endpoint, transfer, error))
        return true;
    if (transfer->body.overflowed && transfer->body.limit < SB_REPLY_MAX_BYTES) {
        sb_error_set(error, SB_ERR_TOO_LARGE,
                     "the replies that are arriving from %s are together larger than %zu MiB.",
                     backend, SB_REPLIES_MAX_BYTES / SB_MIB);
        sb_error_set_hint(error, "Try again when other calls have finished, or ask for less.");
    } else if (transfer->result == CURLE_FILESIZE_EXCEEDED || transfer->body.overflowed) {
        sb_error_set(error, SB_ERR_TOO_LARGE,
                     "the reply from %s is larger than %zu MiB. Ask for less.", backend,
                     SB_REPLY_MAX_BYTES / SB_MIB);
    } else if (transfer->result != CURLE_OK && !transport->options->url) {
        sb_error_set(error, SB_ERR_UNAVAILABLE, "lost the connection to %s.", backend);
        sb_error_set_hint(error, "Trying again starts it anew.");
    } else if (transfer->result != CURLE_OK) {
        explanation found = explain(transfer);
        sb_error_set(error, found.code, "%s %s (%s).", found.cause, backend, detail_of(transfer));
        sb_error_set_hint(error, "%s", found.advice);
    } else if (status < 400) {
        describe_redirect(backend, transfer, error);
    } else if (wants_certificate(transfer)) {
        sb_error_set(error, SB_ERR_TLS,
                     "%s wants a client certificate that it trusts. Give one with "
                     "--client-cert and --client-key.",
                     backend);
    } else {
        return false;
    }
    return true;
}
