/* Sets libcurl's options for a backend and for each request. */
#include "transfer.h"

#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

constexpr long CONNECT_TIMEOUT_MS = 10000;
constexpr long UPLOAD_BYTES = 16 * 1024;
/* Fresh memory costs a page fault every 4 KiB, so the transfer that will be used next keeps a large
 * buffer. The other spare ones keep only a small one. */
constexpr size_t KEEP_LARGE_BYTES = 8 * SB_MIB;
constexpr size_t KEEP_SMALL_BYTES = 16 * SB_KIB;
/* A reply that is small passes even while others hold all that the replies together may. */
constexpr size_t SMALL_REPLY_BYTES = SB_MIB;
constexpr size_t MAX_HEAD_BYTES = 256 * SB_KIB;
constexpr int MAX_LABEL_BYTES = 120;

static size_t on_header(char *bytes, size_t, size_t count, void *context) {
    sb_transfer *transfer = context;
    sb_str line = {bytes, count};
    if (sb_str_starts(line, "HTTP/")) /* a proxy's head may come before the backend's */
        sb_buf_truncate(&transfer->head, 0);
    sb_buf_add(&transfer->head, line);
    return transfer->head.overflowed ? 0 : count;
}

static size_t on_body(char *bytes, size_t, size_t count, void *context) {
    sb_transfer *transfer = context;
    sb_transport *transport = transfer->transport;
    size_t others = transport->held_bytes - transfer->held_bytes;
    size_t left = SB_REPLIES_MAX_BYTES - SB_MIN(others, SB_REPLIES_MAX_BYTES - SMALL_REPLY_BYTES);
    transfer->body.limit = SB_MIN(left, SB_REPLY_MAX_BYTES);
    curl_off_t length;
    /* Growing by steps would hold a large reply twice while it moves. */
    if (!transfer->body.len &&
        curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length) == 0 &&
        length > 0)
        sb_buf_reserve(&transfer->body, (size_t)length);
    sb_buf_add(&transfer->body, (sb_str){bytes, count});
    transfer->held_bytes = transfer->body.capacity;
    transport->held_bytes = others + transfer->held_bytes;
    transport->grew(transfer);
    return transfer->body.overflowed ? 0 : count;
}

static int on_connected(void *context, char *, char *, int, int) {
    sb_transfer *transfer = context;
    if (transfer->sends == transfer->max_sends)
        return CURL_PREREQFUNC_ABORT;
    transfer->sends++;
    return CURL_PREREQFUNC_OK;
}

static void on_done(CURL *easy, CURLcode result) {
    char *address;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &address);
    sb_transfer *transfer = (sb_transfer *)address;
    transfer->running = false;
    transfer->result = result;
    transfer->transport->ended(transfer);
}

static void put_label(sb_buf *headers, const char *name, const char *value) {
    sb_str label = sb_utf8_prefix(sb_str_trim(sb_str_from(value)), MAX_LABEL_BYTES);
    if (!label.len)
        return;
    sb_buf_printf(headers, "X-DeepSQL-Client-%s: ", name);
    sb_utf8_printable(headers, label);
    sb_buf_putc(headers, '\n');
}

void sb_transport_open(sb_transport *transport) {
    if (transport->multi)
        return;
    sb_buf *headers = &transport->headers;
    transport->multi = sb_multi_new(transport->loop, on_done);
    sb_buf_printf(headers, "Accept: application/json%s\nUser-Agent: sqlbridge/" SB_VERSION "\n",
                  transport->endpoint.relay ? ", text/event-stream" : "");
    put_label(headers, "Type", transport->options->client_type);
    put_label(headers, "Agent", transport->options->client_agent);
    put_label(headers, "Version", SB_VERSION);
}

static void set_tls(CURL *easy, const sb_client_options *options) {
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    /* No CURLOPT_PIPEWAIT: on HTTP/1.1, libcurl 8 then holds calls behind a slow one. */
    if (options->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, options->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
        /* Windows wants a revocation list, which few private authorities publish. */
        curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    }
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Reading the system's bundle stalls the loop for 17 ms. libcurl does it once, not for every
     * connection, only if it has no folder of the same authorities as well. */
    char *bundle = nullptr;
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
#endif
    curl_easy_setopt(easy, CURLOPT_SSLCERT, options->client_cert);
    curl_easy_setopt(easy, CURLOPT_SSLKEY, options->client_key);
    /* Without one, OpenSSL would ask for a key's pass phrase on the protocol's own streams. */
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");
}

static sb_transfer *new_transfer(sb_transport *transport) {
    sb_transport_open(transport);
    sb_transfer *transfer = SB_NEW(sb_transfer);
    CURL *easy = transfer->easy = sb_multi_new_easy(transport->multi);
    transfer->transport = transport;
    transfer->head.limit = MAX_HEAD_BYTES;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, UPLOAD_BYTES);
    curl_easy_setopt(easy, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)SB_REPLY_MAX_BYTES);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise giving up on a slow name look-up waits for it, and stalls the loop. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (transport->endpoint.secure)
        set_tls(easy, transport->options);
    else if (transport->endpoint.loopback) /* a proxy would be sent the token in the clear */
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    return transfer;
}

/* The list points into `text`, which saves two allocations a header. */
static void set_headers(sb_transfer *transfer, const sb_request *request, sb_str more) {
    sb_buf *text = &transfer->text;
    sb_buf_truncate(text, 0);
    sb_buf_add(text, sb_buf_str(&transfer->transport->headers));
    sb_buf_add(text, more);
    if (transfer->token.len) {
        sb_buf_puts(text, "Authorization: Bearer ");
        sb_buf_add(text, sb_buf_str(&transfer->token));
        sb_buf_putc(text, '\n');
    }
    /* A name with no value keeps libcurl from adding that header. */
    sb_buf_puts(text, request->body.len ? "Content-Type: application/json\nExpect:\n"
                                        : "Content-Type:\n");
    size_t count = 0;
    for (char *line = text->data, *end = line + text->len; line < end; count++) {
        if (count == transfer->header_capacity)
            transfer->header_list = sb_realloc(transfer->header_list, ++transfer->header_capacity,
                                               sizeof *transfer->header_list);
        transfer->header_list[count].data = line;
        line = memchr(line, '\n', (size_t)(end - line));
        *line++ = '\0';
    }
    for (size_t i = 0; i < count; i++)
        transfer->header_list[i].next = i + 1 < count ? &transfer->header_list[i + 1] : nullptr;
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->header_list);
}

static void set_request(sb_transfer *transfer, const sb_request *request) {
    CURL *easy = transfer->easy;
    sb_buf_truncate(&transfer->text, 0);
    sb_buf_puts(&transfer->text, transfer->transport->endpoint.base);
    sb_buf_add(&transfer->text, request->target);
    curl_easy_setopt(easy, CURLOPT_URL, sb_buf_cstr(&transfer->text));
    curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, transfer->transport->socket_path);
    if (request->body.len || request->method == SB_POST || request->method == SB_PUT) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.len ? request->body.ptr : "");
    } else {
        curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, sb_method_name(request->method));
    /* A kept connection may be closing, which would leave a write's outcome unknown. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)!request->repeatable);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)!request->repeatable);
}

sb_transfer *sb_transfer_start(sb_transport *transport, const sb_request *request, sb_str token,
                               sb_str headers, void *owner) {
    sb_transfer *transfer = transport->spare ? transport->spare : new_transfer(transport);
    transport->spare = transfer->next_spare;
    transfer->owner = owner;
    transfer->sends = 0;
    transfer->taken = transfer->searched = 0;
    transfer->running = true;
    transfer->result = CURLE_OK;
    sb_buf_truncate(&transfer->token, 0);
    sb_buf_add(&transfer->token, token);
    set_request(transfer, request);
    set_headers(transfer, request, headers);
    sb_multi_add(transport->multi, transfer->easy);
    return transfer;
}

void sb_transfer_release(sb_transfer *transfer) {
    if (!transfer)
        return;
    sb_transport *transport = transfer->transport;
    if (transfer->running)
        sb_multi_remove(transport->multi, transfer->easy);
    transport->held_bytes -= transfer->held_bytes;
    transfer->held_bytes = 0;
    if (transfer->body.capacity > KEEP_LARGE_BYTES)
        sb_buf_fini(&transfer->body);
    if (transport->spare && transport->spare->body.capacity > KEEP_SMALL_BYTES)
        sb_buf_fini(&transport->spare->body);
    sb_buf_truncate(&transfer->body, 0);
    sb_buf_truncate(&transfer->head, 0);
    transfer->next_spare = transport->spare;
    transport->spare = transfer;
}

void sb_transport_close(sb_transport *transport) {
    for (sb_transfer *transfer; (transfer = transport->spare); free(transfer)) {
        transport->spare = transfer->next_spare;
        curl_easy_cleanup(transfer->easy);
        sb_buf_fini(&transfer->token);
        sb_buf_fini(&transfer->body);
        sb_buf_fini(&transfer->head);
        sb_buf_fini(&transfer->text);
        free(transfer->header_list);
    }
    if (transport->multi)
        sb_multi_close(transport->multi);
    sb_buf_fini(&transport->headers);
}

void sb_transfer_expect_parts(sb_transfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)0);
}

bool sb_transfer_next_part(sb_transfer *transfer, sb_str *part) {
    if (!sb_str_is(sb_transfer_header(transfer, "Content-Type"), SB_PARTS_TYPE))
        return false;
    sb_str rest = sb_str_skip(sb_buf_str(&transfer->body), transfer->taken);
    const char *end = memchr(rest.ptr + transfer->searched, '\n', rest.len - transfer->searched);
    if (!end) {
        sb_buf_consume(&transfer->body, transfer->taken);
        transfer->taken = 0;
        transfer->searched = rest.len;
        return false;
    }
    *part = (sb_str){rest.ptr, (size_t)(end - rest.ptr)};
    transfer->taken += part->len + 1;
    transfer->searched = 0;
    return true;
}

int sb_transfer_status(const sb_transfer *transfer) {
    long status = 0;
    if (transfer->sends)
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

sb_str sb_transfer_header(const sb_transfer *transfer, const char *name) {
    for (sb_str rest = sb_buf_str(&transfer->head), line, key; sb_str_split(&rest, '\n', &line);) {
        if (sb_str_split(&line, ':', &key) && line.len && sb_str_is_nocase(key, name))
            return sb_str_trim(line);
    }
    return SB_STR("");
}
