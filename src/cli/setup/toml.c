/* Walks TOML a statement at a time: a header, or a key with its value, however many lines long. */
#include "toml.h"

#include "sqlbridge/json/write.h"

#include <stdlib.h>

#define SERVERS "mcp_servers"

/* The length of the string that `text` opens with, or 0 if it never closes. */
static size_t string_length(sb_str text) {
    char quote = text.ptr[0];
    const char *triple = quote == '"' ? "\"\"\"" : "'''";
    bool multiline = sb_str_starts(text, triple);
    for (size_t at = multiline ? 3 : 1; at < text.len && (multiline || text.ptr[at] != '\n');
         at++) {
        if (quote == '"' && text.ptr[at] == '\\')
            at++;
        else if (!multiline && text.ptr[at] == quote)
            return at + 1;
        else if (multiline && sb_str_starts(sb_str_skip(text, at), triple) &&
                 !sb_str_starts(sb_str_skip(text, at + 1), triple))
            return at + 3;
    }
    return 0;
}

typedef struct {
    sb_str code; /* up to its last character that is neither space nor comment */
    sb_str tail; /* the rest of its last line, with the line end */
} statement;

/* False if a string or bracket never closes. */
static bool take_statement(sb_str *rest, statement *taken) {
    size_t at = 0, code_end = 0;
    int depth = 0;
    while (at < rest->len && (rest->ptr[at] != '\n' || depth)) {
        char c = rest->ptr[at];
        size_t length = c == '"' || c == '\'' ? string_length(sb_str_skip(*rest, at))
                        : c == '#'            ? strcspn(rest->ptr + at, "\n")
                                              : 1;
        if (length == 0)
            return false;
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        at += length;
        if (c != '#' && !sb_is_space(c))
            code_end = at;
    }
    at = SB_MIN(at + 1, rest->len);
    *taken = (statement){{rest->ptr, code_end}, {rest->ptr + code_end, at - code_end}};
    *rest = sb_str_skip(*rest, at);
    return depth == 0;
}

/* Its whole dotted name, with a final dot and without quotes or spaces, after the table's. */
static void add_key(sb_buf *path, sb_str code) {
    for (size_t i = 0; i < code.len && code.ptr[i] != '='; i++)
        if (!sb_is_space(code.ptr[i]) && !strchr("[]\"'", code.ptr[i]))
            sb_buf_putc(path, code.ptr[i]);
    sb_buf_putc(path, '.');
}

/* Whether it has the outline of a header, or of a key and its value. */
static bool is_sound(sb_str code) {
    if (sb_str_starts(code, "["))
        return sb_str_ends(code, "]");
    size_t at = 0;
    while ((at += strspn(code.ptr + at, SB_NAME_CHARACTERS ". \t")) < code.len &&
           strchr("\"'", code.ptr[at]))
        at += string_length(sb_str_skip(code, at));
    return at + 1 < code.len && code.ptr[at] == '=';
}

static bool has_lone_cr(sb_str text) {
    for (const char *cr = text.ptr; (cr = strchr(cr, '\r')); cr++)
        if (cr[1] != '\n')
            return true;
    return false;
}

/* A JSON string is a TOML string too. */
static void add_string(sb_buf *out, const char *text) {
    sb_buf_putc(out, '"');
    sb_json_escape(out, sb_str_from(text));
    sb_buf_putc(out, '"');
}

static void add_command(sb_buf *out, const sb_entry_line *line) {
    sb_buf_puts(out, "command = ");
    add_string(out, line->words[0]);
}

static void add_args(sb_buf *out, const sb_entry_line *line) {
    sb_buf_puts(out, "args = [");
    for (size_t i = 1; i < line->word_count; i++) {
        sb_buf_puts(out, i > 1 ? ", " : "");
        add_string(out, line->words[i]);
    }
    sb_buf_putc(out, ']');
}

typedef struct {
    const sb_entry_line *line;
    const char *line_end;
    sb_buf ours; /* "mcp_servers.NAME." */
    sb_buf path; /* of the table, then of the statement */
    size_t table_length;
    size_t after_command; /* in the output, or 0 */
    bool has_table, has_args, in_doubt;
} edit;

static void copy_statement(edit *self, statement each, sb_buf *out) {
    sb_str code = sb_str_trim(each.code), ours = sb_buf_str(&self->ours);
    bool header = sb_str_starts(code, "[");
    sb_buf_truncate(&self->path, header ? 0 : self->table_length);
    if (code.len)
        add_key(&self->path, code);
    if (header)
        self->table_length = self->path.len;
    sb_str path = sb_buf_str(&self->path);
    bool under_ours = sb_str_starts(path, sb_buf_cstr(&self->ours));
    sb_str key =
        under_ours && self->table_length == ours.len ? sb_str_skip(path, ours.len) : SB_STR("");

    self->has_table |= header && sb_str_eq(path, ours);
    /* An inline table or dotted keys cannot be added to by a header; a URL rules out a command. */
    self->in_doubt |= (!header && code.len && self->table_length < ours.len &&
                       (under_ours || sb_str_is(path, SERVERS "."))) ||
                      sb_str_is(key, "url.") || (code.len && !is_sound(code));
    if (sb_str_is(key, "command.")) {
        add_command(out, self->line);
        self->after_command = out->len + each.tail.len;
    } else if (sb_str_is(key, "args.")) {
        add_args(out, self->line);
        self->has_args = true;
    } else {
        sb_buf_add(out, each.code);
    }
    sb_buf_add(out, each.tail);
}

static void end_line(const edit *self, sb_buf *out) {
    if (out->len && !sb_str_ends(sb_buf_str(out), "\n"))
        sb_buf_puts(out, self->line_end);
}

static void append_table(const edit *self, const char *name, sb_buf *out) {
    end_line(self, out);
    sb_buf_printf(out, "%s[" SERVERS ".%s]%s", out->len ? self->line_end : "", name,
                  self->line_end);
    add_command(out, self->line);
    end_line(self, out);
    add_args(out, self->line);
    end_line(self, out);
}

static void insert_args(const edit *self, sb_buf *out) {
    char *rest = sb_str_dup(sb_str_skip(sb_buf_str(out), self->after_command));
    sb_buf_truncate(out, self->after_command);
    end_line(self, out);
    add_args(out, self->line);
    end_line(self, out);
    sb_buf_puts(out, rest);
    free(rest);
}

bool sb_toml_set_server(sb_str text, const char *name, const sb_entry_line *line, sb_buf *out) {
    edit self = {line, sb_str_find(text, SB_STR("\r\n")) ? "\r\n" : "\n",
                 .in_doubt = has_lone_cr(text)};
    sb_buf_printf(&self.ours, SERVERS ".%s.", name);
    while (text.len && !self.in_doubt) {
        statement each;
        if (take_statement(&text, &each))
            copy_statement(&self, each, out);
        else
            self.in_doubt = true;
    }
    if (!self.has_table)
        append_table(&self, name, out);
    else if (self.after_command && !self.has_args)
        insert_args(&self, out);
    sb_buf_fini(&self.ours);
    sb_buf_fini(&self.path);
    return !self.in_doubt && (!self.has_table || self.after_command);
}
