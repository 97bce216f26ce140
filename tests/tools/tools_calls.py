"""One call of each of DeepSQL's 44 tools, with facts from its sample that the answer must carry."""

from __future__ import annotations

from typing import Any, NamedTuple

from support.deepsql import SHOP


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    facts: tuple[str, ...]


def on_shop(tool: str, *facts: str, **arguments: object) -> Call:
    return Call(tool, {"connectionId": SHOP, **arguments}, facts)


def plain(tool: str, *facts: str, **arguments: object) -> Call:
    return Call(tool, arguments, facts)


QUERY = "SELECT id, total FROM orders WHERE total > 500 ORDER BY total DESC"
FINGERPRINT = "d0a4ef60a44a370b"
NEW_INDEX = "CREATE INDEX idx_orders_customer_id_status ON orders (customer_id,status);"

CALLS = [
    plain("list_connections", SHOP, "shop", "postgres"),
    on_shop("get_schema", "order_items", "unit_price", "character varying", "customers_email_key", "52000"),
    on_shop("get_database_objects", "customer_totals", "order_total", "SELECT sum(quantity * unit_price)"),
    on_shop("get_brain_context", "orders.customer_id = customers.id", "only paid orders", question="revenue & tax?"),
    on_shop("get_brain_context", "0.8731", "Only paid orders count", question="revenue & tax?", topK=5),
    on_shop("list_business_rules", "SQL_REQUIRED_PREDICATE", "revenue counts only paid orders"),
    on_shop("list_business_rules", "revenue counts only paid orders", question="revenue"),
    on_shop("get_relationships", "customer_id", "confidenceScore", "85.0", "VALIDATED"),
    on_shop("get_anti_patterns", "DUPLICATE_INDEXES", "idx_customers_email", "Record when rows are created"),
    on_shop("get_anti_patterns", "FUNCTION_ON_FILTER", "Index the expression", kind="query", limit=7),
    on_shop("analyze_slow_queries", "customer_id = $1", "482.0", "18400", thresholdMs=2.5, limit=3),
    on_shop("get_index_recommendations", "rec-1", NEW_INDEX, "8748800", "customer_id = 4711"),
    plain("apply_index_recommendation", NEW_INDEX, "4823.0", "122.0", recommendationId="rec-1"),
    on_shop("execute_sql", "created_at", "129.90", "cancelled", query=QUERY, limit=50, timeoutSeconds=9),
    on_shop("analyze_query_plan", "Seq Scan", "total DESC", "idx_orders_total", "FULL_TABLE_SCAN", query=QUERY),
    on_shop("list_brain_recommendations", "What does each status mean?", limit=4),
    on_shop("save_brain_note", "note-1", tableName="orders", columnName="total", noteText="In euros, with tax."),
    on_shop("list_brain_notes", "In euros, with tax.", tableName="orders", columnName="total"),
    on_shop("get_slow_query_timeline", "2026-05-13", "2.41", fingerprint=FINGERPRINT),
    on_shop("get_query_regressions", FINGERPRINT, "2.41"),
    on_shop("list_tracked_queries", FINGERPRINT, "orders by customer"),
    on_shop("get_slow_query_customers", "Mug Works", "19280.5"),
    on_shop("get_query_samples", "customer_id = 4711", "611.5", fingerprint=FINGERPRINT),
    on_shop("get_slow_query_insights", "Index the filter.", "1200000"),
    on_shop("get_slow_query_insights", "scanWaste", kind="hotspots", window="LAST_24_HOURS", limit=3),
    on_shop(
        "optimize_slow_query", "Name the columns.", "idx_orders_total", "72.5", queryText=QUERY, avgExecutionTimeMs=9.5
    ),
    on_shop("get_table_growth", "412090368", "31.4", tableName="order_items", days=7),
    on_shop("get_growth_anomalies", "anomaly-1", "grew by a third", unacknowledgedOnly=True),
    plain("get_current_user", "alice", "ADMIN"),
    on_shop("test_connection", "pg_read_all_stats", "Connected."),
    on_shop("show_connection", "db.shop.example", "shop_app"),
    on_shop("reinit_connection_brain", "Study started.", force=True),
    plain("get_latest_digest", "Order lookups slowed", "Largest table: order_items"),
    on_shop("list_digests", "Order lookups slowed", "A quiet day", count=2),
    plain("get_digest_by_id", "A quiet day", digestId="11"),
    on_shop("get_missing_indexes", "product_id points at products", "idx_order_items_product_id"),
    on_shop("get_index_health", "healthScore", "idx_products_name", "rec-1"),
    on_shop("get_unused_indexes", "idx_products_name", "491520"),
    on_shop("get_duplicate_indexes", "customers_email_key", "idx_customers_email"),
    on_shop("get_table_index_usage", "orders_pkey", "301442", tableName="orders"),
    on_shop("list_index_recommendations", "rec-4", status="APPLIED"),
    on_shop("refresh_index_recommendations", "3 recommendations produced", NEW_INDEX),
    plain("dismiss_index_recommendation", "DISMISSED", recommendationId="rec-1"),
    on_shop("get_latest_slow_query_analysis", "Order lookups take most of the time."),
    on_shop("list_slow_query_history", "run-1", "run-2", limit=2),
    plain("acknowledge_growth_anomaly", "Acknowledged.", anomalyId="anomaly-1"),
    on_shop("get_growth_config", "percentageGrowthWarning", "ops@shop.example"),
    on_shop("set_growth_config", "Saved.", config={"tableName": "orders", "rowSpikeWarning": 1000, "isEnabled": True}),
]
