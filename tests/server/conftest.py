import os
import sys

import pytest
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

from kit import TEAM, write
from server.editor import Editor, make_client


@pytest.fixture
async def start(tmp_path):
    """Writes the files, and starts a server on them. `teamai.yaml` is supplied unless it is given."""
    clients = []

    async def start_editor(files=(), *, folders=("",), at=tmp_path, encoding=None, arguments=(), env=(), **initialize):
        write(at, {"teamai.yaml": TEAM, **dict(files)})
        command = [sys.executable, "-m", "teamlint", "server", *arguments]
        clients.append(await ClientServerConfig(command, make_client, {**os.environ, **dict(env)}).start())
        capabilities = initialize.pop("capabilities", None) or client_capabilities("visual-studio-code")
        if encoding:
            capabilities.general.position_encodings = [encoding]
        workspace = [lsp.WorkspaceFolder((at / folder).as_uri(), folder) for folder in folders]
        params = lsp.InitializeParams(capabilities, workspace_folders=workspace, **initialize)
        result = await clients[-1].initialize_session(params)
        return Editor(clients[-1], at, result.capabilities.position_encoding)

    yield start_editor
    for client in clients:
        await client.shutdown_session()
        await client.stop()
        assert client._server.returncode == 0
        assert [each.message for each in (*client.messages, *client.log_messages) if "Internal" in each.message] == []
