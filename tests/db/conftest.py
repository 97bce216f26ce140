"""A small shop in each engine, and one server for the tests that change nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import pytest
from support.postgres import Database, Postgres
from support.server import Server, entry
from support.sqlite import SqliteFile

SHOP = """
CREATE TABLE customers (id bigint PRIMARY KEY, name text NOT NULL, email text);
CREATE TABLE orders (id integer PRIMARY KEY, customer_id bigint REFERENCES customers, total numeric(10, 2));
INSERT INTO customers VALUES (1, 'Ana', 'ana@shop.example'), (9007199254740993, 'Li', 'li@shop.example');
INSERT INTO orders VALUES (1, 1, 10.50), (2, 1, 20), (3, 9007199254740993, 30.25);
"""


@pytest.fixture(scope="session")
def shop_script() -> str:
    return SHOP


@pytest.fixture(scope="session")
def pg_shop(postgres: Postgres) -> Database:
    return postgres.new_database(SHOP)


@pytest.fixture(scope="session")
def lite_shop(sqlite: Callable[[str], SqliteFile]) -> SqliteFile:
    return sqlite(SHOP)


@pytest.fixture(scope="session")
def shops(tmp_path_factory: pytest.TempPathFactory, pg_shop: Database, lite_shop: SqliteFile) -> Iterator[Server]:
    """Serves the shops as `pg` and `lite`."""
    with Server(
        tmp_path_factory.mktemp("shops"), [entry("pg", pg_shop.url()), entry("lite", lite_shop.path)]
    ) as served:
        yield served
