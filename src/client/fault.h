/* Judges a transfer that has ended: whether another try may help, and what to tell the user. */
#pragma once

#include "transfer.h"

/* How long the backend's side wants us to wait before the same request, which may be 0; negative
 * if it would end the same way. */
int64_t sb_fault_retry_after_ms(const sb_transfer *transfer);

/* False if the transfer brought the backend's own reply, of whatever status. */
bool sb_fault_describe(const sb_transport *transport, const sb_transfer *transfer, sb_error *error);

/* What messages call the backend. */
const char *sb_fault_backend(const sb_transport *transport);
