# The hooks run the tools in .venv, so they need no network and have the versions of requirements-dev.txt.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi, jupyter]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, pyi, jupyter]
      - id: lint
        name: types and import rules
        entry: .ci/lint
        language: system
        files: ^(balance|kernels|reports|scenarios)/.*\.pyi?$|^pyproject\.toml$
        pass_filenames: false
