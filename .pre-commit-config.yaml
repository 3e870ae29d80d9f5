# The quick part of .ci/run. The tools come from .venv, so requirements-dev.txt alone pins them.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
        require_serial: true
      - id: layers
        name: layers
        entry: .venv/bin/lint-imports --no-logo
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
      - id: conflict-markers
        name: no conflict markers
        entry: "^(<{7}|>{7}) "
        language: pygrep
        types: [text]
