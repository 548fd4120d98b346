"""Peers that split, tag and mine running text."""

from timing import clock

from peers.files import examples, peer, rows, texts, write

WORD_CLASSES = {"N": "n", "V": "v", "J": "a", "R": "r"}


def blank_spacy():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp


@peer("spaCy Matcher")
def spacy_mine(path, output, cues):
    """The same cues. It finds no unrelated pairs, and checks nothing."""
    from spacy.matcher import Matcher

    def pairs(doc):
        for _, start, end in matcher(doc):
            sentence = doc[start].sent
            left = doc[start - 1].sent if 0 < start == sentence.start else doc[sentence.start : start]
            yield {"left": left.text, "right": doc[end : sentence.end].text}

    nlp = blank_spacy()
    matcher = Matcher(nlp.vocab)
    matcher.add("cue", [[{"LOWER": word} for word in cue.split()] for cue in rows(cues)], greedy="LONGEST")
    with clock():
        write(output, (pair for doc in nlp.pipe(texts(path)) for pair in pairs(doc)))


@peer("sentencex")
def sentencex_split(path, output):
    from sentencex import segment

    with clock():
        found = [segment("en", text) for text in texts(path)]
    write(output, found)


@peer("spaCy, blank")
def spacy_tokenise(path, output):
    nlp = blank_spacy()
    with clock():
        docs = list(nlp.pipe(texts(path)))
    write(output, ([[token.text for token in sentence] for sentence in doc.sents] for doc in docs))


@peer("NLTK tagger")
def nltk_tag(path, output):
    import nltk

    def analysed(word, tag):
        return word, tag, lemma(word.lower(), WORD_CLASSES[tag[0]]) if tag[0] in WORD_CLASSES else word

    tagger, lemma = nltk.PerceptronTagger(), nltk.WordNetLemmatizer().lemmatize
    lemma("loads")
    with clock():
        found = [[analysed(*word) for word in tagger.tag(s.split())] for row in rows(path) for s in row["sentences"]]
    write(output, found)


@peer("NLTK TextTiling")
def nltk_text_tiling(path, output):
    """It may cut at any sentence, and fails on a text of a few lines."""
    from nltk.tokenize import TextTilingTokenizer

    tokenizer = TextTilingTokenizer()
    with clock():
        found = [tokenizer.tokenize(t) for row in rows(path) if len(t := "\n\n".join(row["sentences"])) > 2_000]
    write(output, found)


@peer("NLTK lesk")
def nltk_lesk(path, output):
    from nltk.corpus import wordnet
    from nltk.wsd import lesk

    def senses(tokens):
        words = [token["text"] for token in tokens]
        tagged = [(token["lemma"], WORD_CLASSES.get(token["pos"][0])) for token in tokens]
        return [str(lesk(words, lemma, synsets=wordnet.synsets(lemma, pos))) for lemma, pos in tagged if pos]

    wordnet.ensure_loaded()
    with clock():
        found = [senses(sentence["tokens"]) for row in rows(path) for sentence in row["sentences"]]
    write(output, found)


def stanza_process(path, output, processors):
    import stanza

    pipeline = stanza.Pipeline("en", processors=processors, download_method=None, verbose=False)
    with clock():
        documents = pipeline.bulk_process(list(texts(path)))
    write(output, (document.to_dict() for document in documents))


@peer("Stanza parser")
def stanza_parse(path, output):
    stanza_process(path, output, "tokenize,pos,constituency")


@peer("Stanza tagger")
def stanza_tag(path, output):
    """It finds no relations: these are only the first two steps of any parser that is built on it."""
    stanza_process(path, output, "tokenize,pos")


@peer("PyStemmer")
def pystemmer_stem(path, output):
    import Stemmer

    stem = Stemmer.Stemmer("porter").stemWords
    with clock():
        found = [{"left": stem(left), "right": stem(right)} for left, right, _ in examples(path)]
    write(output, found)
