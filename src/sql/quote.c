#include "sqlbridge/sql/quote.h"

/* Reserved in at least one dialect, in strcmp order. Quoting one needlessly does no harm. */
static const char RESERVED[] =
    " accessible add all alter analyse analyze and anti any array as asc asensitive asof asymmetric"
    " at authorization autoincrement before begin between bigint binary blob both browse bulk by"
    " call cascade case cast change char character check checkpoint close collate collation column"
    " commit concurrently condition constraint contains continue convert create cross cube"
    " cume_dist current current_catalog current_date current_role current_schema current_time"
    " current_timestamp current_user cursor database databases day_hour day_microsecond day_minute"
    " day_second dec decimal declare default deferrable delayed delete dense_rank deny desc"
    " describe deterministic distinct distinctrow div do double drop dual each else elseif empty"
    " enclosed end escape escaped except exec execute exists exit explain external false fetch file"
    " first_value float float4 float8 for force foreign freeze from full fulltext function"
    " generated get glob goto grant group grouping groups having high_priority hour_microsecond"
    " hour_minute hour_second identity if ignore ilike in index infile initially inner inout"
    " insensitive insert int int1 int2 int3 int4 int8 integer intersect interval into is isnull"
    " iterate join json_table key keys kill lag lambda last_value lateral lead leading leave left"
    " library like limit linear lines load localtime localtimestamp lock long longblob longtext "
    "loop"
    " low_priority manual match maxvalue mediumblob mediumint mediumtext merge middleint"
    " minute_microsecond minute_second mod modifies national natural not nothing notnull nth_value"
    " ntile null numeric of off offset on only open optimize option optionally or order out outer"
    " outfile over overlaps parallel partition percent percent_rank pivot pivot_longer pivot_wider"
    " placing plan positional precision primary print proc procedure purge qualify raise range rank"
    " read reads real recursive references regexp release rename repeat replace require resignal"
    " restrict return returning revoke right rlike rollback row row_number rowcount rows rule save"
    " schema schemas second_microsecond select semi sensitive separator session_user set show"
    " signal similar smallint some spatial specific sql sqlexception sqlstate sqlwarning ssl"
    " starting statistics stored straight_join summarize symmetric system system_user table"
    " tablesample terminated then tinyblob tinyint tinytext to top trailing transaction trigger "
    "true"
    " truncate undo union unique unlock unpack unpivot unsigned update usage use user using "
    "utc_date"
    " utc_time utc_timestamp values varbinary varchar varcharacter variadic varying verbose view"
    " virtual when where while window with write xor year_month zerofill ";

static void add_doubling(sb_buf *out, sb_str text, char quote, bool backslashes) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == quote || (backslashes && text.ptr[i] == '\\'))
            sb_buf_putc(out, text.ptr[i]);
        sb_buf_putc(out, text.ptr[i]);
    }
    sb_buf_putc(out, quote);
}

void sb_sql_quote_name(sb_buf *out, sb_str name, sb_dialect dialect) {
    const char *quotes = dialect == SB_DIALECT_MYSQL   ? "``"
                         : dialect == SB_DIALECT_MSSQL ? "[]"
                                                       : "\"\"";
    sb_buf_putc(out, quotes[0]);
    add_doubling(out, name, quotes[1], false);
}

/* `word` has a space on each side. A schema's page asks this of thousands of names. */
static bool is_reserved(const char *word, size_t len) {
    const char *low = RESERVED, *high = RESERVED + sizeof RESERVED - 2;
    while (low < high) {
        const char *entry = low + (high - low) / 2;
        while (*entry != ' ')
            entry--;
        int order = strncmp(word, entry, len);
        if (order == 0)
            return true;
        if (order < 0)
            high = entry;
        else
            low = strchr(entry + 1, ' ');
    }
    return false;
}

static bool can_stand_bare(sb_str name, sb_dialect dialect) {
    char word[sizeof " minute_microsecond "] = " ";
    if (!name.len || sb_is_digit(*name.ptr))
        return false;
    for (size_t i = 0; i < name.len; i++) {
        char c = dialect == SB_DIALECT_POSTGRES ? name.ptr[i] : sb_lower(name.ptr[i]);
        if (!(c >= 'a' && c <= 'z') && !sb_is_digit(c) && c != '_')
            return false;
        if (i + 3 < sizeof word)
            word[i + 1] = c;
    }
    if (name.len + 3 > sizeof word)
        return true;
    word[name.len + 1] = ' ';
    return !is_reserved(word, name.len + 2);
}

void sb_sql_write_name(sb_buf *out, sb_str name, sb_dialect dialect) {
    if (can_stand_bare(name, dialect))
        sb_buf_add(out, name);
    else
        sb_sql_quote_name(out, name, dialect);
}

void sb_sql_quote_text(sb_buf *out, sb_str text, sb_dialect dialect) {
    /* E'…' means the same whatever standard_conforming_strings is. */
    bool prefixed = dialect == SB_DIALECT_POSTGRES && sb_str_find(text, SB_STR("\\"));
    sb_buf_puts(out, prefixed ? "E'" : dialect == SB_DIALECT_MSSQL ? "N'" : "'");
    add_doubling(out, text, '\'', prefixed || dialect == SB_DIALECT_MYSQL);
}
