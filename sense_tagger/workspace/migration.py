"""Bring a store of format 1 up to format 2. It runs within the caller's transaction."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sense_tagger.words import Word, built_in_words
from sense_tagger.workspace.draws import Draw, Role, empty_frame, pack_frame

_REBUILT = {
    "corpora": "name, path, reading, seed, random",
    "lines": "corpus, file, position, id, word, doc, start, end, left, target, right, in_note",
    "labels": "number, corpus, word, line_id, line, senses, annotator, origin, time, own_group, "
    "guideline, pre_label, settles",
    "projects": "id, corpus, word, annotator, server, choices, remote_id, categories, deleted, "
    "notice",
    "rounds": "id, corpus, word, time, model, guideline",
    "sendings": "rowid, key, round, project, line_id, line, kind, text, start, pre_label, "
    "predicted, confidence, state, answer",
}
_OWN = "corpus = ? AND word = ?"
# Format 1 stored its default sizes as if the user had asked for them.
_OLD_DEFAULTS = {"n": 50, "blind": 20}


def from_format_1(db: sqlite3.Connection, schema: Sequence[str], words: Mapping[str, Word]) -> None:
    """`schema` has the statements of format 2, which pass over the tables that exist."""
    for index in ("lines_in_order", "labels_by_line", "sendings_by_project"):
        db.execute(f"DROP INDEX {index}")
    for table in _REBUILT:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in schema:
        db.execute(statement)
    for table, columns in _REBUILT.items():
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table}")
    _keep_cells_once(db)
    _mark_licensed_tables(db)
    # Format 1 left the old name of a renamed file in its labels.
    db.execute(
        "UPDATE labels SET line = json_set(line, '$[2]', coalesce((SELECT doc FROM lines WHERE "
        "corpus = labels.corpus AND word = labels.word AND id = line_id), "
        "json_extract(line, '$[2]'))) WHERE json_extract(line, '$[0]') != line_id"
    )
    for word in words.values():
        offered = json.dumps(_senses_surely_offered(db, word))
        db.execute("UPDATE labels SET offered = ? WHERE word = ?", (offered, word.name))
    for project in db.execute("SELECT * FROM projects").fetchall():
        _name_choices(db, project, words.get(project["word"]))
    for corpus, word, plan in db.execute("SELECT corpus, word, plan FROM old_rounds").fetchall():
        asked = {k: v for k, v in json.loads(plan).items() if _OLD_DEFAULTS.get(k, ...) != v}
        db.execute("REPLACE INTO plans VALUES (?, ?, ?)", (corpus, word, json.dumps(asked)))
    for corpus, word in db.execute("SELECT DISTINCT corpus, word FROM blind_order").fetchall():
        _store_draws(db, (corpus, word))
    for table in ("blind_order", *(f"old_{table}" for table in _REBUILT)):
        db.execute(f"DROP TABLE {table}")


def _keep_cells_once(db: sqlite3.Connection) -> None:
    """Format 1 had a row's cells again beside each of its lines."""
    rows = db.execute("SELECT corpus, file, position, cells FROM old_lines ORDER BY rowid")
    for (corpus, file, cells), same in groupby(rows, key=itemgetter("corpus", "file", "cells")):
        if cells:
            entry = (corpus, file, next(same)["position"], cells)
            db.execute("INSERT INTO row_cells VALUES (?, ?, ?, ?)", entry)


def _mark_licensed_tables(db: sqlite3.Connection) -> None:
    """Format 1 took a concordancer's lines for free, and overlooked the mark in a table's rows."""
    from sense_tagger.corpus.rows import holds_licensed_rows

    rows = db.execute("SELECT corpus, file, cells FROM row_cells ORDER BY corpus, file, position")
    for key, own in groupby(rows, key=itemgetter("corpus", "file")):
        if holds_licensed_rows(json.loads(row["cells"]) for row in own):
            db.execute("UPDATE documents SET licensed = 1 WHERE corpus = ? AND file = ?", key)


def _senses_surely_offered(db: sqlite3.Connection, word: Word) -> list[str]:
    """Format 1 does not say which senses an imported label was chosen among.

    A user's sense that no label has, in a group that some do, may have been added afterwards.
    """
    rows = db.execute("SELECT DISTINCT senses FROM labels WHERE word = ?", (word.name,))
    given = {word.current_name.get(name) for (senses,) in rows for name in json.loads(senses)}
    built_in = built_in_words().get(word.name)
    given |= {word.current_name.get(name) for name in (built_in.sense_names if built_in else ())}
    return [
        s.name for s in word.senses if s.name in given or given.isdisjoint(word.groups[s.group])
    ]


def _name_choices(db: sqlite3.Connection, project: sqlite3.Row, word: Word | None) -> None:
    """Format 1 knew a choice by the text that Doccano shows, which is "name: meaning"."""
    known = sorted(word.senses_called if word else (), key=len, reverse=True)
    choices, names = json.loads(project["choices"]), dict[str, str]()
    for text in choices:
        fitting = (name for name in known if f"{text}: ".startswith(f"{name}: "))
        name = next(fitting, text.partition(": ")[0])
        names[text] = text if name in names.values() else name
    db.execute(
        "UPDATE projects SET choices = ?, texts = ?, categories = ? WHERE id = ?",
        (
            json.dumps({names[text]: senses for text, senses in choices.items()}),
            json.dumps({name: text for text, name in names.items()}),
            json.dumps({n: names[text] for n, text in json.loads(project["categories"]).items()}),
            project["id"],
        ),
    )
    offered = json.dumps(sorted({sense for senses in choices.values() for sense in senses}))
    sql = "SELECT sendings.*, guideline FROM sendings JOIN rounds ON round = id WHERE project = ?"
    for sent in db.execute(sql, (project["id"],)).fetchall():
        shown, answer = names.get(sent["pre_label"]), names.get(sent["answer"])
        # Format 1 had a remark only in the text, in brackets on a line of its own.
        remark = sent["text"].partition("\n[")[2].removesuffix("]")
        db.execute(
            "UPDATE sendings SET pre_label = ?, answer = ?, remark = ? WHERE key = ?",
            (shown, answer, remark, sent["key"]),
        )
        db.execute(
            "UPDATE labels SET offered = ?, pre_label = iif(pre_label IS NULL, NULL, "
            f"coalesce(?, pre_label)) WHERE {_OWN} AND line_id = ? AND guideline = ?",
            (
                offered,
                shown,
                project["corpus"],
                project["word"],
                sent["line_id"],
                sent["guideline"],
            ),
        )


def _store_draws(db: sqlite3.Connection, key: tuple[str, str]) -> None:
    order = {r["line_id"]: r for r in db.execute(f"SELECT * FROM blind_order WHERE {_OWN}", key)}
    present = [line for (line,) in db.execute(f"SELECT id FROM lines WHERE {_OWN}", key)]
    lines = list(dict.fromkeys([*order, *present]))
    numbers = {line: number for number, line in enumerate(lines)}
    db.executemany(
        "INSERT INTO draw_lines (corpus, word, line_id, number) VALUES (?, ?, ?, ?)",
        ((*key, *pair) for pair in numbers.items()),
    )
    for draw, chances in _draws(db, key, order):
        frame = empty_frame(len(lines))
        rows = [numbers[line] for line in chances]
        frame["chance"][rows], frame["stratum"][rows] = list(chances.values()), 0
        record = json.dumps(draw.renaming(numbers.__getitem__).to_dict())
        sql = "INSERT INTO draws (corpus, word, record, frame) VALUES (?, ?, ?, ?)"
        db.execute(sql, (*key, record, pack_frame(frame)))


def _draws(
    db: sqlite3.Connection, key: tuple[str, str], order: Mapping[str, Any]
) -> Iterator[tuple[Draw, dict[str, float]]]:
    """Format 1 kept each line's role, and how far along a random order draws had reached for it."""
    sent = db.execute(
        "SELECT line_id, kind, annotator, rounds.time FROM sendings JOIN rounds ON round = "
        "rounds.id JOIN projects ON project = projects.id WHERE rounds.corpus = ? AND rounds.word "
        "= ? AND kind IN ('uncertain', 'typical', 'blind', 'rest') ORDER BY sendings.rowid",
        key,
    ).fetchall()
    sent = [each for each in sent if each["line_id"] in order]
    kinds = {each["line_id"]: each["kind"] for each in reversed(sent)}
    takes = db.execute(f"SELECT taken FROM old_rounds WHERE {_OWN}", key)
    chosen = {line for (taken,) in takes for line in json.loads(taken) if line in order}
    chosen |= {line for line, kind in kinds.items() if kind in ("uncertain", "typical")}

    def with_role(role: str) -> list[str]:
        return [line for line in order if order[line]["role"] == role and line not in chosen]

    # An import made training lines of the blind lines that it labelled.
    given_back = [line for line in with_role("training") if kinds.get(line) == "blind"]
    blind = [line for line in order if kinds.get(line) == "blind" and line not in chosen]
    counted = [line for line in with_role("training") if line not in kinds]
    if given_back:
        # So the other lines of such an import go back too, to those that the sample speaks for.
        last_draw = max(each["time"] for each in sent if each["kind"] == "blind")
        sql = f"SELECT line_id FROM labels WHERE {_OWN} AND time < ?"
        earlier = {line for (line,) in db.execute(sql, (*key, last_draw))}
        counted = [line for line in counted if line in earlier]

    def queues(*wanted: str) -> dict[str, list[str]]:
        found = defaultdict[str, dict[str, None]](dict)
        for each in sent:
            if each["kind"] in wanted:
                found[each["annotator"]].setdefault(each["line_id"])
        return {annotator: list(queue) for annotator, queue in found.items()}

    shown = queues("blind", "uncertain", "typical")
    reach = {line: place["reach"] for line, place in order.items() if place["reach"]}
    # Blind labels that came with an export have no draw of their own here.
    declared = [x for role in ("random", "blind") for x in with_role(role) if x not in kinds]
    if sent or declared:
        yield Draw(Role.BLIND, blind, sorted(chosen), counted, shown), reach
    if declared:
        yield Draw(Role.RANDOM, declared), _chances_of(db, key, declared)
    if rest := [line for line, kind in kinds.items() if kind == "rest"]:
        everything = dict.fromkeys([*rest, *blind], 1.0)
        yield Draw(Role.REST, rest, queues=queues("rest")), everything


def _chances_of(
    db: sqlite3.Connection, key: tuple[str, str], declared: Sequence[str]
) -> dict[str, float]:
    from sense_tagger.statistics.randomness import likely_chances

    sql = f"SELECT id, doc, lower(target) FROM lines WHERE {_OWN} ORDER BY file, position"
    rows, taken = db.execute(sql, key).fetchall(), set(declared)
    if not rows:
        return {}
    lines, documents, forms = zip(*rows, strict=True)
    chances = likely_chances([line in taken for line in lines], documents, forms)
    return dict(zip(lines, chances.tolist(), strict=True))
