"""Runs as root in the guest. Each line on the virtual serial port is a script, an HTTP request or a file."""

import base64
import json
import subprocess
from http.client import HTTPConnection, HTTPException
from pathlib import Path


def shell(script):
    ran = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return ran.returncode, ran.stdout.decode(errors="replace")


def http(host, path, body, headers):
    connection = HTTPConnection(host, 8470, timeout=120)
    try:
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    except (OSError, HTTPException) as error:
        return 0, str(error)
    finally:
        connection.close()


def put(path, data):
    return Path(path).write_bytes(base64.b64decode(data))


with Path("/dev/virtio-ports/agent").open("r+b", buffering=0) as port:
    answer = [0, "booted"]
    while True:
        unsent = json.dumps(answer).encode() + b"\n"
        while unsent:
            unsent = unsent[port.write(unsent) :]
        if not (question := port.readline()):
            break
        name, *arguments = json.loads(question)
        answer = {"shell": shell, "http": http, "put": put}[name](*arguments)
