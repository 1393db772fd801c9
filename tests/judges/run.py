"""Runs the tests of the real CLIs, cut off from every network: `run.py FOLDER [PYTEST ARGUMENTS]`.

Pinned copies are installed into FOLDER. A copy that is already on the machine is never used.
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

PINNED = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "opencode-ai@1.19.5")
HELPERS = ("git", "node", "sh", "bash")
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
    code = "import run\ntry: run.enter_namespace()\nexcept OSError as error: print(error.strerror)"
    said = subprocess.run([sys.executable, "-Bc", code], cwd=HERE, stdout=subprocess.PIPE, text=True, check=True).stdout
    return f"no network namespace can be made here ({said.strip().lower()})" if said else None


def install(folder):
    stamp = folder / "installed"
    if stamp.exists() and stamp.read_text().split() == list(PINNED):
        return
    flags = ("--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
    if subprocess.run(["npm", "install", "--prefix", folder, *flags, *PINNED]).returncode:
        sys.exit("test-judges: npm could not install the pinned CLIs.")
    stamp.write_text("\n".join(PINNED))


def main(folder, *arguments):
    if reason := why_no_namespace():
        print(f"test-judges: SKIPPED, and nothing was tested: {reason}.")
        return 0
    if missing := [name for name in (*HELPERS, "npm") if not shutil.which(name)]:
        sys.exit(f"test-judges: install {', '.join(missing)} first.")
    folder = Path(folder).resolve()
    install(folder)
    enter_namespace()
    with tempfile.TemporaryDirectory(prefix="test-judges-") as scratch:
        for name in ("bin", "home", "tmp"):
            os.mkdir(f"{scratch}/{name}")
        for name in HELPERS:
            os.symlink(shutil.which(name), f"{scratch}/bin/{name}")
        places = {"PATH": f"{scratch}/bin", "HOME": f"{scratch}/home", "TMPDIR": f"{scratch}/tmp"}
        environment = places | {"LANG": "C.UTF-8", "JUDGES_FOLDER": str(folder)}
        command = [sys.executable, "-m", "pytest", "-n", "auto", "-o", "python_files=real_*.py", HERE, *arguments]
        return subprocess.run(command, env=environment, cwd=HERE.parents[1]).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
