"""Makes an epoch's jobs from one of gensim's readers, without turning its words into strings.

The jobs and their rates are those of gensim's `_job_producer`. Each is a `TextJob` rather than a
list, so this runs only if no code but gensim's and lanekit's can see them.
"""

import logging
from queue import Queue
from typing import Any

from lanekit._native import TextJob, TextReader
from lanekit.gensim._models.families import DOC2VEC, family_of
from lanekit.gensim._models.hooks import has_hooks, wraps_jobs
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._readers import Source, gzip_errors, source_of
from lanekit.gensim._stock import is_int, is_stock

_logger = logging.getLogger("gensim.models.word2vec")


def source_for(model: Any, corpus: Any) -> Source | None:
    """What `produce` would read, or `None` if gensim's producer has to run."""
    if has_hooks(model) or wraps_jobs(model) or not is_stock(model._raw_word_count):
        return None
    source = source_of(corpus) if is_int(model.batch_words) else None
    wants_tags = family_of(model) is DOC2VEC
    return source if source and source.tagged == wants_tags else None


def produce(
    model: Any,
    source: Source,
    job_queue: Queue[Any],
    cur_epoch: int = 0,
    total_examples: Any = None,
    total_words: Any = None,
) -> None:
    """Stands in for `_job_producer`. The queue ends this thread if the epoch is cancelled."""
    reader, jobs, words = TextReader(source), 0, 0
    alpha = model._get_next_alpha(0.0, cur_epoch)
    with gzip_errors():
        while (job := reader.next_job(int(model.batch_words))) is not None:
            if jobs:
                done = job.first_line / total_examples if total_examples else words / total_words
                alpha = model._get_next_alpha(done, cur_epoch)
            job_queue.put((job, alpha))
            jobs, words = jobs + 1, words + job.words
    if not jobs and not model.train_count:
        _logger.warning(
            "train() called with an empty iterator (if not intended, be sure to provide a corpus "
            "that offers restartable iteration = an iterable)."
        )
    for _ in range(model.workers):
        job_queue.put(None)
    _logger.debug("job loop exiting, total %i jobs", jobs)


def raw_word_count(stock: Function, model: Any, /, job: Any) -> Any:
    """Replaces `_raw_word_count`."""
    return job.words if type(job) is TextJob else stock(model, job)


PATCHES = [
    Patch("word2vec.Word2Vec._raw_word_count", raw_word_count),
    Patch("doc2vec.Doc2Vec._raw_word_count", raw_word_count),
]
