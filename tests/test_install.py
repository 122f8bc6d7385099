"""The set-up, and uv under pip's settings, against package indexes of our own on loopback."""

import base64
import errno
import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import uv

from sense_tagger import SenseTaggerError, installer
from sense_tagger.annotation.doccano.install import installed_doccano
from sense_tagger.annotation.doccano.server import LocalServer

_spec = importlib.util.spec_from_file_location("make", Path(__file__).parents[1] / "make.py")
make = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(make)


def wheel(folder, name, version, needs=(), files=None):
    (folder / name).mkdir(parents=True, exist_ok=True)
    path, info = folder / name / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    about = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{info}/METADATA", "\nRequires-Dist: ".join([*about, *needs]) + "\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
        for inside, file in (files or {}).items():
            archive.write(file, inside)
    return path


def installed(folder):
    return {path.name.removesuffix(".dist-info") for path in folder.rglob("*.dist-info")}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves ./served, where a folder of folders is an index. ./served/private needs a login."""

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            served.asked.append(self.path)
            login = f"Basic {base64.b64encode(b'ann:secret').decode()}"
            if self.path.startswith("/private") and self.headers["Authorization"] != login:
                return self.send_error(401)
            return super().send_head()

        def log_message(self, *_):
            pass

    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv-cache"))
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    handler = partial(Handler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as served:
        served.asked, served.folder = [], tmp_path / "served"
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        yield served
        served.shutdown()


@pytest.mark.parametrize(
    ("file", "variables", "version"),
    [
        ("[global]\nindex-url = {url}/a", {}, "1"),
        ("[install]\nindex-url = {url}/b\n[global]\nindex-url = {url}/a", {}, "2"),
        ("[install]\nindex-url = {url}/b", {"PIP_INDEX_URL": "{login}/private"}, "3"),
        ("[global]\nindex-url = {url}/b\nextra-index-url =\n {url}/a\n {url}/none", {}, "2"),
        ("[global]\nindex-url = {url}/b\nno-index = yes\nfind-links = gone served/a/six", {}, "1"),
        ("[global]\nindex-url = {url}/b", {"UV_DEFAULT_INDEX": "{url}/a"}, "1"),
    ],
    ids=["file", "section", "variable and login", "extra indexes", "no index", "uv's own"],
)
def test_uv_installs_from_where_pip_would(server, tmp_path, monkeypatch, file, variables, version):
    for index, number in {"a": "1", "b": "2", "private": "3"}.items():
        wheel(server.folder / index, "six", number)
    places = {"url": server.url, "login": server.url.replace("//", "//ann:secret@")}
    # These two would otherwise come from the machine's own file.
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings := tmp_path / "pip.conf"))
    blank = "".join(f"\n{key} =" for key in ("find-links", "extra-index-url") if key not in file)
    settings.write_text(file.format(**places) + blank)
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(**places))
    command, environment = installer.uv_install()
    into = ["--python", sys.executable, "--target", tmp_path / "target"]
    subprocess.run([*command, *into, "six"], env=environment, cwd=server.folder, check=True)
    assert installed(tmp_path / "target") == {f"six-{version}"}
    assert "secret" not in " ".join(command)


def test_doccano_is_asked_of_pips_mirror_whose_password_is_never_shown(server, monkeypatch):
    monkeypatch.setenv("SENSE_TAGGER_CACHE", "cache")
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/private".replace("//", "//ann:secret@"))
    with pytest.raises(SenseTaggerError, match="mirror") as refusal:
        installed_doccano()
    assert "/private/doccano/" in server.asked and "secret" not in str(refusal.value)


def test_a_process_that_cannot_be_read_is_not_our_server(tmp_path, monkeypatch):
    def unreadable(process):
        raise OSError(errno.EINVAL, "Invalid parameter")

    monkeypatch.setattr("psutil.Process.cmdline", unreadable)
    assert LocalServer(tmp_path).url() is None


@pytest.mark.parametrize(
    ("python", "told"),
    [
        ("3.12 macosx-10.13-universal2 x86_64 15.1", "Intel"),
        ("3.12 macosx-10.13-universal2 arm64 13.6.1", "macOS 14"),
        ("3.9 macosx-10.9-universal2 arm64 15.1", "3.11 to 3.13"),
        ("3.14 win-amd64 AMD64", "3.11 to 3.13"),
        ("3.13 win-arm64 ARM64", "64-bit"),
        ("3.13 win32 AMD64", "64-bit"),
        ("3.13 win-amd64 ARM64", None),
        ("3.11 macosx-10.9-universal2 arm64 14.0", None),
        ("3.12 linux-aarch64 aarch64", None),
    ],
)
def test_a_python_for_which_there_is_no_torch_is_refused_with_the_reason(python, told):
    objection = make.objection(*python.split())
    assert told in objection if told else objection is None


@pytest.fixture
def project(server, tmp_path, monkeypatch):
    """A project that needs only torch, and a mirror with the real uv and a torch like PyPI's."""
    mirror, root = server.folder / "mirror", tmp_path / "project"
    files = {f"uv/{file.name}": file for file in Path(uv.__file__).parent.glob("*.py")}
    wheel(mirror, "uv", "1", files=files | {"uv-1.data/scripts/uv": uv.find_uv_bin()})
    wheel(mirror, "torch", "2", needs=["cuda"])
    wheel(mirror, "cuda", "13")
    wheel(server.folder / "cpu", "torch", "2+cpu")
    (root / "sense_tagger").mkdir(parents=True)
    shutil.copy(installer.__file__, root / "sense_tagger")
    built = wheel(tmp_path, "project", "1", needs=["torch"])
    texts = {
        "setup.cfg": "",
        "constraints.txt": "torch==2\n",
        "pyproject.toml": '[build-system]\nrequires=[]\nbuild-backend="b"\nbackend-path=["."]',
        "b.py": "import shutil\ndef build_editable(to, *_):\n"
        f"    shutil.copy({str(built)!r}, to)\n    return {built.name!r}",
    }
    for name, text in texts.items():
        (root / name).write_text(text)
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/mirror")
    monkeypatch.setattr(make, "ROOT", root)
    monkeypatch.setattr(make, "CPU_INDEX", f"{server.url}/cpu")
    return root


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds of torch on offer")
def test_the_set_up_mends_its_environment_and_takes_the_lightest_torch_that_serves(
    project, server, tmp_path, monkeypatch
):
    def program(path, script):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def set_up_without_torch():
        for path in [*venv.rglob("torch-*"), *venv.rglob("cuda-*")]:
            shutil.rmtree(path)
        (venv / "installed.json").unlink(missing_ok=True)
        server.asked.clear()
        make.set_up(venv, developing=False)
        return {name for name in installed(venv) if name.startswith(("torch", "cuda"))}

    venv = project / ".venv"
    program(venv / "bin" / "python", "echo 3.9 macosx-10.9-universal2 arm64 15.1")
    program(driver := tmp_path / "bin" / "nvidia-smi", "exit 9")
    monkeypatch.setenv("PATH", str(driver.parent), prepend=os.pathsep)
    assert set_up_without_torch() == {"torch-2+cpu"}

    server.asked.clear()
    make.set_up(venv, developing=False)
    assert not server.asked

    # A port that is ours, and on which nothing listens.
    with socket.socket() as silent, monkeypatch.context() as patch:
        silent.bind(("127.0.0.1", 0))
        patch.setattr(make, "CPU_INDEX", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert set_up_without_torch() == {"torch-2", "cuda-13"}

    program(driver, "echo GPU 0: NVIDIA")
    assert set_up_without_torch() == {"torch-2", "cuda-13"}
    assert not any(path.startswith("/cpu") for path in server.asked)
