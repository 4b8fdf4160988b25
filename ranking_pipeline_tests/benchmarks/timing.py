import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(what, figure, target, met):
    print(f"{what}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
