"""Times the language server's answer to an edit, from the outside, as an editor waits for it."""

import asyncio
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import psutil
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from benchmarks.programs import NotMeasured
from benchmarks.timing import Job, Result, Run, environment

EDITS = 60
_BETWEEN_KEYS, _PATIENCE = 0.1, 60  # seconds


def measure_edits(job: Job, edited: Sequence[str], home: Path) -> Result:
    """The edits go round these files. Each is new text with a fault, and counts only if the answer names that."""
    try:
        runs = asyncio.run(_session(job, edited, home))
    except NotMeasured as reason:
        return Result(job, [], str(reason))
    return Result(job, runs, f"each new fault among {len(job.paths):,} files")


def _with_fault(text: str, number: int) -> tuple[str, str]:
    """The text with a wrong key or a dead link, and a word that the finding must quote."""
    word = f"absent{number}"
    if text.startswith("---\nname:"):
        return f"{text}\n[More]({word}.md)\n", word
    if text.startswith("aliases:"):
        return f"{text}    {word}: opus\n", word
    return (text.replace("---\n", f"---\n{word}: 1\n", 1) if text.startswith("---") else f"{text}{word}: 1\n"), word


async def _session(job: Job, edited: Sequence[str], home: Path) -> list[Run]:
    client = LanguageClient("benchmark", "1")
    answers: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: answers.put_nowait(params))
    client.feature(lsp.WINDOW_LOG_MESSAGE)(lambda params: None)

    async def answer(uri: str, version: int) -> lsp.PublishDiagnosticsParams:
        try:
            async with asyncio.timeout(_PATIENCE):
                while ((found := await answers.get()).uri, found.version) != (uri, version):
                    pass
        except TimeoutError:
            raise NotMeasured(f"it did not answer in {_PATIENCE} seconds") from None
        return found

    def change(uri: str, version: int, text: str) -> None:
        whole = [lsp.TextDocumentContentChangeWholeDocument(text)]
        document = lsp.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, whole))

    await client.start_io(str(job.program.executable), job.program.arguments, env=environment(home))
    [server] = (each for each in psutil.Process().children() if job.program.arguments in each.cmdline())
    try:
        await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=job.folder.as_uri()))
        client.initialized(lsp.InitializedParams())
        texts = {(job.folder / path).as_uri(): (job.folder / path).read_text(encoding="utf-8") for path in edited}
        for uri, text in texts.items():
            client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "yaml", 0, text)))
            await answer(uri, 0)
        runs = []
        for number, uri in enumerate(islice(cycle(texts), EDITS), 1):
            text, word = _with_fault(texts[uri], number)
            await asyncio.sleep(_BETWEEN_KEYS)
            cpu, started = sum(server.cpu_times()[:4]), time.perf_counter()
            change(uri, 2 * number, text)
            found = await answer(uri, 2 * number)
            runs.append(Run(time.perf_counter() - started, sum(server.cpu_times()[:4]) - cpu, server.memory_info().rss))
            if not any(word in each.message for each in found.diagnostics):
                raise NotMeasured("its answer did not name the fault")
            # A file that stayed broken would spare later edits some checks.
            change(uri, 2 * number + 1, texts[uri])
            await answer(uri, 2 * number + 1)
        return runs
    finally:
        server.terminate()
        await client.stop()
