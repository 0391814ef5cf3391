import pytest

from webwell import settings
from webwell.paths import Paths

CONFIG = '[network]\nallow_private = ["nas.lan"]\n[search]\nsafe_search = " Strict"\n'


def load(folder, data):
    (folder / "config.toml").write_bytes(data.encode() if isinstance(data, str) else data)
    return settings.load(Paths(folder))


def test_no_file_is_needed(tmp_path):
    found = settings.load(Paths(tmp_path))
    assert (found.limits.host_rate, found.cache.path) == (4.0, str(tmp_path / "cache.db"))


@pytest.mark.parametrize("text", [CONFIG, "\ufeff" + CONFIG, CONFIG.replace("\n", "\r\n")])
def test_files_as_people_save_them(tmp_path, text):
    found = load(tmp_path, text)
    assert (found.network.allow_private, found.search.safe_search) == (("nas.lan",), "strict")


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ("[netwrok]", "netwrok"),
        ("[cache]\nmax_sise = 1", "max_sise"),
        ("[limits]\nhost_rate = 0", "limits.host_rate"),
        ("[limits]\nhost_rate = nan", "limits.host_rate"),
        ("[bridge]\nport = 70000", "bridge.port"),
        ('[network]\nallow_private = ["10.0.0.0/99"]', "allow_private"),
        ('[network]\nallow_private = ["10.0.0.256"]', "allow_private"),
        ('[network]\nallow_private = ["localhost:3000"]', "allow_private"),
        ('[network]\nproxy = "ftp://a"', "proxy"),
        ('[network]\nuser_agent = "a\\nb"', "user_agent"),
        ('[search]\nengines = ["auto"]', "auto"),
        ('[search]\nengines = ["searxng"]', "searxng_url"),
        ('[search]\nsafe_search = "on"', "safe_search"),
        ("[search", "config.toml"),
        (CONFIG.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, data, named):
    with pytest.raises(settings.SettingsError, match=named):
        load(tmp_path, data)


def test_a_number_in_quotes(tmp_path):
    assert load(tmp_path, '[limits]\nhost_rate = "2.5"').limits.host_rate == 2.5


def test_the_environment_wins(tmp_path, monkeypatch):
    text = '[cache]\npath = "sub/a.db"\n[bridge]\nport = 1'
    assert load(tmp_path, text).cache.path == str(tmp_path / "sub/a.db")
    monkeypatch.setenv("WEBWELL_DB_PATH", "/data/b.db")
    monkeypatch.setenv("WEBBRAIN_BRIDGE_PORT", " 2 ")
    found = load(tmp_path, text)
    assert (found.cache.path, found.bridge.port) == ("/data/b.db", 2)


def test_the_socket_depends_on_home_alone(tmp_path, monkeypatch):
    monkeypatch.delenv("WEBWELL_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    stripped = Paths()
    for name in ("RUNTIME_DIR", "STATE_HOME", "DATA_HOME", "CONFIG_HOME"):
        monkeypatch.setenv(f"XDG_{name}", str(tmp_path / name))
    assert Paths().socket == stripped.socket
    assert stripped.socket.is_relative_to(tmp_path)
