"""Workloads for the index advisor, each with the best five indexes that knowing its queries suggests.

Their SQL is PostgreSQL's, with three marks so that MariaDB can run it too: ROWS(n) is a table of the numbers 1 to n in
a column `seq`, DAY(n) is n days after 2024-01-01, and "a name" is quoted. In a query, <a..b> is a random number.
"""

from __future__ import annotations

import random
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    schema: str
    queries: list[tuple[int, str]]  # how often each runs
    best: list[str]

    def script(self) -> str:
        draw = random.Random(7)
        statements = [sql for count, sql in self.queries for _ in range(count)]
        draw.shuffle(statements)
        text = "".join(f"{sql};\n" for sql in statements)
        return re.sub(r"<(\d+)\.\.(\d+)>", lambda span: str(draw.randint(int(span[1]), int(span[2]))), text)


def spelt(sql: str, engine: str) -> str:
    """`sql` for "postgres" or "mariadb"."""
    if engine == "postgres":
        sql = re.sub(r"ROWS\((\d+)\)", r"generate_series(1::bigint, \1) seq", sql)
        return re.sub(r"DAY\(([^()]*)\)", r"(date '2024-01-01' + (\1)::int)", sql)
    sql = re.sub(r"ROWS\((\d+)\)", r"seq_1_to_\1", sql).replace('"', "`")
    return re.sub(r"DAY\(([^()]*)\)", r"DATE_ADD('2024-01-01', INTERVAL \1 DAY)", sql)


SHOP = Workload(
    "transactional",
    """
    CREATE TABLE customers (id int PRIMARY KEY, "Email" varchar(80), country varchar(2), bio varchar(200));
    CREATE TABLE "Orders" (id int PRIMARY KEY, "customerId" int, status varchar(10), "placed on" date,
                           total decimal(10, 2), note varchar(100));
    CREATE TABLE order_items (id int PRIMARY KEY, order_id int, product_id int, quantity int, price decimal(10, 2));
    INSERT INTO customers SELECT seq, concat('c', seq, '@shop.example'), concat('c', seq % 9), repeat('b', 120)
      FROM ROWS(20000);
    INSERT INTO "Orders" SELECT seq, seq * 7919 % 20000 + 1, CASE WHEN seq % 97 = 0 THEN 'pending'
      WHEN seq % 41 = 0 THEN 'refunded' ELSE 'shipped' END, DAY(seq / 150), seq % 500, repeat('n', 60) FROM ROWS(80000);
    INSERT INTO order_items SELECT seq, seq * 104729 % 80000 + 1, seq * 31 % 3000, 1 + seq % 4, seq % 90
      FROM ROWS(120000);
    """,
    [
        (30, """SELECT * FROM customers WHERE "Email" = concat('c', <1..20000>, '@shop.example')"""),
        (30, """SELECT o.id, o.total FROM "Orders" o WHERE o."customerId" = <1..20000>
                ORDER BY "placed on" DESC LIMIT 10"""),
        (15, """SELECT o.id, i.product_id, i.price FROM customers c JOIN "Orders" o ON o."customerId" = c.id
                JOIN order_items i ON i.order_id = o.id WHERE c.id = <1..20000>"""),
        (15, """SELECT * FROM "Orders" WHERE status = 'pending' ORDER BY "placed on" LIMIT 20"""),
        (10, "SELECT sum(quantity) FROM order_items WHERE product_id = <1..2999>"),
        (60, """SELECT * FROM "Orders" WHERE id = <1..80000>"""),
        (20, """UPDATE "Orders" SET note = 'seen' WHERE id = <1..80000>"""),
    ],
    [
        'customers ("Email")',
        '"Orders" ("customerId", "placed on")',
        "order_items (order_id, product_id, price)",
        '"Orders" (status, "placed on")',
        "order_items (product_id, quantity)",
    ],
)  # fmt: skip

REPORTS = Workload(
    "reporting",
    """
    CREATE TABLE stores (id int PRIMARY KEY, region varchar(10), name varchar(40));
    CREATE TABLE sales (id int PRIMARY KEY, store_id int, product_id int, channel varchar(8), sold_on date,
                        amount decimal(10, 2), detail varchar(120));
    CREATE TABLE returns (id int PRIMARY KEY, sale_id int, reason varchar(12), returned_on date, detail varchar(120));
    INSERT INTO stores SELECT seq, concat('r', seq % 40), concat('store ', seq) FROM ROWS(200);
    INSERT INTO sales SELECT seq, seq * 13 % 200 + 1, seq * 7919 % 2003,
      CASE WHEN seq % 11 < 8 THEN 'shop' ELSE 'web' END, DAY(seq / 200), seq % 300, repeat('d', 100) FROM ROWS(140000);
    INSERT INTO returns SELECT seq, seq * 4, concat('why', seq % 7), DAY(seq / 50), repeat('d', 100) FROM ROWS(35000);
    """,
    [
        (8, """SELECT sold_on, sum(amount) FROM sales WHERE sold_on BETWEEN DAY(600) AND DAY(<607..620>)
               GROUP BY sold_on"""),
        (8, """SELECT t.name, sum(s.amount) FROM sales s JOIN stores t ON t.id = s.store_id
               WHERE t.region = concat('r', <0..39>) AND s.sold_on >= DAY(660) GROUP BY t.name"""),
        (8, "SELECT channel, count(*), avg(amount) FROM sales WHERE product_id = <1..2000> GROUP BY channel"),
        (6, """WITH top_sales AS (SELECT id, amount FROM sales WHERE product_id = <1..2000>)
               SELECT r.reason, sum(t.amount) FROM top_sales t JOIN returns r ON r.sale_id = t.id GROUP BY r.reason"""),
        (6, "SELECT reason, count(*) FROM returns WHERE returned_on >= DAY(<670..690>) GROUP BY reason"),
        (1, "SELECT store_id, max(amount) FROM sales WHERE channel = 'shop' GROUP BY store_id"),
    ],
    [
        "sales (sold_on, store_id, amount)",
        "sales (channel, store_id, amount)",
        "sales (product_id, channel, amount)",
        "returns (sale_id, reason)",
        "returns (returned_on, reason)",
    ],
)  # fmt: skip

TELEMETRY = Workload(
    "write-heavy",
    """
    CREATE TABLE devices (id int PRIMARY KEY, serial varchar(20), last_seen int, firmware int, label varchar(80));
    CREATE TABLE readings (device_id int, kind int, taken int, amount int);
    CREATE TABLE jobs (id int PRIMARY KEY, device_id int, run_at int, finished_at int, payload varchar(120));
    INSERT INTO devices SELECT seq, concat('sn', seq), seq, seq % 12, repeat('l', 60) FROM ROWS(8000);
    INSERT INTO readings SELECT seq * 31 % 8000, seq % 50, seq, seq % 1000 FROM ROWS(30000);
    INSERT INTO jobs SELECT seq, seq * 17 % 8000, seq, CASE WHEN seq % 100 > 0 THEN seq END, repeat('p', 100)
      FROM ROWS(50000);
    """,
    [
        (80, "INSERT INTO readings SELECT seq * 7 % 8000, seq % 50, seq + <30000..90000>, seq FROM ROWS(500)"),
        (80, "UPDATE devices SET last_seen = <1..99999> WHERE serial = concat('sn', <1..8000>)"),
        (60, "UPDATE devices SET last_seen = last_seen + 1 WHERE id BETWEEN <1..50> AND <200..300>"),
        (30, "SELECT id, payload FROM jobs WHERE finished_at IS NULL ORDER BY run_at LIMIT 10"),
        (20, "UPDATE jobs SET run_at = run_at + 1 WHERE device_id = <1..7999>"),
        (2, "SELECT avg(amount) FROM readings WHERE kind = <1..49>"),
        (2, "SELECT id FROM devices WHERE last_seen < <10..20>"),
    ],
    ["devices (serial)", "jobs (finished_at, run_at)", "jobs (device_id)"],
)  # fmt: skip

HELPDESK = Workload(
    "multi-tenant",
    """
    CREATE TABLE agents (id int PRIMARY KEY, tenant int, login varchar(30), team int, about varchar(100));
    CREATE TABLE tickets (id int PRIMARY KEY, tenant int, assignee int, reporter int, state varchar(8), changed int,
                          deleted_on date, subject varchar(120));
    CREATE TABLE comments (id int PRIMARY KEY, ticket_id int, author int, posted int, body varchar(150));
    CREATE TABLE labels (ticket_id int, label int, PRIMARY KEY (ticket_id, label));
    CREATE VIEW live_tickets AS SELECT id, tenant, assignee, state, changed, subject FROM tickets
      WHERE deleted_on IS NULL;
    INSERT INTO agents SELECT seq, seq % 100, concat('u', seq), seq % 400, repeat('a', 80) FROM ROWS(3000);
    INSERT INTO tickets SELECT seq, seq * 37 % 100, seq * 7919 % 3000 + 1, seq * 613 % 9001,
      CASE WHEN seq % 13 = 0 THEN 'open' WHEN seq % 17 = 0 THEN 'held' ELSE 'closed' END, seq * 104729 % 1000003,
      CASE WHEN seq % 29 = 0 THEN DAY(5) END, repeat('s', 90) FROM ROWS(70000);
    INSERT INTO comments SELECT seq, seq * 31 % 70000 + 1, seq * 17 % 3000 + 1, seq, repeat('c', 110) FROM ROWS(100000);
    INSERT INTO labels SELECT seq, seq * 11 % 701 FROM ROWS(70000);
    """,
    [
        (30, """SELECT id, subject FROM live_tickets WHERE tenant = <0..99> AND changed < <500000..900000>
                ORDER BY changed DESC LIMIT 25"""),
        (20, "SELECT count(*) FROM tickets WHERE assignee = <1..3000> AND state IN ('open', 'held')"),
        (25, """SELECT c.body, a.login FROM comments c LEFT JOIN agents a ON a.id = c.author
                WHERE c.ticket_id = <1..70000> ORDER BY c.posted"""),
        (8, """SELECT t.id, (SELECT max(posted) FROM comments WHERE ticket_id = t.id) FROM tickets t
               WHERE t.assignee = <1..3000> AND t.state = 'open'"""),
        (10, """SELECT subject FROM tickets t WHERE tenant = <0..99>
                AND EXISTS (SELECT 1 FROM labels l WHERE l.ticket_id = t.id AND l.label = <0..700>)"""),
        (10, "SELECT id, subject FROM tickets WHERE reporter = <0..9000> OR assignee = <1..3000>"),
        (30, "SELECT * FROM agents WHERE tenant = <0..99> AND login = concat('u', <1..3000>)"),
        (30, "UPDATE tickets SET changed = <1..999999> WHERE id = <1..70000>"),
    ],
    [
        "tickets (tenant, changed)",
        "tickets (assignee, state)",
        "comments (ticket_id, posted)",
        "tickets (reporter)",
        "labels (label, ticket_id)",
    ],
)  # fmt: skip

CLINIC = Workload(
    "scheduling",
    """
    CREATE TABLE patients (id int PRIMARY KEY, surname varchar(30), born date, postcode varchar(8), notes varchar(120));
    CREATE TABLE visits (id int PRIMARY KEY, patient_id int, doctor_id int, room int, day date, slot int,
                         cancelled boolean, notes varchar(120));
    CREATE TABLE invoices (id int PRIMARY KEY, visit_id int, due date, paid boolean, cents int, notes varchar(100));
    INSERT INTO patients SELECT seq, concat('s', seq * 13 % 4001), DAY(seq * 7 % 30000), concat('p', seq % 900),
      repeat('n', 90) FROM ROWS(40000);
    INSERT INTO visits SELECT seq, seq * 7919 % 40000 + 1, seq * 31 % 151, seq % 40, DAY(seq * 613 % 730), seq % 16,
      seq % 20 = 0, repeat('n', 90) FROM ROWS(100000);
    INSERT INTO invoices SELECT seq, seq * 3 % 100000 + 1, DAY(seq * 17 % 730), seq % 60 > 0, seq % 9000,
      repeat('n', 80) FROM ROWS(70000);
    """,
    [
        (40, """SELECT v.slot, p.surname FROM visits v JOIN patients p ON p.id = v.patient_id
                WHERE v.doctor_id = <0..150> AND v.day = DAY(<0..729>) AND NOT v.cancelled ORDER BY v.slot"""),
        (25, "SELECT * FROM patients WHERE surname = concat('s', <0..4000>) AND born > DAY(5000)"),
        (20, "SELECT * FROM visits WHERE patient_id = <1..40000> ORDER BY day DESC LIMIT 3"),
        (12, """SELECT sum(cents) FROM invoices
                WHERE visit_id IN (SELECT id FROM visits WHERE patient_id = <1..40000>)"""),
        (12, "SELECT * FROM invoices WHERE paid = false AND due < DAY(<300..700>) ORDER BY due LIMIT 50"),
        (6, """SELECT day, count(*) FROM visits WHERE doctor_id = <0..150> AND day BETWEEN DAY(100) AND DAY(130)
               GROUP BY day"""),
        (30, "UPDATE invoices SET paid = true WHERE id = <1..70000>"),
    ],
    [
        "visits (doctor_id, day)",
        "patients (surname, born)",
        "visits (patient_id, day)",
        "invoices (visit_id, cents)",
        "invoices (paid, due)",
    ],
)  # fmt: skip

PARCELS = Workload(
    "logistics",
    """
    CREATE TABLE depots (id int PRIMARY KEY, code varchar(8), zone int);
    CREATE TABLE "Parcel" (id int PRIMARY KEY, "trackingNo" varchar(20), "senderId" int, "depotId" int,
                           stage varchar(10), "dueOn" date, "deletedAt" date, address varchar(120));
    CREATE TABLE scans (id int PRIMARY KEY, parcel int, courier int, seen int, remark varchar(90));
    INSERT INTO depots SELECT seq, concat('d', seq), seq % 12 FROM ROWS(150);
    INSERT INTO "Parcel" SELECT seq, concat('T', seq * 613 % 30011), seq * 7919 % 2500, seq * 37 % 150 + 1,
      CASE WHEN seq > 28500 THEN 'moving' WHEN seq % 173 = 0 THEN 'lost' ELSE 'arrived' END, DAY(seq / 60),
      CASE WHEN seq % 45 = 0 THEN DAY(9) END, repeat('a', 100) FROM ROWS(30000);
    INSERT INTO scans SELECT seq, seq * 104729 % 30000 + 1, seq * 31 % 401, seq, repeat('r', 80) FROM ROWS(60000);
    """,
    [
        (25, """SELECT t0.stage, t1.seen, t1.remark FROM "Parcel" t0 LEFT JOIN scans t1 ON t1.parcel = t0.id
                WHERE t0."trackingNo" = 'T<1..30000>' AND t0."deletedAt" IS NULL ORDER BY t1.seen DESC"""),
        (20, """SELECT * FROM "Parcel" WHERE "senderId" IN (<0..2499>, <0..2499>, <0..2499>) AND id < <9000..30000>
                ORDER BY id DESC LIMIT 10"""),
        (15, """SELECT count(*) FROM (SELECT p.id FROM depots d JOIN "Parcel" p ON p."depotId" = d.id
                WHERE d.code = 'd<1..150>' AND p.stage = 'moving' AND p."dueOn" < DAY(<480..500>)) late"""),
        (15, """SELECT min(seen), max(seen), count(*) FROM scans
                WHERE courier = <0..400> AND seen BETWEEN <50000..52000> AND 60000"""),
        (6, """SELECT id FROM "Parcel" p WHERE "senderId" = <0..2499>
               AND NOT EXISTS (SELECT 1 FROM scans s WHERE s.parcel = p.id AND s.seen > 40000)"""),
        (20, """UPDATE "Parcel" SET stage = 'arrived' WHERE "trackingNo" = 'T<1..30000>'"""),
    ],
    [
        '"Parcel" ("trackingNo")',
        "scans (parcel, seen)",
        '"Parcel" ("senderId", id)',
        '"Parcel" ("depotId", stage, "dueOn")',
        "scans (courier, seen)",
    ],
)  # fmt: skip

WORKLOADS = [SHOP, REPORTS, TELEMETRY, HELPDESK, CLINIC, PARCELS]
