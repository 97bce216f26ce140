"""A PostgreSQL database about which the advisor has something to say."""

from support.postgres import Database, Postgres

SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total numeric(8,2));
INSERT INTO customers SELECT n, 'name ' || n FROM generate_series(1, 2000) n;
INSERT INTO orders SELECT n, 1 + n % 2000, 9.90 FROM generate_series(1, 50000) n;
ANALYZE;
"""
SLOW_QUERY = "SELECT * FROM orders WHERE customer_id = 7"


def untuned_database(cluster: Postgres) -> Database:
    """Its workload wants an index on orders (customer_id)."""
    database = cluster.new_database(SHOP)
    database.sql(
        "CREATE SCHEMA stats; GRANT USAGE ON SCHEMA stats TO reader; CREATE EXTENSION pg_stat_statements SCHEMA stats"
    )
    database.sql(f"{SLOW_QUERY};" * 100, user="reader")
    return database
