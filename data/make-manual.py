#!/usr/bin/env python3
"""Prints the manual page: a template, filled from the program's own --help."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def ask(program: str, *words: str) -> str:
    environment = {**os.environ, "LC_ALL": "C", "LANGUAGE": "en"}
    return subprocess.check_output([program, *words], env=environment, encoding="utf-8")


def escape(text: str) -> str:
    text = " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + re.sub(r"[^ -~]", lambda found: rf"\[u{ord(found[0]):04X}]", text)


def items(block: str) -> list[tuple[str, str]]:
    """The terms of a list, which are indented by two, each with its meaning."""
    return re.findall(r"^  (\S.*?)(?:  +|\n   +)(.*(?:\n   +.*)*)", block, re.MULTILINE)


def describe(program: str, command: str) -> Iterator[str]:
    example, usage, *paragraphs, options = ask(program, command, "--help").split("\n\n")
    yield ".SS " + escape(usage.removeprefix("Usage:"))
    for paragraph in paragraphs:
        yield ".PP\n" + escape(paragraph.rstrip(".") + ".")
    yield ".PP\n.RS\n.EX"
    yield from map(escape, example.splitlines()[1:])
    yield ".EE\n.RE"
    for term, meaning in items(options):
        if not term.endswith(("--help", "--quiet")):
            yield f".TP\n\\fB{escape(term)}\\fR\n{escape(meaning)}"


def main(program: str, template: str) -> None:
    commands = items(ask(program, "--help").split("Commands:")[1])
    sections = "\n".join(line for name, _ in commands for line in describe(program, name))
    page = Path(template).read_text(encoding="utf-8")
    page = page.replace("@VERSION@", ask(program, "--version").strip())
    sys.stdout.write(page.replace("@COMMANDS@", sections))


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), sys.argv[2])
