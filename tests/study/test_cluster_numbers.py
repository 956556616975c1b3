"""A cluster's number tells nothing of its name or of other cohorts, and the order of rows changes no figure."""

import numpy as np
import pandas as pd
import pytest

import brier_report


def purchases(size=400):
    random = np.random.default_rng(4)
    p = random.beta(2, 3, size).round(1)
    customers = [f"C{number:04}" for number in random.integers(1, 120, size)]
    shops = random.choice(list("ABCDE"), size)
    return pd.DataFrame(
        {"id": range(size), "p": p, "y": (random.random(size) < p).astype(int), "shop": shops, "customer": customers}
    )


def test_each_archive_counts_its_own_clusters_and_agrees_with_the_parameter_file(tmp_path):
    data, params = purchases(), tmp_path / "shops.yaml"
    data.to_csv(tmp_path / "shops.csv", index=False)
    params.write_text(
        "event: {statement: x}\nforecasts: {path: shops.csv, id: id, probability: p, cluster: customer}\n"
        "outcomes: {outcome: y}\ncohorts: shop\nrecalibrate: platt\n"
    )
    for cohort in brier_report.run(params, tmp_path, formats=(), jobs=1).cohorts:
        own = data[data["shop"] == cohort.key["shop"]] if cohort.key else data
        stored = brier_report.open_report(cohort.path).records
        assert list(stored["id"].astype(int)) == list(own["id"])
        assert list(stored["cluster"]) == list(pd.factorize(own["customer"])[0] + 1)
        fresh = brier_report.open_report(params, cohort.name).results
        assert fresh.to_json() == (cohort.path / "results.json").read_text("utf-8")


@pytest.mark.parametrize("ids", [{"id": "id"}, {}], ids=["ids", "rows"])
def test_neither_the_names_nor_the_order_of_rows_change_a_figure(ids):
    def report(data):
        return brier_report.evaluate(data, probability="p", outcome="y", cluster="customer", recalibrate="platt", **ids)

    data = purchases()
    first, renamed = report(data), report(data.assign(customer=data["customer"].str[::-1]))
    assert list(first.records["cluster"]) == list(renamed.records["cluster"])
    assert set(first.records["cluster"]) == set(range(1, data["customer"].nunique() + 1))
    assert first.model.recalibrated[0].brier.value
    assert first.model == renamed.model == report(data.sample(frac=1, random_state=1)).model
