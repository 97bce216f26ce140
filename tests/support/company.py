"""A company's PostgreSQL: a shop's few busy tables among thousands of others, and the application that uses them."""

from __future__ import annotations

import contextlib
import itertools
import subprocess
from collections.abc import Iterator

from support.postgres import Database, Postgres, postgres_program
from support.programs import wait_for

SCHEMAS = ["billing", "crm", "hr", "inventory", "legacy", "marketing", "ops", "public", "reporting", "support"]
SUBJECTS = """account asset campaign carrier contract coupon customer device employee invoice lead ledger order
              parcel payment product region supplier ticket warehouse""".split()
ASPECTS = "archive audit daily export history import log note snapshot staging".split()

SHOP = """
CREATE TYPE order_status AS ENUM ('pending', 'paid', 'shipped', 'cancelled');
CREATE TABLE customers (id int PRIMARY KEY, email text NOT NULL UNIQUE, country char(2) NOT NULL, "signedUpAt" date);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int NOT NULL, status order_status NOT NULL,
                     total numeric(10,2) NOT NULL, placed_at timestamptz NOT NULL, note text);
CREATE TABLE billing.rma (id int PRIMARY KEY, order_id bigint NOT NULL REFERENCES orders, amt int NOT NULL,
                          paid_on date);
COMMENT ON TABLE orders IS 'One row a checkout';
COMMENT ON TABLE billing.rma IS 'Refunds paid back to customers';
COMMENT ON COLUMN billing.rma.amt IS 'in cents';
INSERT INTO customers SELECT n, 'c' || n || '@shop.example', (ARRAY['DE', 'FR', 'GB', 'US'])[n % 4 + 1],
       date '2024-01-01' + n % 365 FROM generate_series(1, {orders} / 10) n;
INSERT INTO orders SELECT n, n::bigint * 7919 % ({orders} / 10) + 1,
       CASE WHEN n % 97 = 0 THEN 'pending' WHEN n % 41 = 0 THEN 'cancelled' ELSE 'shipped' END::order_status,
       n % 50000 / 100.0, timestamptz '2025-01-01 00:00+00' + n * interval '1 minute'
  FROM generate_series(1, {orders}) n;
INSERT INTO billing.rma SELECT n, n * 49, n % 900 + 100, date '2025-01-01' + n % 90
  FROM generate_series(1, {orders} / 50) n;
ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX orders_note ON orders (note);
ANALYZE customers, orders, billing.rma;
"""
SHOP_TABLES = 3

# The first statement has no index to use. The application sends values as parameters, as drivers do.
APPLICATION = r"""
\set customer random(1, 1000)
\set order random(1, 10000)
SELECT id, total, placed_at FROM orders WHERE customer_id = :customer ORDER BY placed_at DESC LIMIT 10;
SELECT * FROM customers WHERE id = :customer;
UPDATE orders SET status = status WHERE id = :order;
"""


def other_tables(count: int) -> Iterator[str]:
    names = (
        f"{schema}.{subject}_{aspect}{f'_{copy}' if copy else ''}"
        for copy in itertools.count()
        for aspect, subject, schema in itertools.product(ASPECTS, SUBJECTS, SCHEMAS)
    )
    return itertools.islice(names, count)


def company(postgres: Postgres, tables: int, orders: int, keyed: bool = False) -> Database:
    """`writer` owns it and runs the application. `reader` may read all of it, and both may see its statistics.

    With `keyed` the other tables have primary keys, which take as long again to make.
    """
    key = "PRIMARY KEY" if keyed else "NOT NULL"
    columns = f"id bigint {key}, customer_id int, code varchar(20), amount numeric(12,2), created_at timestamptz"
    schemas = "".join(f"CREATE SCHEMA IF NOT EXISTS {name};" for name in SCHEMAS)
    database = postgres.new_database(schemas + SHOP.format(orders=orders))
    others = "".join(f"CREATE TABLE {name} ({columns});" for name in other_tables(tables - SHOP_TABLES))
    database.sql(f"BEGIN; {others} COMMIT", user="writer")
    database.sql("""CREATE EXTENSION pg_stat_statements; CREATE EXTENSION hypopg;
                    GRANT pg_read_all_stats TO reader, writer;
                    SELECT pg_stat_statements_reset(0, oid, 0) FROM pg_database WHERE datname = current_database()""")
    return database


@contextlib.contextmanager
def application(database: Database, per_second: int = 20) -> Iterator[None]:
    """Runs the application until the block ends. By its start, each statement has run 20 times."""
    options = ["-n", "-M", "prepared", "-f", "-", "-T", "3600", "-R", str(per_second), database.url("writer")]
    with subprocess.Popen(
        [postgres_program("pgbench"), *options], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        try:
            process.stdin.write(APPLICATION)
            process.stdin.close()
            counted = """SELECT count(*) FROM pg_stat_statements JOIN pg_database ON oid = dbid
                         WHERE datname = current_database() AND query LIKE 'UPDATE orders%' AND calls >= 20"""
            wait_for(lambda: database.sql(counted) == "1", "the application")
            yield
        finally:
            process.terminate()
