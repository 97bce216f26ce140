"""Ranking and key inference, scored on Spider (Yu et al., 2018) and on a business schema of our own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest
from support.grounding import hit_rates, inference_scores, make_catalogues, read_questions
from support.programs import DATA
from support.server import LocalServer


@pytest.fixture(scope="module")
def spider(outside_data: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[LocalServer]:
    folder = tmp_path_factory.mktemp("spider")
    with LocalServer(folder, *make_catalogues(outside_data / "grounding", folder)) as server:
        yield server


def test_ranking_is_no_worse_than_the_manual_says(spider, outside_data):
    rates = hit_rates(spider, "declared", read_questions(outside_data / "grounding" / "questions.jsonl"))
    assert rates[5] >= 0.95 and rates[10] >= 0.985


def test_inferred_keys_are_mostly_right(spider):
    precision, recall = inference_scores(spider)
    assert precision >= 0.90 and recall >= 0.70


def test_business_questions_on_a_schema_with_short_names_and_no_declared_keys(sqlite, local_server):
    rest = local_server(f"erp={sqlite((DATA / 'grounding' / 'erp.sql').read_text()).path}")
    rates = hit_rates(rest, "erp", read_questions(DATA / "grounding" / "erp-questions.jsonl"))
    assert rates[5] >= 0.90 and rates[10] >= 0.95
