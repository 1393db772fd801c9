"""Runs a suite of tests of real programs, cut off from every network: `offline.py SUITE [PYTEST ARGUMENTS]`.

Pinned copies are installed into `build/SUITE`. A copy that is already on the machine is never used.
"""

import ctypes
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

PINNED = {
    "judges": ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "opencode-ai@1.19.5"),
    "teamai": ("teamai-cli@0.25.0", "teamai-0.24.0@npm:teamai-cli@0.24.0", "husky@9.1.7", "lefthook@2.3.3"),
}
_SHELL = ("git", "node", "sh", "bash")
HELPERS = {"judges": _SHELL, "teamai": (*_SHELL, "basename", "cat", "dirname", "env", "sed", "tr", "uname")}
HERE = Path(__file__).resolve().parent

CLONE_NEWNET, CLONE_NEWUSER = 0x40000000, 0x10000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter_namespace():
    """Raises OSError. A user who is not root gets the right to do it from a user namespace."""
    import fcntl

    unshare = ctypes.CDLL(None, use_errno=True).unshare
    user, group = os.getuid(), os.getgid()
    if unshare(CLONE_NEWNET):
        if unshare(CLONE_NEWUSER | CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def why_no_namespace():
    """Tried in a child, since the install that follows needs the network."""
    if sys.platform != "linux":
        return "network namespaces exist only on Linux"
    code = "import offline\ntry: offline.enter_namespace()\nexcept OSError as error: print(error.strerror)"
    said = subprocess.run([sys.executable, "-Bc", code], cwd=HERE, stdout=subprocess.PIPE, text=True, check=True).stdout
    return f"no network namespace can be made here ({said.strip().lower()})" if said else None


def install(folder, packages):
    stamp = folder / "installed"
    if stamp.exists() and stamp.read_text().split() == list(packages):
        return
    flags = ("--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
    if subprocess.run(["npm", "install", "--prefix", folder, *flags, *packages]).returncode:
        sys.exit(f"npm could not install {', '.join(packages)}.")
    stamp.write_text("\n".join(packages))


def node_modules():
    """The pinned copies, for a test that can reach nothing. Some kernels put idle tunnels into every namespace."""
    import psutil
    import pytest

    states = psutil.net_if_stats()
    if "NPM_FOLDER" not in os.environ or any(name != "lo" and states[name].isup for _, name in socket.if_nameindex()):
        pytest.exit("These tests run only through `make test-judges` or `make test-teamai`.", 2)
    return Path(os.environ["NPM_FOLDER"], "node_modules")


def main(suite, *arguments):
    if reason := why_no_namespace():
        print(f"test-{suite}: SKIPPED, and nothing was tested: {reason}.")
        return 0
    if missing := [name for name in (*HELPERS[suite], "npm") if not shutil.which(name)]:
        sys.exit(f"test-{suite}: install {', '.join(missing)} first.")
    folder = HERE.parent / "build" / suite
    install(folder, PINNED[suite])
    enter_namespace()
    with tempfile.TemporaryDirectory(prefix=f"test-{suite}-") as scratch:
        for name in ("bin", "home", "tmp"):
            os.mkdir(f"{scratch}/{name}")
        for name in HELPERS[suite]:
            os.symlink(shutil.which(name), f"{scratch}/bin/{name}")
        places = {"PATH": f"{scratch}/bin", "HOME": f"{scratch}/home", "TMPDIR": f"{scratch}/tmp"}
        environment = places | {"LANG": "C.UTF-8", "NPM_FOLDER": str(folder)}
        environment |= {"SEEDS": os.environ["SEEDS"]} if "SEEDS" in os.environ else {}
        options = ["-n", "auto", "-o", "python_files=real_*.py", HERE / suite, *arguments]
        return subprocess.run([sys.executable, "-m", "pytest", *options], env=environment, cwd=HERE.parent).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
