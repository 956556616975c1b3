"""A pattern reads every file of data once, and nothing else."""

import gzip
import os

import pytest
from support.studies import FOUR_RECORDS
from support.tables import load

from brier_report import InputError

pytestmark = pytest.mark.quick

links = pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")


def names(table):
    return [name for name, _ in table.files]


def test_hidden_names_are_no_data_unless_typed(tmp_path):
    hidden = ["_temporary/0/a.csv", "_old.csv", ".b.csv", "_SUCCESS", ".a.csv.crc", "~$a.xlsx"]
    table, _ = load(tmp_path, dict.fromkeys(["a.csv", "_day=1/c.csv", *hidden], FOUR_RECORDS), "**/*", id="id")
    assert names(table) == ["c.csv", "a.csv"]
    assert table.notes[0].startswith('"**/*" leaves out ".b.csv", "_old.csv", "_temporary":')
    assert names(load(tmp_path, {}, "_temporary/*/*.csv")[0]) == ["a.csv"]
    assert names(load(tmp_path, {}, f"{tmp_path}/_*.csv")[0]) == ["_old.csv"]


@links
@pytest.mark.parametrize(("link", "pattern"), [("x/b.csv", "x/*.csv"), ("y", "*/a.csv"), ("x/y", "**/*.csv")])
def test_a_broken_link(tmp_path, link, pattern):
    load(tmp_path, {"x/a.csv": FOUR_RECORDS}, pattern)
    (tmp_path / link).symlink_to("gone")
    with pytest.raises(InputError, match="is a broken link"):
        load(tmp_path, {}, pattern)
    assert names(load(tmp_path, {}, "x/a*")[0]) == ["a.csv"]


@pytest.mark.parametrize("pattern", ["*/*.csv", "**/*.csv"])
def test_an_unreadable_folder(tmp_path, monkeypatch, pattern):
    """Permissions bind neither root nor Windows, so the system's refusal is staged."""
    list_folder = os.listdir

    def refuse_y(folder):
        if folder.name == "y":
            raise PermissionError(13, "Permission denied", str(folder))
        return list_folder(folder)

    monkeypatch.setattr(os, "listdir", refuse_y)
    with pytest.raises(InputError, match="y, which cannot be read: Permission denied"):
        load(tmp_path, {"x/a.csv": FOUR_RECORDS, "y/a.csv": FOUR_RECORDS}, pattern)


@links
def test_a_file_reached_twice_is_read_once(tmp_path):
    (tmp_path / "a.csv").write_text(FOUR_RECORDS)
    (tmp_path / "latest.csv").symlink_to("a.csv")
    (tmp_path / "same.csv").hardlink_to(tmp_path / "a.csv")
    (tmp_path / "loop").symlink_to(".")
    assert load(tmp_path, {}, "**/*.csv")[0].files == [("a.csv", 4)]


MANY = "id,p,y\n" + "".join(f"R{number},0.5,1\n" for number in range(30))


@pytest.mark.parametrize(("first", "copy"), [(FOUR_RECORDS, FOUR_RECORDS), (MANY, gzip.compress(MANY.encode()))])
def test_a_copy_needs_an_id(tmp_path, first, copy):
    with pytest.raises(InputError, match="a and b hold the same rows"):
        load(tmp_path, {"a": first, "b": copy})
    assert names(load(tmp_path, {}, id="id")[0]) == ["a", "b"]


def test_small_files_may_agree_in_the_named_columns(tmp_path):
    files = {"a": "day,p,y\n1,0.5,1\n", "b": "day,p,y\n2,0.5,1\n"}
    assert len(load(tmp_path, files, wanted=["p", "y"])[1]) == 2


def test_files_with_no_rows(tmp_path):
    table, _ = load(tmp_path, {"a.json": "[]", "b.csv": "id,p,y\n", "c.csv": "id,p,y\n", "d.csv": FOUR_RECORDS})
    assert [size for _, size in table.files] == [0, 0, 0, 4]
    with pytest.raises(InputError, match=r"e\.csv is empty"):
        load(tmp_path, {"e.csv": ""})


def test_an_ending_matches_in_any_case(tmp_path):
    files = dict.fromkeys(["s1.csv", "s2.CSV", "S3.csv"], FOUR_RECORDS)
    assert names(load(tmp_path, files, "*.csv", id="id")[0]) == sorted(files, key=os.path.normcase)
    table, _ = load(tmp_path, {}, "s*.CSV", id="id")
    assert "S3.csv" in names(table) or 'leaves out "S3.csv"' in table.notes[0]  # Windows ignores all case


MORE = "R30,0.5,1\nR31,0.5,1\n"


@pytest.mark.parametrize("whole", [MANY + MORE, MANY.replace("y\n", "y\n" + MORE)])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_file_that_is_another_with_rows_added_needs_an_id(tmp_path, whole, order):
    with pytest.raises(InputError, match=f"Every row of {order[0]} is also in {order[1]}"):
        load(tmp_path, dict(zip(order, [MANY, whole], strict=True)))


def test_files_may_open_alike_or_share_coarse_rows(tmp_path):
    coarse = [f"0.{digit},{y}\n" for digit in range(10) for y in (0, 1)]
    files = {
        "a": coarse[::-1],
        "b": [*coarse[5:], *coarse * 2, *coarse[:5]],
        "c": ["0.5,0\n"] * 30,
        "d": ["0.5,0\n"] * 40,
    }
    assert (
        len(load(tmp_path, {name: "p,y\n" + "".join(rows) for name, rows in files.items()}, wanted=["p", "y"])[1])
        == 150
    )
