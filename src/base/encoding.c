/* Percent-encoding, base64 and hexadecimal. */
#include "sqlbridge/base/encoding.h"

static const char *const base64_digits[] = {
    [SB_BASE64_PADDED] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    [SB_BASE64_URL] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
};

static void put_hex(sb_buf *out, char byte, const char *digits) {
    sb_buf_putc(out, digits[(unsigned char)byte >> 4]);
    sb_buf_putc(out, digits[(unsigned char)byte & 15]);
}

void sb_percent_encode(sb_buf *out, sb_str text) {
    bool dot_segment = sb_str_is(text, ".") || sb_str_is(text, "..");
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (sb_is_alpha(c) || sb_is_digit(c) || c == '-' || c == '_' || c == '~' ||
            (c == '.' && !dot_segment)) {
            sb_buf_putc(out, c);
        } else {
            sb_buf_putc(out, '%');
            put_hex(out, c, "0123456789ABCDEF");
        }
    }
}

bool sb_percent_decode(sb_buf *out, sb_str text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '%') {
            sb_buf_putc(out, text.ptr[i]);
            continue;
        }
        int high = i + 2 < text.len ? sb_hex_value(text.ptr[i + 1]) : -1;
        int low = high >= 0 ? sb_hex_value(text.ptr[i + 2]) : -1;
        if (low < 0)
            return false;
        sb_buf_putc(out, (char)(high << 4 | low));
        i += 2;
    }
    return true;
}

void sb_base64_encode(sb_buf *out, sb_str bytes, sb_base64_form form) {
    for (size_t at = 0; at < bytes.len; at += 3) {
        size_t count = SB_MIN(bytes.len - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)(unsigned char)bytes.ptr[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++) {
            if (i <= count)
                sb_buf_putc(out, base64_digits[form][group >> (18 - 6 * i) & 63]);
            else if (form == SB_BASE64_PADDED)
                sb_buf_putc(out, '=');
        }
    }
}

bool sb_base64_decode(sb_buf *out, sb_str text) {
    const char *digits = base64_digits[SB_BASE64_PADDED];
    if (text.len % 4)
        return false;
    text.len -= sb_str_ends(text, "==") ? 2 : sb_str_ends(text, "=");
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *digit = memchr(digits, text.ptr[i], 64);
        if (!digit)
            return false;
        pending = (pending & 0xFF) << 6 | (uint32_t)(digit - digits);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            sb_buf_putc(out, (char)(pending >> bits));
        }
    }
    return true;
}

void sb_hex_encode(sb_buf *out, sb_str bytes) {
    for (size_t i = 0; i < bytes.len; i++)
        put_hex(out, bytes.ptr[i], "0123456789abcdef");
}
