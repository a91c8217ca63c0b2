"""Who gets an answer, which files are opened, and what is left after Ctrl-C."""

import http.client
import signal
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from pakli.studio.messages import Openable
from pakli.studio.tries import Tries
from pakli.studio.worker import forms, targets
from simulator.files.errors import PakliError
from tests.studio.support import CONFIG, Served, edit, lay_out, workspace
from tests.support import cli, wait_until, write

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    lay_out(folder := tmp_path_factory.mktemp("guards"))
    with Served(folder=folder) as served:
        yield served


def reply(server, path, **headers):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request("GET", path.replace("/SECRET/", address.path), headers=headers)
    return connection.getresponse()


def test_it_listens_on_this_machine_alone(server):
    listening = [own for own in psutil.Process(server.process.pid).net_connections() if own.status == "LISTEN"]
    assert [own.laddr.ip for own in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("path", "headers", "admitted"),
    [("games", {}, 200), ("_nicegui_ws/socket.io/?EIO=4&transport=websocket", UPGRADE, 101)],
)
def test_pages_and_sockets_need_the_secret_and_their_own_host_and_origin(server, path, headers, admitted):
    home = urlsplit(server.address)
    assert len(home.path) > 20
    assert reply(server, f"/SECRET/{path}", **headers, Origin=f"http://{home.netloc}").status == admitted
    for wrong in ("", home.path[:-2], f"{home.path[:-1]}x", "/%C3%A9"):
        assert reply(server, f"{wrong}/{path}", **headers).status == 403
    foreign = [
        {"Host": f"example.invalid:{home.port}"},
        {"Host": f"localhost.example.invalid:{home.port}", "Origin": f"http://localhost.example.invalid:{home.port}"},
        {"Origin": "http://example.invalid"},
        {"Origin": f"http://127.0.0.1:{home.port + 1}"},
        {"Origin": "null"},
    ]
    assert [reply(server, f"/SECRET/{path}", **headers, **own).status for own in foreign] == [403] * len(foreign)


def test_no_file_is_served_but_an_export_and_the_address_is_not_passed_on(server):
    for path in ("fete.py", "files/0/fete.py", "files/-1/fete.py", "files/0/..%2ffete.py"):
        assert reply(server, f"/SECRET/{path}").status == 404
    assert reply(server, "/SECRET/games").headers["Referrer-Policy"] == "no-referrer"


def test_only_a_config_from_the_command_line_reaches_outside_the_folder(monkeypatch):
    lay_out()
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    Path("link.py").symlink_to("../fete.py")
    write("reaching.toml", CONFIG.replace("fete.py", "../fete.py"))
    assert [own.name for own in targets.offered()["In this folder"]] == ["reaching.toml"]
    with pytest.raises(PakliError, match="outside"):
        workspace("reaching.toml")
    given = workspace("reaching.toml", is_given=True)
    write("../secret.csv", "name,copies,points\nHidden,20,1")
    edited = forms.edited(given, {}, {"sheet": "../secret.csv"})
    assert not edited.form and "outside" in edited.conflict and "Hidden" not in edited.conflict


def test_a_second_studio_does_not_share_the_tries_and_a_damaged_file_is_left_as_it_is():
    first = Tries(target := Openable("fete.toml"))
    with pytest.raises(PakliError, match="another studio"):
        Tries(target)
    first.close()
    write(first.file, '{"tries": [')
    for _ in range(2):
        with pytest.raises(PakliError, match=r"fete\.toml\.json cannot be read"):
            Tries(target)
    assert first.file.read_text() == '{"tries": ['


def test_a_wrong_name_is_refused_in_the_terminal():
    done = cli("studio", "dekka", "--no-browser")
    assert done.returncode and "deka" in done.stderr and "Traceback" not in done.stderr
    assert not done.stdout and not Path("tries").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_studio_even_while_a_script_hangs(how):
    lay_out()
    edit("fete.py", "class Prize", "open('hangs', 'w').close()\nwhile True: pass\nclass Prize")
    with Served("fete.py") as served:
        wait_until(Path("hangs").exists)
        children = psutil.Process(served.process.pid).children(recursive=True)
        served.stop(how)
    assert children
    wait_until(lambda: not any(own.is_running() and own.status() != psutil.STATUS_ZOMBIE for own in children))
