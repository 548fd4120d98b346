"""The inputs of run.py: seeded draws from the corpora, in files that are written once."""

import csv
import gzip
import json
import shutil
from functools import cached_property, wraps
from itertools import cycle, islice
from random import Random

import pages
from timing import data_folder

import discoframe as df

LONGEST_DOCUMENT = 5_000
WORDS_FOR_A_PAIR = 250
FEW_PAIRS, MANY_PAIRS = 2_000, 100_000
CORPORA = ("eng.dep.scidtb", "fra.sdrt.annodis", "por.rst.cstn", "spa.rst.rststb")


def written(name, unit):
    """The method writes `size` units to a path. The decorated one takes a size, and gives the path."""

    def decorate(write):
        @wraps(write)
        def find(self, size):
            path = self.folder / f"{self.seed}-{size}-{name}"
            if not path.exists():
                write(self, size, draft := path.with_name(f"draft-{path.name}"))
                draft.rename(path)
            return path

        find.unit = unit
        return find

    return decorate


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def draw(pairs, size, seed):
    return pairs.take(sorted(Random(seed).sample(range(len(pairs)), size)))


class Inputs:
    def __init__(self, folder, seed):
        self.folder, self.seed = folder, seed

    @cached_property
    def _documents(self):
        lines = []
        for path in sorted((data_folder() / "raw").glob("*.jsonl.gz")):
            with gzip.open(path) as file:
                lines += file
        Random(self.seed).shuffle(lines)
        return lines

    @written("text.jsonl", "words")
    def text(self, size, path):
        """The first paragraphs of random documents, so that no one book is the whole of a draw."""
        documents, lines = [], iter(self._documents)
        while size > 0:
            document, room, paragraphs = json.loads(next(lines)), min(size, LONGEST_DOCUMENT), []
            for paragraph in document["text"].split("\n\n"):
                if room > 0:
                    paragraphs.append(paragraph)
                    room, size = room - (words := len(paragraph.split())), size - words
            documents.append(document | {"text": "\n\n".join(paragraphs)})
        write_lines(path, documents)

    @written("sentences.jsonl", "words")
    def sentences(self, size, path):
        """Text whose sentences and tokens are set apart already, for peers that cannot do that."""
        documents = df.annotate(self.text(size), "token", jobs=1)
        write_lines(path, ({"sentences": [" ".join(s.words) for s in each.sentences]} for each in documents))

    @written("tagged.jsonl", "words")
    def tagged(self, size, path):
        write_lines(path, (each.to_dict() for each in df.annotate(self.text(size), ["pos", "lemma"], jobs=1)))

    @written("book.txt", "words")
    def book(self, size, path):
        path.write_text("\n\n".join(self._texts(size)), "utf-8")

    @written("reviews.csv", "words")
    def reviews(self, size, path):
        """No corpus here holds reviews, so each is one or two sentences of the text."""
        random, texts = Random(self.seed), []
        for document in df.annotate(self.text(size), "sentence", jobs=1):
            sentences = (" ".join(each.text.split()) for each in document.sentences)
            while some := list(islice(sentences, random.randint(1, 2))):
                texts.append(" ".join(some))
        write_table(path, [("review_id", "stars", "body"), *((f"R{n:06}", n % 5 + 1, t) for n, t in enumerate(texts))])

    @written("html", "words")
    def html(self, size, path):
        self._pages(pages.write_html, ".html", size, path)

    @written("markdown", "words")
    def markdown(self, size, path):
        self._pages(pages.write_markdown, ".md", size, path)

    @written("docx", "words")
    def docx(self, size, path):
        self._pages(pages.write_docx, ".docx", size, path)

    @written("pdf", "words")
    def pdf(self, size, path):
        self._pages(pages.write_pdf, ".pdf", size, path)

    @written("scidtb.tok", "words")
    def tok(self, size, path):
        """SciDTB's documents, repeated as often as it takes."""
        packed = data_folder() / "disrpt25/eng.dep.scidtb/eng.dep.scidtb_train.tok.gz"
        documents = gzip.decompress(packed.read_bytes()).decode().strip().split("\n\n")
        Random(self.seed).shuffle(documents)
        with path.open("w", encoding="utf-8") as file:
            for number, document in enumerate(cycle(documents)):
                file.write(f"# newdoc id = {number}\n{document.partition(chr(10))[2]}\n\n")
                if (size := size - document.count("\n")) <= 0:
                    return

    @written("pdtb", "files")
    def pdtb(self, size, path):
        source = data_folder() / "gum/train/pdtb"
        names = sorted(each.name for each in (source / "gold").iterdir() if "_reddit_" not in each.name)
        for part in ("gold", "raw"):
            (path / part).mkdir(parents=True, exist_ok=True)
            for name in Random(self.seed).sample(names, size):
                shutil.copyfile(source / part / name, path / part / name)

    @written("predictions", "pairs")
    def predictions(self, size, path):
        """Gold labels, and two systems that guess for a third and for half of the pairs."""
        (header, *rows), random = self._table(size), Random(self.seed)
        labels = sorted({label for *_, label in rows})
        path.mkdir(exist_ok=True)
        write_table(path / "gold.csv", [header, *rows])
        for name, share in {"a": 1 / 3, "b": 1 / 2}.items():
            found = ((*row, random.choice(labels) if random.random() < share else label) for *row, label in rows)
            write_table(path / f"{name}.csv", [(*header[:-1], "predicted"), *found])

    @written("corpora", "pairs")
    def corpora(self, size, path):
        """So many training pairs in all, and a fifth as many to test on."""
        for corpus in CORPORA:
            (path / corpus).mkdir(parents=True, exist_ok=True)
            for part, share in {"train": len(CORPORA), "dev": 5 * len(CORPORA)}.items():
                source = data_folder() / "disrpt25" / corpus / f"{corpus}_{part}.rels.gz"
                self._labelled(source, max(size // share, 10), path / corpus / f"{part}.jsonl")

    @written("mined.jsonl", "pairs")
    def mined(self, size, path):
        """Mining takes longer than most that is timed, so all the larger draws are from one set."""
        if FEW_PAIRS < size < MANY_PAIRS:
            pairs = df.read_pairs(self.mined(MANY_PAIRS))
        else:
            pairs = df.mine(self.text(max(size, 100) * WORDS_FOR_A_PAIR), jobs=1, cache=False)
        draw(pairs, size, self.seed).save(path)

    @written("mined.parquet", "pairs")
    def parquet(self, size, path):
        df.read_pairs(self.mined(size)).save(path)

    @written("mined.csv", "pairs")
    def csv(self, size, path):
        write_table(path, self._table(size))

    @written("mined.xlsx", "pairs")
    def xlsx(self, size, path):
        from openpyxl import Workbook

        book = Workbook()
        for row in self._table(size):
            book.active.append([cell.lstrip("=") for cell in row])
        book.save(path)

    @written("scidtb.rels", "pairs")
    def rels(self, size, path):
        """SciDTB's rows, repeated as often as it takes."""
        header, *rows = (data_folder() / "disrpt/eng.dep.scidtb_train.rels").read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join([header, *islice(cycle(rows), size)]))

    @written("scidtb.jsonl", "pairs")
    def scidtb(self, size, path):
        self._labelled(data_folder() / "disrpt/eng.dep.scidtb_train.rels", size, path)

    @written("stac.jsonl", "pairs")
    def stac(self, size, path):
        self._labelled(data_folder() / "disrpt/eng.sdrt.stac_train.rels", size, path)

    @written("conllu", "files")
    def conllu(self, size, path):
        self._gum("conllu", size, path)

    @written("ptb", "files")
    def ptb(self, size, path):
        self._gum("ptb", size, path)

    @written("rsd", "files")
    def rsd(self, size, path):
        self._gum("rsd", size, path)

    def _texts(self, size):
        return [each.text for each in df.read_documents(self.text(size))]

    def _pages(self, write, suffix, size, path):
        path.mkdir(exist_ok=True)
        for number, text in enumerate(self._texts(size)):
            write([" ".join(each.split()) for each in text.split("\n\n") if each.strip()], path / f"{number}{suffix}")

    def _table(self, size):
        pairs, names = df.read_pairs(self.mined(size)), ("doc", "left", "right", "label")
        return [names, *zip(*map(pairs.column, names), strict=True)]

    def _labelled(self, source, size, path):
        pairs = draw(df.read_pairs(source), size, self.seed)
        write_lines(path, ({"doc": r.doc, "left": r.left, "right": r.right, "label": r.label} for r in pairs.records()))

    def _gum(self, kind, size, path):
        path.mkdir(exist_ok=True)
        for file in Random(self.seed).sample(sorted((data_folder() / "gum" / "train" / kind).iterdir()), size):
            shutil.copyfile(file, path / file.name)
