/* PostgreSQL's plans: EXPLAIN as JSON, of a prepared statement if there are placeholders. */
#include "engine.h"
#include "postgres_params.h"
#include "sqlbridge/sql/quote.h"

#include <math.h>

constexpr int MAX_REPAIRS = 12;
#define PREPARED "sqlbridge_plan"

/* A node's members come in one pass, because looking each up would scan its whole subtree. */
static void read_member(sb_json key, sb_json value, sb_plan_node *node, sb_arena *arena) {
    const struct {
        const char *key;
        const char **text;
        double *figure;
    } members[] = {
        {"Node Type", &node->type},
        {"Schema", &node->schema},
        {"Relation Name", &node->table},
        {"Alias", &node->alias},
        {"Index Name", &node->index},
        {"Index Cond", &node->index_condition},
        {"Recheck Cond", &node->index_condition},
        {"Filter", &node->filter},
        {"Join Type", &node->join_type},
        {"Hash Cond", &node->join_condition},
        {"Merge Cond", &node->join_condition},
        {"Join Filter", node->join_condition ? &node->filter : &node->join_condition},
        {"Parent Relationship", &node->relationship},
        {"Operation", &node->detail},
        {"Subplan Name", &node->detail},
        {"Startup Cost", nullptr, &node->startup_cost},
        {"Total Cost", nullptr, &node->total_cost},
        {"Plan Rows", nullptr, &node->rows},
        {"Plan Width", nullptr, &node->width},
        {"Actual Startup Time", nullptr, &node->actual_startup_ms},
        {"Actual Total Time", nullptr, &node->actual_ms},
        {"Actual Rows", nullptr, &node->actual_rows},
        {"Actual Loops", nullptr, &node->loops},
        {"Rows Removed by Filter", nullptr, &node->rows_removed},
        {"Rows Removed by Join Filter", nullptr, &node->rows_removed},
    };
    for (size_t i = 0; i < SB_COUNT(members); i++) {
        if (!sb_json_is(key, members[i].key))
            continue;
        if (members[i].text)
            *members[i].text = sb_json_dup(value, arena);
        else
            *members[i].figure = sb_json_double_or(value, NAN);
        return;
    }
    if (sb_json_is(key, "Sort Key"))
        node->sort_key = sb_plan_joined(value, ", ", arena);
    else if (sb_json_is(key, "Sort Space Type"))
        node->spilled |= sb_json_is(value, "Disk");
    else if (sb_json_is(key, "Hash Batches") || sb_json_is(key, "HashAgg Batches"))
        node->spilled |= sb_json_int_or(value, 1) > 1;
}

static bool is_parameterised(const sb_plan_node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        if (is_parameterised(&node->children[i]))
            return true;
    return node->index_condition || node->filter || !(node->table || node->child_count);
}

static void read_node(sb_planning *planning, sb_json json, sb_plan_node *node) {
    double processes = node->processes;
    for (sb_json_iter member = sb_json_iterate(json); sb_json_next(&member);) {
        if (sb_json_is(member.key, "Workers Planned") || sb_json_is(member.key, "Workers Launched"))
            processes = sb_json_double_or(member.value, 0) + 1;
        else if (!sb_json_is(member.key, "Plans"))
            read_member(member.key, member.value, node, planning->arena);
        else
            for (sb_json_iter plan = sb_json_iterate(member.value); sb_json_next(&plan);) {
                sb_plan_node *child = sb_plan_add_child(planning, node, "Step");
                child->processes = processes;
                read_node(planning, plan.value, child);
            }
    }
    sb_str type = sb_str_from(node->type);
    node->full_scan = sb_str_is(type, "Seq Scan");
    node->walks_index = node->table && node->index && !node->index_condition;
    node->sorts = sb_str_ends(type, "Sort");
    node->limits = sb_str_is(type, "Limit");
    node->nested_loop = sb_str_is(type, "Nested Loop");
    node->temporary = node->spilled && !node->sorts;
    node->repeated = sb_str_is(sb_str_from(node->relationship), "SubPlan");
    node->crosses = node->nested_loop && !node->join_condition && node->child_count &&
                    !is_parameterised(&node->children[node->child_count - 1]);
    /* A hashed subplan runs once. */
    for (size_t i = 0; i < node->child_count; i++)
        node->children[i].repeated &= !sb_str_find(sb_str_from(node->filter), SB_STR("hashed "));
}

static bool run_explain(sb_planning *planning, sb_run_mode mode, sb_str sql) {
    sb_plan *plan = planning->plan;
    /* Only VERBOSE names each table's schema. */
    const char *prefix = plan->executed ? "EXPLAIN (ANALYZE, BUFFERS, VERBOSE, FORMAT JSON) "
                                        : "EXPLAIN (VERBOSE, SUMMARY, FORMAT JSON) ";
    sb_rows rows;
    sb_json json;
    if (!sb_plan_fetch(planning, mode, prefix, sql, &rows) ||
        !sb_plan_take_json(planning, &rows, &json))
        return false;
    json = sb_json_at(json, 0);
    sb_json root = sb_json_get(json, "Plan");
    read_node(planning, root, &plan->root);
    plan->filters_estimated = true;
    plan->planning_ms = sb_json_double_or(sb_json_get(json, "Planning Time"), NAN);
    plan->execution_ms = sb_json_double_or(sb_json_get(json, "Execution Time"), NAN);
    plan->pages = sb_json_double_or(sb_json_get(root, "Shared Hit Blocks"), NAN) +
                  sb_json_double_or(sb_json_get(root, "Shared Read Blocks"), NAN);
    return true;
}

static bool run(sb_planning *planning, const char *sql) {
    return sb_plan_fetch(planning, SB_RUN_OWN, sql, SB_STR(""), nullptr);
}

/* Keeps the error that is being reported. If this fails, releasing the session cleans up. */
static bool tidy(const sb_planning *planning, const char *sql) {
    sb_planning quiet = *planning;
    quiet.error = &(sb_error){};
    return run(&quiet, sql);
}

static bool prepare(sb_planning *planning, sb_pg_params *params) {
    sb_error first = {};
    for (size_t repairs = 0;; repairs++) {
        sb_buf sql = {};
        sb_pg_params_write(params, &sql);
        bool prepared = sb_plan_fetch(planning, SB_RUN_OWN, "PREPARE " PREPARED " AS ",
                                      sb_buf_str(&sql), nullptr);
        bool as_given = sb_str_eq(sb_buf_str(&sql), params->statement->sql);
        sb_buf_fini(&sql);
        if (prepared)
            return true;
        if (repairs == 0) {
            first = *planning->error;
            first.position = as_given ? first.position : 0;
        }
        if (repairs == MAX_REPAIRS || !sb_pg_params_repair(params, planning->error) ||
            !tidy(planning, "ROLLBACK TO " PREPARED)) {
            if (planning->error->code == SB_ERR_SQL)
                *planning->error = first;
            return false;
        }
    }
}

static void write_execute(const sb_plan_request *request, const sb_pg_params *params, sb_buf *out) {
    size_t written = 0;
    sb_buf_puts(out, "EXECUTE " PREPARED);
    for (size_t i = 0; i < params->count; i++) {
        const sb_pg_param *param = &params->items[i];
        if (!param->number)
            continue;
        sb_buf_putc(out, written++ ? ',' : '(');
        if (param->slot < request->value_count && request->values[param->slot])
            sb_sql_quote_text(out, sb_str_from(request->values[param->slot]), request->dialect);
        else
            sb_buf_puts(out, "NULL");
    }
    if (written)
        sb_buf_putc(out, ')');
}

static bool explain_prepared(sb_planning *planning, const sb_pg_params *params) {
    bool generic = params->count && !planning->request->values;
    if (generic) {
        sb_plan_add_note(planning, "This is the generic plan, for any values of the placeholders. "
                                   "A very common or very rare value may be planned otherwise.");
        /* Pruning by the NULLs that we pass would leave no partition in the plan. */
        if (!run(planning, "SELECT set_config('plan_cache_mode', 'force_generic_plan', true), "
                           "set_config('enable_partition_pruning', 'off', true)"))
            return false;
    }
    sb_buf execute = {};
    write_execute(planning->request, params, &execute);
    bool explained = run_explain(planning, SB_RUN_OWN, sb_buf_str(&execute));
    sb_buf_fini(&execute);
    planning->plan->filters_estimated = !generic;
    if (!explained)
        planning->error->position = 0;
    return explained;
}

/* A prepared statement outlives its transaction. It is dropped inside it, where a pooler still
 * gives us the same connection. */
static bool explain_in_savepoint(sb_planning *planning, const sb_tokens *statement) {
    if (!run(planning, "SAVEPOINT " PREPARED))
        return false;
    sb_pg_params params = sb_pg_params_read(statement, planning->arena);
    bool prepared = prepare(planning, &params);
    bool explained = prepared && run(planning, "SET LOCAL transaction_read_only = on") &&
                     explain_prepared(planning, &params);
    if (tidy(planning, "ROLLBACK TO " PREPARED) && prepared)
        tidy(planning, "DEALLOCATE " PREPARED);
    return explained;
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    bool nested = planning->request->in_transaction;
    if (!nested && !statement->placeholder_count)
        return run_explain(planning, sb_plan_run_mode(planning), statement->sql);
    if (!nested && !run(planning, "BEGIN READ ONLY"))
        return false;
    bool explained = explain_in_savepoint(planning, statement);
    tidy(planning, nested ? "RELEASE " PREPARED : "ROLLBACK");
    return explained;
}

const sb_plan_engine sb_plan_postgres = {
    .explain = explain,
    .plans_writes = true,
    .seeks = true,
    .refresh_statistics = "ANALYZE ",
    .null_shares_sql = SB_OWN_SQL "SELECT schemaname, tablename, attname, null_frac "
                                  "FROM pg_catalog.pg_stats WHERE null_frac >= 0.5",
};
