/* Clocks, and the calendar without the C library, whose UTC calls differ by system. */
#include "sqlbridge/base/clock.h"

#include <stdio.h>
#include <uv.h>

constexpr int64_t MS_A_DAY = 86400000;

int64_t sb_clock_us(void) {
    return (int64_t)(uv_hrtime() / 1000);
}

int64_t sb_clock_ms(void) {
    return sb_clock_us() / 1000;
}

int64_t sb_clock_unix_ms(void) {
    uv_timeval64_t now = {};
    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}

/* Days from 1970 to the first of a month; month 13 is the next January. */
static int64_t days_before(int year, int month) {
    static const int in_year[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int last = month > 2 ? year : year - 1; /* the last year whose leap day has passed */
    int leap_days = last / 4 - last / 100 + last / 400 - (1969 / 4 - 1969 / 100 + 1969 / 400);
    return INT64_C(365) * (year - 1970) + leap_days + in_year[month - 1];
}

static sb_timestamp format_time(int64_t unix_ms, const char *zone) {
    unix_ms = SB_MIN(SB_MAX(unix_ms, 0), days_before(10000, 1) * MS_A_DAY - 1);
    int64_t days = unix_ms / MS_A_DAY;
    int ms = (int)(unix_ms % MS_A_DAY);
    int year = 1970 + (int)(days / 366);
    int month = 1;
    while (days_before(year + 1, 1) <= days)
        year++;
    while (month < 12 && days_before(year, month + 1) <= days)
        month++;
    sb_timestamp stamp;
    snprintf(stamp.text, sizeof stamp.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03d%s", year % 10000,
             month, (int)(days - days_before(year, month) + 1) % 32, ms / 3600000, ms / 60000 % 60,
             ms / 1000 % 60, ms % 1000, zone);
    return stamp;
}

sb_timestamp sb_timestamp_utc(int64_t unix_ms) {
    return format_time(unix_ms, "Z");
}

sb_timestamp sb_timestamp_zoneless(int64_t unix_ms) {
    return format_time(unix_ms, "");
}

static bool take_char(sb_str *text, const char *any_of) {
    bool found = text->len && text->ptr[0] && strchr(any_of, text->ptr[0]);
    *text = sb_str_skip(*text, found);
    return found;
}

static bool take_number(sb_str *text, size_t digits, int min, int max, int *value) {
    int64_t number;
    if (text->len < digits || !sb_is_digit(text->ptr[0]) ||
        !sb_str_to_int((sb_str){text->ptr, digits}, &number) || number < min || number > max)
        return false;
    *text = sb_str_skip(*text, digits);
    *value = (int)number;
    return true;
}

static bool take_time(sb_str *text, int64_t *ms) {
    int hour;
    int minute;
    int second = 0;
    if (!take_number(text, 2, 0, 23, &hour) || !take_char(text, ":") ||
        !take_number(text, 2, 0, 59, &minute) ||
        (take_char(text, ":") && !take_number(text, 2, 0, 60, &second)))
        return false;
    *ms += ((hour * 60 + minute) * 60 + second) * 1000;
    if (take_char(text, "."))
        for (int worth = 100, digit; take_number(text, 1, 0, 9, &digit); worth /= 10)
            *ms += digit * worth;
    return true;
}

static bool take_zone(sb_str *text, int64_t *ms) {
    int sign = sb_str_starts(*text, "-") ? -1 : 1;
    int hour;
    int minute = 0;
    if (take_char(text, "Zz") || !take_char(text, "+-"))
        return true;
    if (!take_number(text, 2, 0, 23, &hour) ||
        ((take_char(text, ":") || text->len) && !take_number(text, 2, 0, 59, &minute)))
        return false;
    *ms -= sign * (hour * 60 + minute) * 60000;
    return true;
}

bool sb_timestamp_parse(sb_str text, int64_t *unix_ms) {
    int year;
    int month;
    int day;
    if (!take_number(&text, 4, 1, 9999, &year) || !take_char(&text, "-") ||
        !take_number(&text, 2, 1, 12, &month) || !take_char(&text, "-") ||
        !take_number(&text, 2, 1, (int)(days_before(year, month + 1) - days_before(year, month)),
                     &day))
        return false;
    int64_t ms = (days_before(year, month) + day - 1) * MS_A_DAY;
    if ((take_char(&text, "Tt ") && !(take_time(&text, &ms) && take_zone(&text, &ms))) || text.len)
        return false;
    *unix_ms = ms;
    return true;
}
