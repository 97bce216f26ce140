"""Ranking on a schema with what public question sets lack: a hub, a wide table and their leftover copies."""

import pytest
from support.grounding import ranked

FILLER = ", ".join(f"setting_{chr(97 + n % 26)}{chr(97 + n // 26)} text" for n in range(80))
SCHEMA = f"""
CREATE TABLE users (id integer PRIMARY KEY, first_name text, last_name text, email text, {FILLER});
CREATE TABLE users_old (id integer, email text);
CREATE TABLE tmp_users (id integer, email text);
CREATE TABLE user_tags (user_id integer REFERENCES users, tag text);
CREATE TABLE shops (id integer PRIMARY KEY, name text);
CREATE TABLE offices (id integer PRIMARY KEY, city text);
CREATE TABLE tickets (id integer PRIMARY KEY, owner integer REFERENCES users, shop_id integer REFERENCES shops);
CREATE TABLE parcel_weights (id integer PRIMARY KEY, grams integer);
CREATE TABLE parcel_scans (id integer PRIMARY KEY, day date);
CREATE TABLE parcel_routes (id integer PRIMARY KEY, country text);
""" + "".join(f"CREATE TABLE zq{n} (id integer PRIMARY KEY, made_by integer REFERENCES users);" for n in range(400))


@pytest.fixture
def ask(sqlite, local_server):
    rest = local_server(f"db={sqlite('BEGIN;' + SCHEMA + 'COMMIT').path}")
    return lambda question: ranked(rest, "db", question)


def test_a_wide_hub_comes_before_its_copies(ask):
    for question in ["How many users are there?", "List the emails of all users", "users"]:
        assert ask(question)[0] == "users", question


def test_wording_that_names_no_column_still_tells_tables_apart(ask):
    assert ask("How many parcels were there in 2024?")[0] == "parcel_scans"
    assert ask("How many parcels came from Narnia?")[0] == "parcel_routes"


def test_a_value_brings_in_the_table_that_would_hold_it(ask):
    assert {"tickets", "users"} <= set(ask("How many tickets has Ana Lima?")[:3])
    assert set(ask("Which shop has the most tickets?")[:2]) == {"tickets", "shops"}


@pytest.mark.parametrize("typed", ["tikets", "ticekts", "tickkets", "tivkets", "ticktes"])
def test_a_slip_of_one_letter_is_forgiven(ask, typed):
    assert ask(f"count the {typed}")[0] == "tickets"


@pytest.mark.parametrize("typed", ["tinkels", "Tikets", "shup"])
def test_two_slips_a_proper_name_and_a_short_word_are_not(ask, typed):
    assert ask(f"count the {typed}") == []


@pytest.mark.parametrize(("place", "table"), [("Ethiopia", "parcel_routes"), ("Lisbon", "offices")])
def test_a_known_place_finds_its_kind_of_column(ask, place, table):
    assert ask(f"How is {place} doing?")[0] == table


def test_plain_words_are_not_taken_for_short_names(sqlite, local_server):
    script = (
        "CREATE TABLE teams_sc (id integer); CREATE TABLE lots (lot_number integer); CREATE TABLE runs (start date)"
    )
    rest = local_server(f"db={sqlite(script).path}")
    for question in ["What did Shakespeare create?", "those with no owner", "words that start with A"]:
        assert ranked(rest, "db", question) == [], question


def test_any_punctuation_is_read(ask):
    for question in [
        '"',
        "'offices",
        'offices "',
        "offices' \"x\" '' . ? A",
        "of " * 500 + "offices",
        "A b. C? " * 900,
    ]:
        assert ("offices" in ask(question)) == ("offices" in question), question
