"""Fuzzes one parser, or each in turn: `python -m fuzz.run SECONDS [TARGET]`, with `tests` on the path."""

import subprocess
import sys

import atheris

with atheris.instrument_imports(include=["teamlint"]):
    from fuzz import targets
    from fuzz.seeds import SEEDS
    from kit import PROJECT


def fuzz(name, seconds):
    corpus = PROJECT / "build" / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    target = getattr(targets, name)
    options = [f"-max_total_time={seconds}", "-max_len=1000", "-timeout=10", f"-artifact_prefix={corpus}-"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *options, "-verbosity=0", "-print_funcs=0", "-print_final_stats=1"],
        atheris.instrument_func(lambda data: target(data.decode("utf-8", "replace"))),
    )
    atheris.Fuzz()


def fuzz_each(seconds):
    """libFuzzer ends its process, so each target needs one of its own."""
    failed = []
    for name in SEEDS:
        print(f"Fuzzing {name} for {seconds} s", flush=True)
        if subprocess.run([sys.executable, "-m", "fuzz.run", seconds, name]).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}. The inputs are in build/fuzz/.")


if __name__ == "__main__":
    if len(sys.argv) > 2:
        fuzz(sys.argv[2], sys.argv[1])
    else:
        fuzz_each(sys.argv[1])
