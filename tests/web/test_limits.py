"""Stated limits hold to the byte."""

import json

import aiohttp

from towerkeeper.web.limits import BODY_BYTES


def test_a_body_may_be_as_long_as_the_limit_and_one_more_byte_names_it(served):
    body = json.dumps({"do": "bump"}).encode()

    assert served.post("/api/mock", body.ljust(BODY_BYTES)).status == 200
    refusal = served.post("/api/mock", body.ljust(BODY_BYTES + 1))
    assert (refusal.status, str(BODY_BYTES) in refusal.json["error"]) == (413, True)


def test_a_socket_takes_a_kibibyte_and_no_more(served):
    async def close_code(size):
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{served.url}api/live", autoping=False) as socket,
        ):
            await socket.send_str("x" * size)
            await socket.ping()
            async for message in socket:
                if message.type == aiohttp.WSMsgType.PONG:
                    return None
            return socket.close_code

    assert [served.run(close_code(size)) for size in (1024, 1025)] == [None, 1009]
