/* Makes the answer to a reply that succeeded, within the budget, saying where it was cut. */
#include "rights.h"
#include "views/views.h"

#include "sqlbridge/json/write.h"

enum {
    STUDIO_MAX_BYTES = 32768,
    ENVELOPE_BYTES = 160, /* JSON-RPC's own members, and what a revision adds to a result */
    USUAL_NOTES_BYTES = 448,
    USUAL_MAX_LINES = 1900, /* OpenCode keeps 2,000 */
};

size_t sb_answer_budget(const sb_call *call) {
    size_t most = call->toolbox->policy.max_bytes;
    if (sb_tool_is_studio(call->tool) && most >= STUDIO_MAX_BYTES)
        return STUDIO_MAX_BYTES;
    return most - ENVELOPE_BYTES;
}

size_t sb_answer_size(const sb_answer *answer) {
    static const char block[] = "{\"type\":\"text\",\"text\":\"\"}";
    size_t size = strlen("{\"content\":[]}") + strlen(block) + sb_json_escaped_size(answer->text);
    if (answer->notice.len)
        size += strlen(block) + sb_json_escaped_size(answer->notice) + strlen(",");
    if (answer->structured.len)
        size += strlen(",\"structuredContent\":") + answer->structured.len;
    return size;
}

void sb_answer_structured(sb_call *call) {
    call->stage = SB_ANSWERED;
    call->answer.text = call->answer.structured = sb_buf_str(&call->structured);
}

void sb_write_count(sb_buf *out, int64_t count, const char *noun) {
    sb_buf_int(out, count);
    sb_buf_putc(out, ' ');
    sb_buf_puts(out, noun);
    if (count != 1)
        sb_buf_putc(out, 's');
}

static bool can_continue(sb_call *call) {
    return call->request.repeatable && sb_arg_named(call, SB_STR("offset"));
}

static int64_t next_offset(const sb_page *page, const sb_extent *extent) {
    return extent->next ? extent->next : extent->offset + page->shown;
}

static void describe_cut(sb_call *call, const sb_page *page, const sb_extent *extent, sb_buf *out) {
    if (extent->limit)
        sb_buf_printf(out, ", cut by limit=%lld.", (long long)extent->limit);
    else if (page->out_of_lines)
        sb_buf_printf(out, ", cut to fit %zu lines (a larger --max-bytes lifts that).",
                      page->max_lines);
    else
        sb_buf_printf(out, ", cut to fit %zu bytes (--max-bytes).",
                      call->toolbox->policy.max_bytes);
    if (!can_continue(call)) {
        sb_buf_puts(out, call->request.repeatable
                             ? " A person can raise --max-bytes."
                             : " Do not repeat the call to see the rest: it has done its work.");
        return;
    }
    sb_buf_printf(out, " For the rest, call again with offset=%lld.",
                  (long long)next_offset(page, extent));
    if (extent->advice)
        sb_buf_printf(out, " %s", extent->advice);
}

/* Says nothing of a complete answer that is not counted. */
static void describe_extent(sb_call *call, const sb_page *page, const sb_extent *extent,
                            sb_buf *out) {
    int64_t shown = page->shown;
    if (extent->offset == 0 && !extent->resumed && !extent->more) {
        if (extent->counted) {
            sb_write_count(out, shown, extent->noun);
            sb_buf_puts(out, ", complete.\n");
        }
        return;
    }
    if (shown == 0) {
        sb_buf_printf(out, "No %ss: the offset is past the end.\n", extent->noun);
        return;
    }
    int64_t next = extent->offset + shown;
    sb_buf_printf(out, "%c%ss %lld-%lld", sb_upper(*extent->noun), extent->noun + 1,
                  (long long)extent->offset + 1, (long long)next);
    if (extent->total > next || !extent->more)
        sb_buf_printf(out, " of %lld", (long long)(extent->more ? extent->total : next));
    if (extent->more)
        describe_cut(call, page, extent, out);
    else
        sb_buf_puts(out, ", the last page.");
    sb_buf_putc(out, '\n');
}

static void describe_values(const sb_page *page, sb_buf *out) {
    if (page->shortened)
        sb_buf_puts(out,
                    "...(N bytes) or the like marks what was shortened; N is its full size.\n");
    if (page->has_null)
        sb_buf_puts(out, page->has_quotes
                             ? "An empty field is NULL; a quoted one is a JSON string.\n"
                             : "An empty field is NULL.\n");
}

static void compose_text(sb_call *call, sb_str notes, sb_str body) {
    sb_buf *out = &call->text;
    sb_buf_truncate(out, 0);
    sb_buf_reserve(out, notes.len * 2 + body.len);
    for (sb_str line; sb_str_split(&notes, '\n', &line);) {
        sb_buf_putc(out, '[');
        sb_buf_add(out, line);
        sb_buf_add(out, SB_STR("]\n"));
    }
    sb_buf_add(out, body);
    sb_buf_truncate(out, out->len - 1);
    call->stage = SB_ANSWERED;
    call->answer.text = sb_buf_str(out);
}

static void compose_json(sb_call *call, sb_buf *notes, sb_str members, int64_t next) {
    sb_buf *out = &call->structured;
    for (size_t i = 0; i < notes->len; i++)
        if (notes->data[i] == '\n')
            notes->data[i] = ' ';
    sb_buf_truncate(out, 0);
    sb_json_open_object(out, nullptr);
    sb_json_put_str(out, "notice", sb_buf_str(notes));
    if (next >= 0)
        sb_json_put_int(out, "nextOffset", next);
    if (members.len)
        sb_json_put_raw(out, nullptr, members);
    sb_json_close_object(out);
    sb_answer_structured(call);
}

void sb_answer_parts(sb_call *call, sb_page *page, bool list) {
    sb_answer_page(call, page,
                   &(sb_extent){.noun = list ? "item" : "part",
                                .offset = page->skip,
                                .total = page->seen,
                                .more = page->full,
                                .counted = list});
}

void sb_answer_page(sb_call *call, sb_page *page, const sb_extent *extent) {
    sb_buf *notes = &page->scratch;
    sb_buf_truncate(notes, 0);
    sb_buf_add(notes, SB_STR(SB_UNTRUSTED_NOTICE "\n"));
    describe_extent(call, page, extent, notes);
    if (page->seen == 0 && extent->offset == 0 && call->tool->empty)
        sb_buf_printf(notes, "%s\n", call->tool->empty);
    sb_buf_add(notes, sb_buf_str(&page->notes));
    describe_values(page, notes);
    sb_buf_truncate(notes, notes->len - 1);
    if (page->json)
        compose_json(call, notes, sb_buf_str(&page->body),
                     extent->more && can_continue(call) ? next_offset(page, extent) : -1);
    else
        compose_text(call, sb_buf_str(notes), sb_buf_str(&page->body));
}

static void fail_to_fit(sb_call *call) {
    const char *advice = call->tool->too_large;
    if (!call->request.repeatable)
        advice = "The request itself succeeded: do not repeat it.";
    sb_call_fail(
        call, SB_ERR_TOO_LARGE,
        "the result is too large: not even its first part fits in an answer of %zu bytes. %s",
        sb_tool_is_studio(call->tool) ? sb_answer_budget(call) : call->toolbox->policy.max_bytes,
        advice ? advice : "A person can raise --max-bytes.");
}

/* A page of text ends its answer and was measured as it was filled, so only the notes are left. */
static size_t size_with_page(const sb_answer *answer, const sb_page *page) {
    if (page->answer_size)
        return page->answer_size;
    if (page->json || page->measured != page->body.len || page->measured == 0)
        return sb_answer_size(answer);
    sb_answer notes = {.text = {answer->text.ptr, answer->text.len + 1 - page->body.len}};
    return sb_answer_size(&notes) + page->used - strlen("\\n");
}

/* Gives the room to try next, or 0 once the call has its answer or another request. */
static size_t show_within(sb_call *call, sb_json data, size_t room) {
    const sb_tool *tool = call->tool;
    bool studio = sb_tool_is_studio(tool);
    sb_page page = {.room = room,
                    /* Whoever raises the budget has a client that keeps more. */
                    .max_lines = call->toolbox->policy.max_bytes > SB_ANSWER_DEFAULT_BYTES
                                     ? SIZE_MAX
                                     : USUAL_MAX_LINES,
                    .value_max = room,
                    .json = studio || call->toolbox->policy.json,
                    .keep_whole = studio,
                    .skip = sb_arg_number(call, "offset")};
    if (tool->rights == SB_RIGHTS_TOLD)
        sb_rights_tell(call, &page);
    if (tool->note)
        sb_page_note(&page, "%s", tool->note);
    if (page.json)
        (tool->show_json ? tool->show_json : sb_show_json)(call, data, &page);
    else
        (tool->show ? tool->show : sb_show_outline)(call, data, &page);
    size_t next = 0;
    if (call->stage == SB_ANSWERED && call->answer.code == SB_OK) {
        size_t budget = sb_answer_budget(call), size = size_with_page(&call->answer, &page);
        if (size > budget)
            next = page.used - SB_MIN(size - budget, (page.used + 1) / 2);
        if ((page.full && page.shown == 0) || (size > budget && next == 0)) {
            fail_to_fit(call);
            next = 0;
        }
    }
    sb_page_fini(&page);
    return next;
}

/* How much the notes take is known only once the page is filled, so it may be filled again. */
static void show(sb_call *call, sb_json data) {
    size_t budget = sb_answer_budget(call);
    size_t notes = sb_tool_is_studio(call->tool) ? 0 : SB_MIN(USUAL_NOTES_BYTES, budget / 4);
    for (size_t room = budget - notes; room;)
        room = show_within(call, data, room);
}

/* Finds the tool's data in the body, and any failure that came as a 200. It stops at the data, so
 * as not to scan a large reply for members that are not there. */
static bool find_data(sb_call *call, sb_json body, sb_json *data) {
    const char *root = call->tool->root;
    *data = body;
    for (sb_json_iter member = sb_json_iterate(body); member.in_object && sb_json_next(&member);) {
        sb_json_type type = sb_json_type_of(member.value);
        if (root && sb_json_is(member.key, root) &&
            (type == SB_JSON_OBJECT || type == SB_JSON_ARRAY)) {
            *data = member.value;
            return true;
        }
        bool on = sb_json_is_true(member.value);
        if ((sb_json_is(member.key, "success") && type == SB_JSON_BOOL && !on) ||
            (sb_json_is(member.key, "requiresConfirmation") && on) ||
            (sb_json_is(member.key, "error") && type == SB_JSON_STRING)) {
            sb_call_fail_reply(call, SB_HTTP_OK, body, nullptr);
            return false;
        }
    }
    if (root)
        sb_call_fail_shape(call);
    return !root;
}

void sb_answer_reply(sb_call *call, sb_json body) {
    const sb_tool *tool = call->tool;
    sb_json data;
    call->reply = body;
    if (!find_data(call, body, &data))
        return;
    if (tool->check)
        tool->check(call, data);
    sb_buf selected = {};
    sb_error unused;
    if (tool->select && call->stage != SB_ANSWERED) {
        tool->select(call, data, &selected);
        if (call->stage != SB_ANSWERED && !sb_json_parse(sb_buf_str(&selected), &data, &unused))
            sb_call_fail_shape(call);
    }
    if (call->stage != SB_ANSWERED && !call->keeps_payload)
        show(call, data);
    call->stage = SB_ANSWERED;
    sb_buf_fini(&selected);
}
