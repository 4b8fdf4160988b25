import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor


def seconds(work, *arguments, clock=time.perf_counter):
    start = clock()
    work(*arguments)
    return clock() - start


def cpu_seconds(work, *arguments):
    return seconds(work, *arguments, clock=time.process_time)


def alone(work, *arguments):
    """In a process of its own, so that its caches start empty and its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def report(what, figure, target, met):
    print(f"{what}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
