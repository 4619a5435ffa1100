"""One epoch of `Word2Vec.train`."""

import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from lanekit.gensim._models.calls import Calls, Request
from lanekit.gensim._models.families import family_of
from lanekit.gensim._models.files import Files
from lanekit.gensim._models.hooked_jobs import HookedJobs
from lanekit.gensim._models.hooks import wraps_files, wraps_jobs
from lanekit.gensim._models.jobs import Jobs
from lanekit.gensim._models.threads import GroupQueue, ThreadGroup, current_group

T = TypeVar("T")


class Epoch(ThreadGroup):
    """What the workers of one epoch share."""

    def __init__(self, request: Request) -> None:
        self.model = model = request.model
        self.family = family_of(model)
        self._calls = Calls(request)
        # A cycle would keep the weights of a deleted model until the next garbage collection.
        group = weakref.proxy(self)
        self.jobs = (HookedJobs if wraps_jobs(model) else Jobs)(group, self._calls)
        self.files = self._new_files()
        super().__init__(reader=model._job_producer)

    def cancel(self) -> None:
        super().cancel()
        self._calls.workers.stop()
        self.jobs.stop()

    def close(self) -> None:
        super().close()
        self._calls.workers.close()

    def new_thread(self, target: Callable[..., object], **options: Any) -> threading.Thread:
        # The first argument of gensim's workers is the queue of jobs.
        queue = next(iter(options.get("args", ())), None)
        if target == self.model._worker_loop and isinstance(queue, GroupQueue):
            queue.around_get = self.jobs.take
        thread = super().new_thread(target, **options)
        if target == self.model._worker_loop_corpusfile:
            # A subclass may start gensim's workers again, as for a second file.
            if any(worker.ident for worker in self.files.workers):
                self.files = self._new_files()
            self.files.workers.append(thread)
        return thread

    def run(self, work: Callable[[], T], nothing: T) -> T:
        """Does a worker's work, and returns its counts."""
        if current_group() is self:
            return work()
        # A subclass has made this thread itself, and would wait for ever if it raised.
        try:
            return nothing if self.cancelled else work()
        except BaseException as error:  # noqa: BLE001 (a Rust panic is no Exception)
            self.fail(error)
            return nothing

    def _new_files(self) -> Files:
        return Files(weakref.proxy(self), self._calls, wraps_files(self.model))
