"""The index at its largest, from summaries, since running so many notebooks would take far too long."""

from bs4 import BeautifulSoup
from support.studies import write_study

from brier_report import evaluate
from brier_report.archive.run_index import index_html
from brier_report.presentation.headline import CohortSummary, Headline
from brier_report.study.study import request


def test_it_stays_small_and_a_cohort_in_trouble_keeps_its_row(tmp_path):
    params = request(write_study(tmp_path, "id,p,y,shop\nA,0.5,1,a", cohorts={"by": "shop"})).params
    outcomes = [1] * 80 + [0] * 20 + [1] * 20 + [0] * 80
    sound, reversed_ = (
        Headline.of(evaluate(probability=[first] * 100 + [second] * 100, outcome=outcomes).results)
        for first, second in ((0.8, 0.2), (0.2, 0.8))
    )
    shops = [
        CohortSummary(f"shop={n}", {"shop": f"S{n}"}, 200, "written", headline=reversed_ if n == 2001 else sound)
        for n in range(1, 2002)
    ]
    made = index_html(params, [CohortSummary("all", {}, 200, "written", headline=sound), *shops], ["html"])
    assert len(made) < 1_200_000
    page = BeautifulSoup(made, "html.parser")
    assert "1 of 2,001 cohorts needs attention" in page.text
    rows = page.find(id="reports").tbody.find_all("tr")
    assert [row.td.text.strip() for row in rows] == ["All records", *(f"S{n}" for n in range(1, 2000)), "S2001"]
    assert [row.td.text.strip() for row in rows if row.get("class") == ["attention"]] == ["S2001"]
