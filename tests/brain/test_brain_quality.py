"""Ranking and key inference, scored on Spider (Yu et al., 2018) and on a business schema of our own."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import pytest
from support.grounding import hit_rates, inference_scores, make_catalogues, split
from support.programs import DATA
from support.server import LocalServer


@pytest.fixture(scope="module")
def spider(outside_data: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[LocalServer]:
    folder = tmp_path_factory.mktemp("spider")
    with LocalServer(folder, *make_catalogues(outside_data / "grounding", folder)) as server:
        yield server


@pytest.mark.parametrize(("part", "top_5", "top_10"), [("tuning", 0.95, 0.98), ("held out", 0.88, 0.95)])
def test_ranking_is_no_worse_than_the_manual_says(spider, outside_data, part, top_5, top_10):
    rates = hit_rates(spider, "declared", split(outside_data / "grounding")[part])
    assert rates[5] >= top_5 and rates[10] >= top_10


def test_inferred_keys_are_mostly_right(spider):
    precision, recall = inference_scores(spider)
    assert precision >= 0.90 and recall >= 0.70


def test_business_questions_on_a_schema_with_short_names_and_no_declared_keys(sqlite, local_server):
    rest = local_server(f"erp={sqlite((DATA / 'grounding' / 'erp.sql').read_text()).path}")
    lines = (DATA / "grounding" / "erp-questions.jsonl").read_text().splitlines()
    rates = hit_rates(rest, "erp", map(json.loads, lines))
    assert rates[5] >= 0.90 and rates[10] >= 0.95
