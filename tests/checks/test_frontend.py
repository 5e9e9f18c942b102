"""Lint, formatting, types and unit tests of the browser side."""

from tests.checks.running import FRONTEND, node, python


def test_biome_finds_nothing():
    node("@biomejs/biome/bin/biome", "ci", "--error-on-warnings", "--colors=off")


def test_types_fit_the_servers_schema(tmp_path):
    schema = tmp_path / "openapi.json"
    options = ["--format", "openapi-json", "--file", schema]
    python("manage.py", "spectacular", *options, ACTIVEFUSION_HOME=str(tmp_path))
    options = ["--default-non-nullable=false", "--output", FRONTEND / "src/api/schema.d.ts"]
    node("openapi-typescript/bin/cli.js", schema, *options)
    node("typescript/bin/tsc")


def test_unit_tests_pass():
    node("vitest/vitest.mjs", "run")


def test_folders_import_downward_only():
    node("dependency-cruiser/bin/dependency-cruiser.mjs", "src")
