"""What can be shown of the installer without root. tests/system runs it for real."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from towerkeeper.config import Config, TableSection, Web, load_config

CHECKOUT = Path(__file__).resolve().parents[2]
INSTALLER = CHECKOUT / "systemd" / "install.sh"
FAST_I2C = b"dtparam=i2c_arm=on\ndtparam=i2c_arm_baudrate=400000\n"


@pytest.fixture
def dry_run(tmp_path):
    """Runs it with only harmless programs in reach: a step that slipped past the dry run would fail."""
    harmless = tmp_path / "bin"
    harmless.mkdir()
    for name in ("awk", "cat", "cut", "dirname", "getconf", "head", "readlink", "realpath", "tail", "tr"):
        (harmless / name).symlink_to(shutil.which(name))

    def run(*arguments):
        command = [INSTALLER, "--dry-run", *arguments]
        return subprocess.run(
            command, env={"PATH": str(harmless)}, cwd=tmp_path, capture_output=True, text=True, check=False
        )

    return run


def call(script, *arguments, **options):
    """Runs a line of bash that has the installer's functions."""
    command = ["bash", "-c", f'source "$1"; shift; {script}', "bash", INSTALLER, *arguments]
    return subprocess.run(command, capture_output=True, check=True, **options).stdout


def with_fast_i2c(boot_config):
    return call("with_fast_i2c", input=boot_config)


def test_the_scripts_pass_shellcheck(program):
    scripts = [path for top in ("card", "systemd", "tests/system") for path in (CHECKOUT / top).rglob("*.sh")]

    ran = subprocess.run([program("shellcheck"), *scripts], capture_output=True, text=True, check=False)

    assert (ran.returncode, ran.stdout) == (0, "")


@pytest.mark.parametrize(
    ("host", "has_played", "table"),
    [
        ("pub-3", False, TableSection(name="pub-3")),
        ('Odd_"Name.example.org', False, TableSection(name="odd--name")),
        ("pub-3", True, TableSection()),
    ],
)
def test_the_first_config_opens_the_page_and_names_only_a_new_table(tmp_path, host, has_played, table):
    journal, config = tmp_path / "journal.sqlite3", tmp_path / "config.toml"
    if has_played:
        journal.touch()

    config.write_bytes(
        call('HOSTNAME=$1; first_config "$2" "$3"', host, INSTALLER.with_name("config.toml"), tmp_path)
    )

    assert load_config(config) == Config(table=table, web=Web(host="0.0.0.0"))


def test_piper_gets_an_environment_of_its_own_and_a_voice_from_its_hub_or_a_file(dry_run, tmp_path):
    for name in ("own.onnx", "own.onnx.json"):
        (tmp_path / name).touch()

    hub, file, neither = dry_run("--piper"), dry_run("--piper=own.onnx"), dry_run("--piper=../typo")

    assert "venv /opt/towerkeeper/piper" in hub.stdout
    assert re.search(r"download_voices .* en_US-ljspeech-medium", hub.stdout)
    assert (f"{tmp_path}/own.onnx.json" in file.stdout, "download_voices" in file.stdout) == (True, False)
    assert (neither.returncode, "../typo is no voice" in neither.stderr) == (2, True)


def test_the_released_installer_can_still_check_this_version():
    """It runs these lines in the new version's environment before it switches."""
    check = "import towerkeeper.cli.run\nfrom towerkeeper.config import load_config\n"
    check += "from towerkeeper.errors import UserError"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_it_builds_from_its_checkout_before_it_touches_the_service(dry_run):
    ran = dry_run("--hotspot")

    assert (ran.returncode, ran.stderr) == (0, "")
    steps = (
        f"{CHECKOUT}[pi,mqtt,plot]",
        "/opt/towerkeeper/current",
        "restart towerkeeper",
        "towerkeeper link",
    )
    places = [ran.stdout.index(step) for step in steps]
    assert places == sorted(places)


def test_it_installs_from_a_wheel(dry_run, tmp_path):
    (tmp_path / "my copy.whl").touch()

    assert f"{tmp_path}/my copy.whl[pi,mqtt,plot]" in dry_run("--from", "my copy.whl").stdout


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("git+https://example.org/tk@v1", "git+https://example.org/tk@v1"),
        ("git+file:///srv/tk@v1", "git+file://localhost/srv/tk@v1"),
    ],
)
def test_pip_is_asked_for_a_git_url_that_has_a_host(dry_run, given, asked):
    assert f"towerkeeper[pi,mqtt,plot] @ {asked}\n" in dry_run(f"--from={given}").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "towerkeeper"], "towerkeeper is no Towerkeeper checkout, wheel or git URL"),
        (["--from", "gone.whl"], "gone.whl is no Towerkeeper checkout"),
        (["--from", "."], ". is no Towerkeeper checkout"),
        (["--from"], "--from needs"),
        (["--keys", "."], "--keys needs a folder"),
        (["--purge"], "--purge goes with --uninstall"),
        (["--uninstall", "--hotspot"], "--uninstall goes only with"),
        (["--add-plugin", "coin-stack"], "coin-stack is no plug-in's folder"),
        (["--add-plugin=--index-url=x==1"], "--index-url=x==1 is no plug-in's folder"),
        (["--add-plugin="], "--add-plugin needs"),
        (["--remove-plugin", "--purge"], "--remove-plugin needs"),
        (["--remove-plugin", "ace", "--hotspot"], "Install first"),
        (["--remove-plugin", "ace", "--uninstall"], "--uninstall goes only with"),
        (["--hotpsot"], "Unknown option --hotpsot"),
    ],
)
def test_a_mistake_gets_one_message_and_no_step(dry_run, arguments, message):
    ran = dry_run(*arguments)

    assert ran.returncode == 2
    assert ran.stderr.startswith(message)
    assert ran.stderr.count("\n") == 1
    assert "    " not in ran.stdout


def test_plug_ins_are_changed_in_order_and_nothing_is_rebuilt(dry_run, tmp_path):
    (tmp_path / "my game").mkdir()
    (tmp_path / "my game" / "pyproject.toml").touch()

    said = dry_run("--remove-plugin", "old", "--add-plugin=my game", "--add-plugin", "ace==1.0").stdout

    steps = re.findall(r"plugins.py /etc/towerkeeper (.*)", said)
    assert steps == ["remove old", f"add {tmp_path}/my game", "add ace==1.0"]
    assert "venv" not in said


def test_an_uninstall_removes_every_setting_that_an_install_put_outside_our_folders(dry_run):
    def settings(*arguments):
        return set(re.findall(r"/etc/(?!towerkeeper)\S+\.(?:conf|rules)", dry_run(*arguments).stdout))

    assert len(settings()) == 3
    assert settings() == settings("--uninstall")


def test_only_a_purge_deletes_the_games(dry_run):
    def deleted(*arguments):
        lines = [line.split() for line in dry_run(*arguments).stdout.splitlines()]
        return {path for words in lines if words[0] == "rm" for path in words}

    kept = {"/var/lib/towerkeeper", "/etc/towerkeeper"}
    assert "/opt/towerkeeper" in deleted("--uninstall")
    assert not kept & deleted("--uninstall")
    assert kept <= deleted("--uninstall", "--purge")


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b"#dtparam=i2c_arm=on\ndtparam=audio=on\n",
        b"dtparam=i2c_arm=on\n",
        b"dtparam=i2c_arm=on,i2c_arm_baudrate=100000\n",
        b"no_last_newline=1",
        b"# caf\xe9, saved on Windows\r\ndtparam=audio=on\r\n",
        b"[pi4]\n" + FAST_I2C,
        FAST_I2C + b"dtparam=i2c_arm=off\n",
        FAST_I2C + b"[pi5]\ndtparam=i2c1_baudrate=50000\n[all]\n",
    ],
)
def test_i2c_is_turned_on_once_and_for_every_model(before):
    after = with_fast_i2c(before)

    assert after.startswith(before)
    assert after.endswith(b"\n[all]\n# For Towerkeeper\n" + FAST_I2C)
    assert with_fast_i2c(after) == after


@pytest.mark.parametrize(
    "before",
    [
        FAST_I2C,
        FAST_I2C.replace(b"\n", b" \r\n"),
        b"[cm4]\notg_mode=1\n[all]\ndtparam=audio=on,i2c,i2c_baudrate=400000\n",
        FAST_I2C + b"[pi5]\ndtparam=i2c_arm=on\n",
    ],
)
def test_i2c_that_is_already_fast_is_left_alone(before):
    assert with_fast_i2c(before) == before
