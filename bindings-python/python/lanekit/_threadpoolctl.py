"""Lets threadpoolctl see and limit lanekit's threads. Importing this module registers them."""

from threadpoolctl import LibController, register

from lanekit import _native


class LanekitController(LibController):  # type: ignore[misc]
    user_api = "lanekit"
    internal_api = "lanekit"
    filename_prefixes = ("_native",)
    # Other packages have a `_native` too.
    check_symbols = ("lk_set_num_threads",)

    def get_num_threads(self) -> int:
        return _native.get_num_threads()

    def set_num_threads(self, num_threads: int) -> None:
        # As for OpenBLAS, a limit below 1 means every CPU.
        _native.set_num_threads(max(num_threads, 0))

    def get_version(self) -> str:
        return _native.VERSION


register(LanekitController)
