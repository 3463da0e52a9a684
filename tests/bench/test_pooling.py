import json

import pytest
from helpers import assert_one_line, salsalab

from salsalab import bench


def save(path, costs, unit="cycles/byte", encoding="utf-8"):
    """With only the columns that every release has written."""
    rows = [
        {"name": name, "cipher": name.split(",")[0], "case": case, "unit": unit, "median": cost * n}
        | {"low": cost * n, "high": cost * n}
        for name, cost in costs.items()
        for case, n in (("40", 8), ("long", 1))
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"machine": "a laptop", "rows": rows}), encoding)
    return path


def test_machines_join_in_a_table_of_speed_ups(tmp_path):
    ada = {"Salsa20/8, ours": 2, "RC4, a": 9, "RC4, b": 5, "RC4, c (unchecked)": 1}
    files = [
        save(tmp_path / "ada.json", ada),
        save(tmp_path / "bob.json", {"LEX, x": 1, "Salsa20/8, ours": 4}, "ns/byte", "utf-16"),
    ]
    table = bench.speed_ups(bench.pool([*files, files[0]]))
    assert list(table) == ["40", "long"]
    assert table["long"].to_dict() == {
        ("ada", "Salsa20/8, cycles/byte"): 2,
        ("ada", "RC4"): 2.5,
        ("ada", "RC4 (unchecked)"): 0.5,
        ("bob", "Salsa20/8, ns/byte"): 4,
        ("bob", "LEX"): 0.25,
    }
    said = salsalab("bench", "--merge", *files).stdout.decode()
    assert "bob: a laptop" in said and "0.25" in said


def test_files_of_one_name_stay_apart_and_a_pool_can_be_pooled_again(tmp_path):
    files = [save(tmp_path / who / "results.json", {"RC4, a": 1}) for who in ("ada", "bob")]
    (whole := tmp_path / "class.json").write_text(bench.as_json(bench.pool(files)))
    again = bench.pool([whole, save(tmp_path / "cy.json", {"RC4, a": 1})])
    assert list(again["who"].unique()) == [*map(str, files), "cy"]


def test_what_was_measured_here_is_read_back(tmp_path):
    frame = bench.scenarios([bench.ours(rounds=8)], ["40", 40], trials=3)
    (file := tmp_path / "me.json").write_text(bench.as_json(frame))
    pooled = bench.pool({"saved": file, "live": frame})
    assert list(pooled["case"]) == ["40", 40] * 2 and set(pooled["machine"]) == {bench.machine()}
    assert list(pooled["median"][:2]) == pytest.approx(list(frame["median"]))


@pytest.mark.parametrize("text", ["", "[1]", "a,b\n1,2", '{"rows": []}', '{"rows": [{"case": 1}]}'])
def test_another_kind_of_file_is_named(tmp_path, text):
    (file := tmp_path / "notes.json").write_text(text)
    with pytest.raises(ValueError, match=r"notes\.json is not timings"):
        bench.pool(file)


def test_scenarios_and_sizes_do_not_mix(tmp_path):
    speeds = bench.throughput(bench.backends("bigint"), 64, trials=3)
    (sizes := tmp_path / "bob.json").write_text(bench.as_json(speeds))
    done = salsalab("bench", "--merge", save(tmp_path / "ada.json", {"RC4, a": 1}), sizes)
    assert_one_line(done, "ada has scenarios and bob has sizes")
