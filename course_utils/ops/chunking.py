"""Process a large batch in chunks that fit the CPU's cache, on every core."""

import math
import os
import sys
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from course_utils.ops.windows import Array, Windows

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MAX_CHUNK_BYTES = 2**21


def run_in_chunks(
    function: Callable[..., object], windows: Windows, images: list[Array], outputs: list[Array]
) -> None:
    """Call `function(windows, *images, *outputs)` on each chunk: a few maps, or a band of one.

    `outputs` have one cell a window. An array that `function` writes to must be C-contiguous.
    """
    map_count, byte_count = math.prod(images[0].shape[:-2]), images[0].nbytes
    if byte_count <= _MAX_CHUNK_BYTES:
        function(windows, *images, *outputs)
        return
    images, outputs = (
        [a.reshape(map_count, *a.shape[-2:]) for a in arrays] for arrays in (images, outputs)
    )
    chunk_count = math.ceil(byte_count / _MAX_CHUNK_BYTES)
    group_size = math.ceil(map_count / chunk_count)
    band_rows = math.ceil(windows.rows * min(1, map_count / chunk_count))

    def process_group(start: int) -> None:
        # Neighbouring bands can share rows, so one thread takes all the bands of a map.
        group = slice(start, start + group_size)
        for band, image_rows, output_rows in windows.split_rows(band_rows):
            parts = [image[group, image_rows] for image in images]
            function(band, *parts, *(output[group, output_rows] for output in outputs))

    _run_on_all_cores(process_group, range(0, map_count, group_size))


def _run_on_all_cores(function: Callable[[int], None], arguments: range) -> None:
    """Call `function` on each of `arguments`, with one thread a core, including this thread."""
    pending = deque(arguments)

    def process_pending() -> None:
        while True:
            try:
                argument = pending.popleft()
            except IndexError:
                return
            function(argument)

    # WebAssembly has no threads.
    core_count = 1 if sys.platform == "emscripten" else os.process_cpu_count() or 1
    worker_count = min(core_count, len(arguments)) - 1
    futures = [_get_thread_pool(os.getpid()).submit(process_pending) for _ in range(worker_count)]
    process_pending()
    for future in futures:
        if not future.cancel():
            future.result()


@cache
def _get_thread_pool(process_id: int) -> Executor:
    """Return the pool of `process_id`, so that a fork gets its own. NumPy releases the GIL."""
    from concurrent.futures import ThreadPoolExecutor  # 10 ms that small inputs never need

    return ThreadPoolExecutor(os.process_cpu_count())
