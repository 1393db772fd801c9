"""The program that runs a team's own schemas. It answers each line of JSON with one, and imports nothing of teamlint.

Its argument is the folder that holds jsonschema-rs.
"""

import faulthandler
import json
import sys
from itertools import islice
from typing import Any, NoReturn

_MOST_BYTES = 2 << 30
_MOST_ERRORS = 1000  # of one value


def _refuse(uri: str) -> NoReturn:
    raise LookupError("a schema can refer only to itself")


def _described(error: Any, depth: int = 0) -> dict[str, Any]:
    """What the schema wanted, and where. The library's own message quotes the value, which may be a secret."""
    details = error.kind.as_dict()
    if "context" in details:
        branches = details["context"] if depth < 2 else []
        details = {"branches": [_described(errors[0], depth + 1) for errors in branches if errors]}
    elif error.kind.name == "propertyNames":
        details = {"unexpected": [details["error"].instance]}
    elif error.kind.name == "unevaluatedItems":
        details = {}
    return {"keyword": error.kind.name, "path": error.instance_path, "details": details}


def _answer(schema: Any, values: list[Any]) -> dict[str, Any]:
    import jsonschema_rs

    try:
        validator = jsonschema_rs.Draft202012Validator(
            schema,
            retriever=_refuse,
            pattern_options=jsonschema_rs.RegexOptions(),
            validate_formats=True,
            ignore_unknown_formats=False,
        )
    except jsonschema_rs.ValidationError as error:
        return {"invalid": _described(error)}
    return {"errors": [list(map(_described, islice(validator.iter_errors(each), _MOST_ERRORS))) for each in values]}


def main() -> None:
    sys.path.append(sys.argv[1])
    if sys.platform == "linux":
        import resource

        most, _ = resource.getrlimit(resource.RLIMIT_DATA)
        most = _MOST_BYTES if most == resource.RLIM_INFINITY else min(most, _MOST_BYTES)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin:
        seconds, schema, values = json.loads(line)
        # Its watchdog ends the process even while native code holds the interpreter.
        faulthandler.dump_traceback_later(seconds, exit=True)
        print(json.dumps(_answer(schema, values), default=str), flush=True)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
