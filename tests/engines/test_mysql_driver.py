"""What is special to MySQL and MariaDB, with no filter in the way."""

import socket

import pytest
from support.postgres import PASSWORD
from support.programs import free_port, wait_for

SHOP = """
CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);
DELIMITER //
CREATE FUNCTION wipe() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END //
CREATE FUNCTION meddle() RETURNS INT DETERMINISTIC
  BEGIN SET SESSION sql_mode = 'ANSI_QUOTES', time_zone = '+09:00', @left = 1; RETURN 1; END //
CREATE FUNCTION unlock_and_wipe() RETURNS INT DETERMINISTIC
  BEGIN SET SESSION TRANSACTION READ WRITE; DELETE FROM t; RETURN 1; END //
CREATE PROCEDURE empty_it() BEGIN SET SESSION TRANSACTION READ WRITE; TRUNCATE t; END //
"""


@pytest.fixture(scope="module")
def shop(any_mysql):
    return any_mysql.new_database(SHOP)


def login_with(database, name, grants):
    database.sql(
        f"CREATE USER {name} IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON {database.name}.* TO {name}; {grants}"
    )
    return database.url(name)


def test_the_session_is_read_only_not_just_the_transaction(probe, shop):
    variable = "tx_read_only" if shop.server.flavour == "mariadb" else "transaction_read_only"
    assert probe(shop.url("writer")).rows(f"SELECT @@session.{variable}") == [[1]]


def test_nothing_gets_around_read_only(probe, shop):
    session = probe(shop.url("writer"))
    for sql in (
        "SELECT wipe()",
        "SELECT unlock_and_wipe()",
        "CALL empty_it()",
        "GRANT SELECT ON t TO reader",
        "SET SESSION TRANSACTION READ WRITE",
        "SET STATEMENT tx_read_only = 0 FOR TRUNCATE t",
        "EXECUTE IMMEDIATE 'TRUNCATE t'",
        "BEGIN NOT ATOMIC SET SESSION TRANSACTION READ WRITE; TRUNCATE t; END",
        "/*!999999 SELECT */ TRUNCATE t",
        "/*! TRUNCATE t */",
        "ANALYZE TABLE t",
        "ANALYZE FORMAT=JSON DELETE FROM t",
        "USE information_schema",
        "HANDLER t OPEN",
        "LOCK TABLES t READ",
        "SELECT 1; TRUNCATE t",
        "LOAD DATA LOCAL INFILE 'rows.csv' INTO TABLE t",
        f"SELECT 1 INTO OUTFILE '{shop.server.folder}/made'",
    ):
        assert session.run(sql).code in ("sql", "denied"), sql
        assert session.rows("SELECT id FROM t") == [[1]], sql
    assert not (shop.server.folder / "made").exists()


def test_even_the_write_login_has_no_batches_and_no_local_files(probe, shop, home):
    (home / "rows.csv").write_text("2\n")
    shop.sql("SET GLOBAL local_infile = 1")
    session = probe(shop.url("writer"))
    assert session.run("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)", write=True).code == "sql"
    assert session.run("LOAD DATA LOCAL INFILE 'rows.csv' INTO TABLE t", write=True).code
    assert shop.sql("SELECT id FROM t") == "1"


def test_a_pooled_connection_keeps_nothing_of_its_last_caller(probe, shop):
    session = probe(shop.url("writer"))
    state = "SELECT CONNECTION_ID(), @kept, @left, @@time_zone, @@sql_mode, DATABASE(), IS_USED_LOCK('held')"
    before = session.rows(state)
    assert session.rows("SELECT GET_LOCK('held', 0), @kept := 5, meddle()") == [[1, 5, 1]]
    wait_for(lambda: shop.sql("SELECT IS_FREE_LOCK('held')") == "1", "the lock to be freed")
    assert session.rows(state) == before


@pytest.mark.parametrize("privilege", ["FILE", "SUPER", "ALL PRIVILEGES"])
def test_a_login_that_reaches_the_whole_server_is_refused(probe, shop, privilege):
    name = f"has_{privilege[:3].lower()}"
    outcome = probe(login_with(shop, name, f"GRANT {privilege} ON *.* TO {name}")).run("SELECT 1")
    assert outcome.code == "denied"
    assert f"GRANT SELECT, SHOW VIEW ON {shop.name}.*" in outcome.error and PASSWORD not in outcome.error


def test_a_privilege_from_a_role_inside_a_role_counts_too(probe, shop):
    default = "SET DEFAULT ROLE outer_role " + ("FOR" if shop.server.flavour == "mariadb" else "TO")
    grants = f"""CREATE ROLE inner_role; CREATE ROLE outer_role; GRANT FILE ON *.* TO inner_role;
                 GRANT inner_role TO outer_role; GRANT outer_role TO by_role; {default} by_role"""
    assert "FILE" in probe(login_with(shop, "by_role", grants)).run("SELECT 1").error


def test_a_privilege_that_everyone_has_counts_too(probe, shop):
    grant, revoke = "GRANT FILE ON *.* TO PUBLIC", "REVOKE FILE ON *.* FROM PUBLIC"
    if shop.server.flavour == "mysql":
        grant = "CREATE ROLE everyone; GRANT FILE ON *.* TO everyone; SET GLOBAL mandatory_roles = 'everyone'"
        grant += ", GLOBAL activate_all_roles_on_login = ON"  # or MySQL 8 leaves the role without effect
        revoke = "SET GLOBAL mandatory_roles = '', GLOBAL activate_all_roles_on_login = OFF"
    shop.sql(grant)
    try:
        outcome = probe(shop.url()).run(f"SELECT LOAD_FILE('{shop.server.log}')")
        assert "FILE" in outcome.error
    finally:
        shop.sql(revoke)


def test_a_write_that_is_cut_short_is_rolled_back_and_says_to_check(probe, shop):
    outcome = probe(shop.url("writer")).run("UPDATE t SET id = 5 + SLEEP(30) WHERE id = 1", write=True, timeout_ms=300)
    assert outcome.code == "timeout" and "check whether" in outcome.hint
    assert shop.sql("SELECT id FROM t FOR UPDATE") == "1"


@pytest.mark.parametrize("mode", ["ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "ANSI"])
def test_the_servers_sql_mode_does_not_change_how_quotes_are_read(probe, shop, mode):
    shop.sql(f"SET GLOBAL sql_mode = '{mode},NO_UNSIGNED_SUBTRACTION'")
    try:
        session = probe(shop.url())
        for _ in range(2):
            assert session.rows(r"""SELECT "id", 'a\', 2 -- ', CAST(0 AS UNSIGNED) - 1 FROM t""") == [
                ["id", "a', 2 -- ", -1]
            ]
    finally:
        shop.sql("SET GLOBAL sql_mode = DEFAULT")


def test_the_servers_own_row_limit_cuts_nothing(probe, shop):
    shop.sql("SET GLOBAL sql_select_limit = 1")
    try:
        assert probe(shop.url()).rows("SELECT 1 UNION SELECT 2") == [[1], [2]]
    finally:
        shop.sql("SET GLOBAL sql_select_limit = DEFAULT")


def test_each_type_keeps_its_value_and_name(probe, any_mysql):
    cases = [
        ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
        ("int unsigned zerofill", "42", 42),
        ("tinyint", "TRUE", 1),
        ("decimal(65,30)", "-0.000000000000000000000000000001", "-0.000000000000000000000000000001"),
        ("double", "0.1e0 + 0.2e0", 0.30000000000000004),
        ("bit(10)", "b'1000000001'", 513),
        ("year", "2025", 2025),
        ("time(6)", "'-838:59:58.000001'", "-838:59:58.000001"),
        ("enum('a','b')", "'b'", "b"),
        ("set('a','b')", "'a,b'", "a,b"),
        ("varbinary(4)", "x'00ff41'", "AP9B"),
        ("text CHARACTER SET latin1", "'café'", "café"),
        ("varchar(9) COLLATE utf8mb4_bin", "'Ab'", "Ab"),
        ("datetime(6)", "'2026-03-01 00:00:00.000120'", "2026-03-01 00:00:00.000120"),
        ("timestamp", "'2026-03-01 10:00:00'", "2026-03-01 10:00:00"),
        ("date", "NULL", None),
        ("mediumtext", "REPEAT('é', 70000)", "é" * 70000),
        ("mediumblob", "'A'", "QQ=="),
        ("json", """'{"id": 9007199254740993}'""", {"id": 9007199254740993}),
    ]
    columns = ", ".join(f"c{i} {case[0]}" for i, case in enumerate(cases))
    values = ", ".join(case[1] for case in cases)
    database = any_mysql.new_database(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES ({values})")
    session = probe(database.url())
    outcome = session.run("SELECT * FROM t")
    assert outcome.rows == [[case[2] for case in cases]]
    assert all(name and case[0].startswith(name) for name, case in zip(outcome.types, cases, strict=True)), (
        outcome.types
    )
    beside_a_float = session.run("SELECT t.*, CAST(0.1 AS FLOAT) FROM t, (SELECT 1 UNION SELECT 2) twice")
    assert (beside_a_float.rows, beside_a_float.types) == ([[*outcome.rows[0], 0.1]] * 2, [*outcome.types, "float"])
    assert session.rows("SELECT MAX(c5), COALESCE(c5, c5), (SELECT c5 FROM t) FROM t GROUP BY c5") == [[513] * 3]


def test_a_float_keeps_all_its_digits(probe, any_mysql):
    values = [-1.1754944e-38, 0.1, 48.85837, 1234567, 16777216, 3.4028233e38]
    rows = ", ".join(f"({value})" for value in values)
    database = any_mysql.new_database(f"CREATE TABLE t (f FLOAT); INSERT INTO t VALUES (NULL), {rows}")
    assert probe(database.url()).rows("SELECT f FROM t ORDER BY f") == [[value] for value in [None, *values]]


def test_a_read_of_floats_fails_and_stops_like_any_other(probe, shop):
    session, half = probe(shop.url()), "CAST(0.5 AS FLOAT)"
    many = f"SELECT {half} FROM " + ", ".join(f"information_schema.character_sets {name}" for name in "abcdef")
    assert session.rows(f"{many} LIMIT 999999999", max_rows=2) == [[0.5]] * 2
    late = f"SELECT {half}, EXP(n) FROM (SELECT 1 n UNION SELECT 9999) two"
    assert session.run(late).sqlstate == "22003"
    assert session.run(f"SELECT {half}, ?").code == "sql"
    assert session.run(f"SELECT {half}, SLEEP(30)", timeout_ms=300).code == "timeout"
    wait_for(lambda: not shop.running("FLOAT"), "the statements to end", timeout=5)
    assert session.rows(f"SELECT {half}") == [[0.5]]


def test_a_killed_statement_leaves_no_tls_error_for_the_next(probe, shop):
    session = probe(shop.url())
    for _ in range(5):
        assert session.run("SELECT SLEEP(30)", timeout_ms=100).code == "timeout"
        assert session.rows("SELECT SLEEP(0.01)") == [[0]]


def test_show_describe_and_explain_are_reads(probe, shop):
    session = probe(shop.url())
    assert session.rows("SHOW TABLES") == [["t"]]
    assert session.rows("DESCRIBE t")[0][0] == "id"
    assert session.rows("EXPLAIN SELECT * FROM t", max_rows=5)


def test_an_interrupted_sleep_is_a_time_out_not_a_result(probe, shop):
    assert probe(shop.url()).run("SELECT SLEEP(30)", timeout_ms=300).code == "timeout"
    wait_for(lambda: not shop.running("SLEEP"), "the statement to end", timeout=5)


def test_a_statement_cannot_lift_its_own_time_limit(probe, shop):
    sql = "SELECT /*+ MAX_EXECUTION_TIME(900000) */ BENCHMARK(9000000000, SHA2('x', 256))"
    assert probe(shop.url()).run(sql, timeout_ms=300).code == "timeout"
    wait_for(lambda: not shop.running("BENCHMARK"), "the statement to end", timeout=5)


def test_a_connection_that_was_killed_is_replaced(probe, shop):
    session = probe(shop.url())
    [[first]] = session.rows("SELECT CONNECTION_ID()")
    shop.sql(f"KILL {first}")
    assert session.rows("SELECT CONNECTION_ID()") != [[first]]


def test_a_cancel_works_when_the_login_may_open_no_second_connection(probe, shop):
    session = probe(login_with(shop, "lone", "ALTER USER lone WITH MAX_USER_CONNECTIONS 1"))
    session.send("SELECT SLEEP(30)", timeout_ms=1500)
    wait_for(lambda: shop.running("SLEEP"), "the statement to start")
    session.cancel()
    assert session.receive().code == "cancelled"
    wait_for(lambda: not shop.running("SLEEP"), "the statement to end at its limit")


def test_a_socket_and_the_parameters_of_other_drivers(probe, shop):
    url = f"mysql://reader:{PASSWORD}@localhost/{shop.name}?socket={shop.server.socket}&charset=utf8"
    assert probe(url).rows("SELECT id FROM t") == [[1]]
    assert "multiStatements" in probe(f"{shop.url()}?multiStatements=true").run("SELECT 1").error


def test_field_case_17_a_password_with_punctuation(probe, shop):
    shop.sql("CREATE USER odd IDENTIFIED BY 'p@ss/w#rd%41:?x'")
    address = f"127.0.0.1:{shop.server.port}"
    assert probe(f"mysql://odd:p%40ss%2Fw%23rd%2541%3A%3Fx@{address}").rows("SELECT 1") == [[1]]
    outcome = probe(f"mysql://odd:wrong-secret@{address}").run("SELECT 1")
    assert "Access denied" in outcome.error and "wrong-secret" not in outcome.error


@pytest.mark.parametrize("tls", ["", "?sslmode=require"])
def test_field_case_13_a_server_that_is_down_or_silent(probe, tls):
    outcome = probe(f"mysql://reader@127.0.0.1:{free_port()}/shop{tls}").run("SELECT 1")
    assert outcome.code == "unavailable" and "127.0.0.1" in outcome.error
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"mysql://reader@127.0.0.1:{silent.getsockname()[1]}/shop{tls}"
        assert probe(url).run("SELECT 1", timeout_ms=200).code == "timeout"


def test_no_login_is_sent_to_a_server_without_the_tls_that_was_demanded(probe, mariadb):
    denials = "SHOW GLOBAL STATUS LIKE 'Access_denied_errors'"
    before = mariadb.sql(denials)
    for mode in ("require", "verify-ca", "verify-full"):
        outcome = probe(f"mariadb://reader:wrong@127.0.0.1:{mariadb.port}?sslmode={mode}").run("SELECT 1")
        assert "does not offer TLS" in outcome.error
    assert mariadb.sql(denials) == before
