"""Suggested commands survive being pasted."""

import pytest

from sense_tagger import hints


@pytest.mark.parametrize(
    ("word", "for_windows"),
    [
        (r"C:\study\round.xlsx", r"C:\study\round.xlsx"),
        ("author=William James", '"author=William James"'),
        ("year<1800", '"year<1800"'),
        ("author=Hume,Locke", '"author=Hume,Locke"'),
        ("C:\\my study\\", '"C:\\my study\\\\"'),
        ('title=The "I"', '"title=The ""I"""'),
    ],
)
def test_windows_gets_double_quotes_where_its_shells_need_them(word, for_windows):
    assert hints._for_windows(word) == for_windows
