"""Whose files a download holds."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings

from relu_riddles.lms.downloads import Download
from relu_riddles.submission.archive import Damaged
from support import zipped
from support.fuzzing import mutations


@pytest.mark.parametrize(
    "owners",
    [
        {"sample_2_90_503_min.py": "90", "ta_2_92_505_min.py": "92"},
        {"a_90_503_2_min.py": "90", "b_91_504_20270131_min.py": "91", "c_92_505_min.py": "92"},
        {"a_LATE_90_503_7_9000_min.py": "90", "b_91_504_2027_11_30.zip": "91"},
        {"all/a_90_503_min.py": "90", "all/b_91_504_min.py": "91", "all/notes.txt": None},
        {"a_2027_01_31.zip": None, "b_2026_12_1.zip": None},
        {"a_1_2_final.zip": None, "b_1_2_final.zip": None},
        {"riddles/try_1_2_final.py": None, "riddles/min.py": None},
    ],
)
def test_other_numbers_in_a_name_are_not_taken_for_a_canvas_id(owners):
    found = read(zipped({path: path for path in owners})).uploads
    assert {file.name: u.source.id for u in found for file in u.files.values()} == {
        path: owner for path, owner in owners.items() if owner
    }


def read(data, known_ids=()):
    download = Download(known_ids)
    download.add("all.zip", io.BytesIO(data))
    return download


def uploads(data, known_ids=()):
    return {(u.source.id, u.source.name): list(u.files) for u in read(data, known_ids).uploads}


def test_the_rosters_ids_decide_between_the_numbers_of_a_name_and_nothing_is_guessed():
    data = zipped({"a_101_9001_20261234_hw1.py": "x", "b_102_9002_20261235_hw1.py": "x"})
    right = {("101", "a"): ["20261234_hw1.py"], ("102", "b"): ["20261235_hw1.py"]}
    assert uploads(data, {"101", "102"}) == uploads(data) == right
    data = zipped({"team_12_101_9001_min.py": "x"})
    assert uploads(data, {"101"}) == {("101", "team_12"): ["min.py"]}
    assert not uploads(data) and "Run `riddles course roster`" in read(data).unplaced[0]


def test_utf8_names_are_read_in_a_zip_that_lacks_the_flag():
    plain = zipped({"Zo?? ??????_7_assignsubmission_file/min.py": "x"})
    unflagged = plain.replace(b"Zo?? ??????", "Zoë 示例".encode())
    assert uploads(unflagged) == {("7", "Zoë 示例"): ["min.py"]}


def test_anonymous_uploads_and_entries_without_a_file_keep_their_owners():
    names = ["anon_Ab3xZ_text.html", "b_LATE_91_link.html", "c_92_505_text.html"]
    names += ["Participant_8_assignsubmission_file/min.py"]
    assert uploads(zipped(dict.fromkeys(names, "x")), {"92"}) == {
        ("anon_Ab3xZ", ""): ["lms-text-entry.html"],
        ("91", "b"): ["lms-text-entry.html"],
        ("92", "c"): ["text.html"],
        ("8", "Participant"): ["min.py"],
    }


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("Blackboard", "Homework_1_2027_sample_attempt_2027-01-31-12-00-00_min.py"),
        ("Brightspace", "123-456 - Sample One - Jan 31, 2027 1200 PM/min.py"),
    ],
)
def test_other_systems_are_named_and_refused(system, name):
    with pytest.raises(Damaged, match=f"from {system}"):
        uploads(zipped({name: "x", "index.html": ""}))


def test_a_damaged_download_is_refused_or_read_as_it_was_written():
    manifest = json.dumps({"version": 1, "student": "sample"})
    whole = zipped({"a_1_2_min.py": "x", "b.zip": zipped({"riddles-submission.json": manifest})})

    def owners(data):
        return {upload.source.id for upload in read(data).uploads}

    assert owners(whole) == {"1", "sample"}

    @settings(max_examples=300)
    @given(mutations(whole))
    def attempt(data):
        with suppress(Damaged):
            assert all(owner.isdigit() or owner == "sample" for owner in owners(data))

    attempt()
