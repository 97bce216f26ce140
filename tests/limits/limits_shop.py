"""The database that the stores' notes and advice are about."""

from support.postgres import Database, Postgres
from support.tuning import load

SHOP = """
CREATE TABLE orders (id int PRIMARY KEY, customer_id int, total numeric(8, 2), placed date);
INSERT INTO orders SELECT n, n % 2000, n / 100.0, date '2024-01-01' + n % 700 FROM generate_series(1, 20000) n;
CREATE INDEX orders_id_again ON orders (id);
"""
WORKLOAD = "SELECT * FROM orders WHERE customer_id = 7; SELECT * FROM orders WHERE total = 1.5;" * 20


def untuned_shop(cluster: Postgres) -> Database:
    """The advisor finds two indexes to create and one to drop."""
    database = load(cluster, SHOP, hypopg=False)
    database.sql(WORKLOAD, user="reader")
    return database
