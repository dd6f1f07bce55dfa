"""YAML with every scalar kept as text, so that the schema alone decides what `1e-3`, `010` or `no` means."""

import itertools
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from perceptron_sweep.errors import SweepError

_MERGE = "tag:yaml.org,2002:merge"


def _refuse(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[Any] = {"<": [(_MERGE, re.compile("<<$"))]}  # type: ignore[misc]

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self.buffer = self.buffer.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page

    def compose_document(self) -> Any:
        """Top-level entries that only hold anchors, for experiments to share, are dropped."""
        anchors = self.anchors
        root = super().compose_document()
        if isinstance(root, yaml.MappingNode):
            marks = [node.start_mark.index for node in anchors.values()]
            root.value = [
                (key, value)
                for key, value in root.value
                if key.value == "experiments"
                or not any(key.start_mark.index < mark < value.end_mark.index for mark in marks)
            ]
        return root

    def compose_mapping_node(self, anchor: Any) -> Any:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, value in node.value:
            name = str(key.value)
            if name in lines and key.tag != _MERGE:
                raise _refuse(key, f"the key {name!r} is given twice (first on line {lines[name]}); keep one")
            if node.flow_style and name.isdigit() and value.value == "":
                raise _refuse(key, f"',{name}' is ambiguous: write decimals with a point, and lists in [ ]")
            lines[name] = key.start_mark.line + 1
        return node

    def compose_sequence_node(self, anchor: Any) -> Any:
        """Refuse commas that may be decimal commas: `[0,001]` and `[0,5, 1,5]`."""
        node = super().compose_sequence_node(anchor)
        pairs = [
            (a, b, b.start_mark.index - a.end_mark.index == 1) for a, b in itertools.pairwise(node.value)
        ]
        tight = [(a, b) for a, b, touch in pairs if touch and f"{a.value}{b.value}".isdigit()]
        mixed = any(not touch and a.end_mark.line == b.start_mark.line for a, b, touch in pairs)
        for a, b in tight:
            if mixed or re.match(r"0\d", b.value):
                raise _refuse(
                    a,
                    f"'{a.value},{b.value}' is ambiguous: write one number with a decimal point and no "
                    "comma, or two numbers with a space after the comma",
                )
        return node


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise SweepError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = f" ({error.context})" if error.context else ""
        if r"'\t'" in str(error.problem):
            context = ": YAML allows no tabs here, so use spaces"
        raise SweepError(f"{path}, line {line}: {error.problem}{context}") from None
    except yaml.reader.ReaderError as error:
        raise SweepError(f"{path} is not UTF-8 text ({error.reason}); save it as UTF-8") from None
