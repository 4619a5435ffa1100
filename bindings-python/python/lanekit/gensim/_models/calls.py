"""The calls into the native code during one epoch."""

import threading
from typing import Any, NamedTuple

from lanekit._native import Job, TextJob, Trainer, Workers
from lanekit.gensim._models.trainers import Ngrams, Trainers

# Sentences, kept words and raw words.
Counts = tuple[int, int, int]

_loss_lock = threading.Lock()


class Request(NamedTuple):
    """What holds for a whole call of `train`."""

    model: Any
    total_examples: Any
    total_words: Any
    share_negatives: bool
    ngrams: Ngrams


class Kernel(NamedTuple):
    """Which of gensim's kernels a call stands for."""

    skip_gram: bool
    compute_loss: bool


class Reading(NamedTuple):
    """What to read of a `corpus_file`, and where that lies in the training."""

    path: str
    offset: float
    epoch: int
    total_examples: float | None
    total_words: float
    # Reading ends with the batch that passes this many words, or else with the file.
    quota: float | None = None
    # The sentences and the words that the epoch has already trained.
    before: tuple[int, int] = (0, 0)
    # Doc2Vec's workers start with a line: its number, and the offset that stands for their share.
    first_line: int = 0
    share_offset: float | None = None


class Calls:
    """Each call that trains adds its loss to the model's."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.trainers = Trainers(request.model, request.share_negatives, request.ngrams)
        self.workers = Workers()
        self._seed: int | None = None
        self._seed_lock = threading.Lock()
        self._epoch_words: int | None = None

    def follows_gensim(self, trainer: Trainer, kernel: Kernel, job: Any) -> bool:
        """Whether a job is for `train_batch`.

        On several threads, hierarchical softmax differs from run to run. gensim's does not if the
        whole epoch is one job, so such a job stays on one thread.
        """
        if trainer.follows_gensim(kernel.skip_gram):
            return True
        model, sentences, words, *_ = self._request
        if not (model.hs and isinstance(job, list | TextJob)):
            return False
        if sentences:
            return bool(len(job) >= sentences)
        return bool(words <= model.batch_words)

    def train_batch(self, trainer: Trainer, kernel: Kernel, sentences: Any, alpha: Any) -> int:
        """Trains with gensim's random stream, and returns the number of kept words."""
        kept, loss = self.workers.train_batch(trainer, kernel, sentences, alpha)
        self._add_loss(loss)
        return kept

    def subsample(self, trainer: Trainer, sentences: Any, alpha: Any, number: int) -> Job:
        with self._seed_lock:
            if self._seed is None:
                self._seed = trainer.draw_seed()
        return trainer.subsample(sentences, alpha, self._seed, number)

    def stretch_words(self, kernel: Kernel, first: Job) -> int:
        """How many words `train_jobs` should get at once, in an epoch with this first job."""
        return self.trainers.current().stretch_words(kernel, self._estimate_words(first))

    def train_jobs(self, trainer: Trainer, kernel: Kernel, jobs: list[Job]) -> None:
        # gensim's first job is empty if the first sentence has more than `batch_words`.
        if not any(job.words for job in jobs):
            return
        words = self._estimate_words(jobs[0])
        self._add_loss(self.workers.train_jobs(trainer, kernel, jobs, words))

    def train_file(self, kernel: Kernel, reading: Reading) -> Counts:
        counts, loss = self.workers.train_file(self.trainers.current(), kernel, reading)
        self._add_loss(loss)
        return counts

    def _estimate_words(self, job: Job) -> int:
        """The words of the epoch. If nothing else tells them, the first job stands for all."""
        if self._epoch_words is None:
            model, words = self._request.model, self._request.total_words
            sentences = self._request.total_examples or 0
            if not words and sentences == model.corpus_count:
                words = getattr(model, "corpus_total_words", None)
            words = words or sentences * job.words / max(job.sentences, 1)
            self._epoch_words = int(min(max(words, job.words), 2**63))
        return self._epoch_words

    def _add_loss(self, loss: float) -> None:
        with _loss_lock:
            self._request.model.running_training_loss += loss
