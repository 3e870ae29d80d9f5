import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks._data import MissingDataError


def main() -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Print the benchmarks' tables. Fails if a target is missed or data are absent.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark named {unknown[0]}; choose from {', '.join(known)}")

    failed = []
    for name in names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        try:
            # After the import, so that the limit covers the libraries that it loaded.
            with threadpool_limits(1):
                if not benchmark.run():
                    failed.append(name)
        except MissingDataError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed.append(name)
    if failed:
        print(f"Not met: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
