"""What the checklist stands on: the service's own checks, the fitted parts, and the self-test."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from towerkeeper.config import Config
from towerkeeper.web.key import Role, ensure_key
from towerkeeper_hw.config import Display, Imu, Pins, ScaleSection
from towerkeeper_hw.outputs import Outputs

NO_LIGHTS = {"pins": {"pips": [], "die_rgb": [], "buzzer": False}, "display": {"fitted": False}}


def checks(served):
    return {check["check"]: check["ok"] for check in served.get("/api/checklist").json["checks"]}


def doctor(towerkeeper, port, *more):
    ran = towerkeeper("doctor", "--mock", "--fault", "gpio-busy", "--port", port, "--json", *more)
    return {check["check"]: check for check in map(json.loads, ran.out.splitlines())}


@pytest.mark.parametrize(("fault", "failure"), [("scale-overload", "scale"), ("i2c-shorted", "i2c-lines")])
def test_doctor_gives_the_checks_of_the_service_that_holds_the_pins(serving, towerkeeper, fault, failure):
    served = serving(keyed=True)
    served.harness.simulation.chips.inject(fault)
    served.wait(3)

    found = doctor(towerkeeper, served.port, "--state", served.folder)

    assert "The service holds the hardware" in found["service"]["detail"]
    assert [name for name, check in found.items() if not check["ok"]] == [failure]
    assert (
        "sudo"
        in doctor(towerkeeper, served.port, "--state", served.folder / "other")["gpio-holder"]["remedy"]
    )
    guest = f"Bearer {ensure_key(served.folder, Role.GUEST)}"
    assert {
        served.get(f"/api/{path}", Authorization=guest).status for path in ("checklist", "self-test")
    } == {403}


@pytest.mark.parametrize("body", [b"<html>", b"[]"])
def test_another_program_on_the_port_is_not_taken_for_the_service(towerkeeper, body):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        assert list(doctor(towerkeeper, server.server_port))[1:3] == ["pins", "gpio-holder"]


def test_a_part_is_left_out_at_once_in_mid_game_and_after_a_restart(served, towerkeeper):
    served.harness.simulation.chips.inject("display-missing")
    served.until(lambda: not checks(served)["display"] and "scale-noise" in checks(served))
    assert not served.get("/api/checklist").json["played"]
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll")
    served.sensed("place")

    assert served.post("/api/settings", NO_LIGHTS).status == 200
    served.until(lambda: all(checks(served).values()))
    served.wait(2)
    served.move("roll", face="blue")
    served.until(lambda: served.harness.lights == Outputs(rings=("blue",)))
    served.sensed("place")
    assert (served.state["on_tower"], served.get("/api/checklist").json["played"]) == (2, True)

    served.shut()
    served.reboot()
    served.open().until(lambda: checks(served)["imu"])
    assert "display" not in checks(served)
    assert "buzzer" not in towerkeeper("doctor", "--mock", "--state", served.folder).out
    served.post("/api/settings", {"display": None})
    served.until(lambda: checks(served).get("display") is False)


def test_the_page_cannot_claim_a_pin_or_a_bus_that_the_config_file_leaves_free(serving):
    bare = {"imu": Imu(fitted=False), "scale": ScaleSection(fitted=False), "display": Display(fitted=False)}
    served = serving(Config(**bare))

    assert "config file" in served.post("/api/settings", {"pins": {"buzzer": 23}}).json["error"]
    assert "I2C" in served.post("/api/settings", {"imu": {"fitted": True}}).json["error"]
    assert checks(served) == {"disk": True}


def test_the_self_test_shows_each_light_hears_each_button_and_plays_no_move(serving):
    served = serving(Config(pins=Pins(pips=(), die_rgb=()), display=Display(fitted=False)))
    served.start("tipsy-tower", "Red", "Blue")
    served.post("/api/self-test/start")

    for step, ring in enumerate(("blue", "green", "purple", "yellow")):
        served.until(lambda ring=ring: served.harness.lights == Outputs(rings=(ring,)))
        served.post("/api/self-test/answer", {"step": step, "seen": ring != "green"})
    served.until(lambda: served.harness.lights.buzzer)
    served.speed = 2  # A press is awaited for 15 s of the table's time.
    served.post("/api/self-test/skip", {"step": 4})
    assert served.post("/api/self-test/answer", {"step": 5, "seen": True}).status == 409
    for step in (5, 6):
        served.until(lambda step=step: served.get("/api/self-test").json["run"]["number"] == step)
        served.act("press", button="roll")
    served.until(lambda: not served.harness.view.calibrating)

    found = served.get("/api/checklist").json["self_test"]
    failed = {check["check"]: check["detail"] + check["remedy"] for check in found if not check["ok"]}
    assert (len(found), list(failed)) == (6, ["ring-green", "button-undo"])
    assert ("GPIO 16" in failed["ring-green"], "came from roll" in failed["button-undo"]) == (True, True)
    assert (served.state["moves"], served.state["paused"]) == (1, True)
    served.post("/api/resume")
    served.move("roll", face="yellow")
    served.until(lambda: served.harness.lights.rings == ("yellow",))
