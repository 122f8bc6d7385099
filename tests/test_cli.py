"""What every command shares: help, errors and a light start."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import typer

import sense_tagger
from sense_tagger.annotation.rounds import OpenRound
from sense_tagger.cli.app import app
from sense_tagger.cli.loop import show_rounds


def run(*arguments, **options):
    command = [sys.executable, "-m", "sense_tagger", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_has_an_example_and_json_and_short_options_mean_one_thing():
    long_names = {}
    for name, command in commands(typer.main.get_command(app)):
        assert f"Example: sense-tagger {name}" in command.help
        assert any("--json" in parameter.opts for parameter in command.params), name
        for parameter in command.params:
            for short in (each for each in parameter.opts if len(each) == 2 and each[0] == "-"):
                assert long_names.setdefault(short, parameter.opts[0]) == parameter.opts[0]


def test_every_public_name_exists():
    assert all(callable(getattr(sense_tagger, name)) for name in sense_tagger.__all__)


@pytest.mark.parametrize("arguments", [["--help"], ["status"]])
def test_help_and_status_load_no_heavy_library_and_make_no_folder(arguments, tmp_path):
    done = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {"torch", "spacy", "sklearn", "numpy", "pandas"}
    assert done.returncode == 0 and "\x1b" not in done.stdout and not list(tmp_path.iterdir())


def test_shell_completion():
    asked = {
        "_SENSE_TAGGER_COMPLETE": "complete_bash",
        "COMP_WORDS": "sense-tagger pre",
        "COMP_CWORD": "1",
    }
    assert run(env=os.environ | asked).stdout.split() == ["pre-annotate"]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["pre-annotate", "nowhere"], "no corpus 'nowhere'"),
        (["pre-annotate", "dull.txt"], "no use of"),
        (["tag", "PHILO", "-o", "o.csv"], "corpus fetch PHILO', or name PHILO-sample"),
        (["tag", "PHILO-sample", "-o", "o.csv", "--word", "smell"], "word add smell"),
        (["tag", "PHILO-sample", "-o", "o.csv", "--model", "none"], "no model 'none'"),
        (["pre-annotate", "PHILO-sample", "--url", "doccano"], "takes an address"),
        (["status", "--workspace", "broken"], "damaged"),
        (["corpus", "add", "x", "dull.txt", "--workspace", "dull.txt/w"], "permissions"),
    ],
)
def test_a_mistake_gives_one_sentence(tmp_path, arguments, told):
    (tmp_path / "dull.txt").write_text("Nothing of interest.")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "store.sqlite3").write_text("not a store" * 100)
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert told in done.stderr and done.stderr.count("\n") == 1


def test_a_suggested_command_stays_in_the_workspace_that_was_named(tmp_path):
    (tmp_path / "one.txt").write_text("I saw it.")
    for arguments in (["corpus", "add", "mine", "one.txt"], ["status"], ["server", "status"]):
        printed = run(*arguments, "--workspace", "my study").stdout
        assert printed.endswith(
            ' --workspace "my study"\n' if os.name == "nt" else " --workspace 'my study'\n"
        )


def test_an_annotator_whose_password_is_not_ours_still_gets_her_link(monkeypatch, capsys):
    url = "http://127.0.0.1:1"
    monkeypatch.setattr(sense_tagger, "server_status", lambda **_: SimpleNamespace(url=url))
    show_rounds("mine", [OpenRound("see", f"{url}/projects/1", 5, "bo")], None)
    assert "as bo\n" in capsys.readouterr().out


def test_redirected_results_are_utf_8_whatever_the_systems_code_page(tmp_path):
    (tmp_path / "t.csv").write_text("text,coder1,coder2\nI see λόγος.,yes,no\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run("agreement", "t.csv", env=environment)
    assert "λόγος" in done.stdout, done.stderr
