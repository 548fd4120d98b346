"""What the peers share: their titles, and plain reading and writing."""

import gzip
import json
import re

TOKEN = re.compile(r"\w+|[^\w\s]")


def peer(title):
    def decorate(function):
        function.title = title
        return function

    return decorate


def rows(path):
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def write(path, values):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def texts(path):
    return (row["text"] for row in rows(path))


def files(folder):
    return (gzip.decompress(p.read_bytes()).decode() if p.suffix == ".gz" else p.read_text() for p in folder.iterdir())


def examples(path):
    for pair in rows(path):
        yield TOKEN.findall(pair["left"].lower()), TOKEN.findall(pair["right"].lower()), pair["label"]


def joined(pairs):
    return [f"{pair['left']} {pair['right']}" for pair in pairs]
