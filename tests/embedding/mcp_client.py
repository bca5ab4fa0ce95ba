"""Drives `triplecheck mcp` with the official Python client.

usage: python tests/embedding/mcp_client.py PATH_TO_TRIPLECHECK
"""

import asyncio
import sys
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import CallToolResult, TextContent

SPEAKERS = """use ordering
([Ines, Omar, Pia], is_a, speaker)
(each speaker, position, one of 1..3)
(position, is, distinct)
s1: (Omar, before, Ines)
s2: (Ines, before, Pia)
"""
# No such cubes exist, and Z3 cannot show that within the time limit.
STUCK = """([A, B, C], is_a, cube)
(each cube, side, one of 2..90000)
A.side * A.side * A.side + B.side * B.side * B.side = C.side * C.side * C.side
"""


def text(result: CallToolResult) -> str:
    return "".join(block.text for block in result.content if isinstance(block, TextContent))


async def exercise(client: ClientSession) -> None:
    async def call(tool: str, **arguments: str) -> Any:
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result
        return result.structured_content or text(result)

    greeting = await client.initialize()
    assert greeting.server_info.name == "triplecheck" and greeting.instructions
    tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools} == {"guide", "packs", "check", "explain", "diff", "verify"}
    assert all(tool.description for tool in tools)

    assert "ask" in await call("guide")
    assert "ordering" in [pack["name"] for pack in (await call("packs"))["packs"]]
    assert "before" in await call("guide", pack="ordering")
    assert (await client.call_tool("guide", {"pack": "absent"})).is_error

    proved = await call("check", graph=SPEAKERS + "ask (?, position, 3)")
    assert (proved["status"], proved["answer"]) == ("proved", "Pia"), proved
    conflict = await call("check", graph=SPEAKERS + "s3: (Pia, before, Omar)")
    assert conflict["status"] == "conflict" and 7 in conflict["diagnostics"][0]["lines"], conflict
    problem = "Omar speaks before Ines. Ines speaks before Quentin. Who is last?"
    unfaithful = await call("check", graph=SPEAKERS + "ask (?, position, 3)", problem=problem)
    assert "name-not-in-text" in [finding["code"] for finding in unfaithful["diagnostics"]], unfaithful

    assert (await call("explain", graph=SPEAKERS, triple="(Omar, before, Pia)"))["result"] == "holds"
    assert (await call("explain", graph=SPEAKERS, triple="(Pia, before, Omar)"))["result"] == "fails"
    reworded = SPEAKERS.replace("(Omar, before, Ines)", "(Ines, after, Omar)")
    assert (await call("diff", first=SPEAKERS, second=reworded))["result"] == "equivalent"
    assert (await call("diff", first=SPEAKERS, second=reworded.replace("after", "before")))["result"] == "different"

    case = {"pack": "ordering", "question": "Omar speaks before Ines.", "answer": "Ines speaks before Omar."}
    assert "a1: Ines speaks before Omar." in await call("verify", **case)
    verified = await call("verify", **case, graph="s1: (Omar, before, Ines)\na1: (Ines, before, Omar)")
    assert (verified["status"], verified["claims"][0]["outcome"]) == ("rejected", "contradicted"), verified

    stuck = asyncio.create_task(call("check", graph=STUCK))
    await asyncio.sleep(0.2)
    assert (await call("check", graph=SPEAKERS))["status"] == "consistent"
    assert not stuck.done(), "a quick check had to wait for a stuck one"
    assert (await stuck)["status"] == "unknown"


async def main(program: str) -> None:
    server = StdioServerParameters(command=program, args=["mcp", "--time-limit", "3"])
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as client:
        await exercise(client)
    print("MCP: every tool answered as expected")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
