from . import limits
from .data.arrow import arrow_records
from .data.batch import PairBatch
from .data.document import Document
from .data.funnel import Stage
from .data.pair import NO_RELATION, Drop, Neighbours, Pair
from .data.pairset import PairSet
from .data.record import Ranges, Record
from .data.relation import Relation
from .data.sentence import Range, Scope, Sentence, Token
from .data.span import Span
from .data.views import UNKNOWN, Dense, Symbols, Texts, View
from .errors import DiscoFrameError, PluginError, located, suggest
from .evaluation.parses import Measure, ParserScores
from .evaluation.scores import Scores
from .evaluation.sparseness import Sparseness
from .experiment.results import Results
from .files.scratch import cache_folder
from .files.source import Source
from .library.analysis import Analysis, Analyzer, analyze
from .library.documents import annotate
from .library.encoding import encode
from .library.estimator import Estimator
from .library.experiments import run
from .library.models import evaluate, load, train
from .library.pairs import filter, mine, read_documents, read_pairs
from .library.parsers import evaluate_parser, train_parser
from .library.resources import Finding, doctor, fetch
from .plugin.events import FoldFinished, Progress, RunFinished, RunStarted, StageFinished
from .plugin.hooks import API_VERSION, hookimpl
from .plugin.kinds import Annotator, Classifier, Encoder, Executor, Filter, Miner, Parser, Reader, Resource
from .plugin.options import option, structure
from .plugin.registry import Registry
from .plugin.spec import Spec
from .plugin.training import (
    Evidence,
    Examples,
    Explaining,
    FittedClassifier,
    FittedEncoder,
    FittedFilter,
    FittedParser,
    HasFeatures,
    ParserTraining,
    State,
    Training,
)
from .runtime.cache import Cache, cache_sizes, clear_cache
from .stages.explain import Explanation, Reason
from .stages.model import Model, Prediction
from .stages.parse import Parse, ParserModel

__all__ = [
    "API_VERSION",
    "NO_RELATION",
    "UNKNOWN",
    "Analysis",
    "Analyzer",
    "Annotator",
    "Cache",
    "Classifier",
    "Dense",
    "DiscoFrameError",
    "Document",
    "Drop",
    "Encoder",
    "Estimator",
    "Evidence",
    "Examples",
    "Executor",
    "Explaining",
    "Explanation",
    "Filter",
    "Finding",
    "FittedClassifier",
    "FittedEncoder",
    "FittedFilter",
    "FittedParser",
    "FoldFinished",
    "HasFeatures",
    "Measure",
    "Miner",
    "Model",
    "Neighbours",
    "Pair",
    "PairBatch",
    "PairSet",
    "Parse",
    "Parser",
    "ParserModel",
    "ParserScores",
    "ParserTraining",
    "PluginError",
    "Prediction",
    "Progress",
    "Range",
    "Ranges",
    "Reader",
    "Reason",
    "Record",
    "Registry",
    "Relation",
    "Resource",
    "Results",
    "RunFinished",
    "RunStarted",
    "Scope",
    "Scores",
    "Sentence",
    "Source",
    "Span",
    "Sparseness",
    "Spec",
    "Stage",
    "StageFinished",
    "State",
    "Symbols",
    "Texts",
    "Token",
    "Training",
    "View",
    "analyze",
    "annotate",
    "arrow_records",
    "cache_folder",
    "cache_sizes",
    "clear_cache",
    "doctor",
    "encode",
    "evaluate",
    "evaluate_parser",
    "fetch",
    "filter",
    "hookimpl",
    "limits",
    "load",
    "located",
    "mine",
    "option",
    "read_documents",
    "read_pairs",
    "run",
    "structure",
    "suggest",
    "train",
    "train_parser",
]
